"""Tags and filters that every template can use."""

from dataclasses import asdict
from functools import cache
from typing import Any

from django import template
from django.templatetags import static as django_static
from django.urls import reverse
from django.utils.html import format_html

from muster.web.charts import Chart

register = template.Library()


@register.inclusion_tag("parts/sort_header.html", takes_context=True)
def sort_header(context: template.Context, name: str, label: str, number: bool = False) -> dict[str, Any]:
    """A column heading that sorts the page's `listing`. Numbers sort largest first."""
    current = context["listing"].sort
    order = {name: "ascending", f"-{name}": "descending"}.get(current)
    descend_next = order == "ascending" if order else number
    query = context["request"].GET.copy()
    query["sort"] = f"-{name}" if descend_next else name
    query.pop("page", None)
    return {"label": label, "number": number, "order": order, "query": query.urlencode()}


@register.simple_tag
@cache
def static(path: str) -> str:
    """Django's tag, with each address worked out once instead of on every page."""
    return django_static.static(path)


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.simple_tag(takes_context=True)
def nav_link(
    context: template.Context, view: str, label: str, *arguments: object, exact: bool = False
) -> str:
    """A link to a page of the workspace, marked when the reader is on it or, unless exact, under it."""
    address = reverse(view, args=[context["workspace"].slug, *arguments])
    path = context["request"].path
    current = path == address if exact else path.startswith(address)
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', address, "page" if current else "false", label
    )


@register.inclusion_tag("parts/chart.html")
def chart(drawing: Chart, name: str) -> dict[str, Any]:
    """A chart, on a page that includes parts/chart_scripts.html."""
    return {"data": asdict(drawing), "name": name}
