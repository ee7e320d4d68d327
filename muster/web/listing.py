"""Searching, sorting and paging, the same for every list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest

PAGE_SIZE = 50


@dataclass(frozen=True)
class Listing:
    page: Page[Any]
    search: str
    sort: str


def searched(rows: QuerySet[Any], fields: Sequence[str], text: str) -> QuerySet[Any]:
    """The rows that hold the text in any of the fields."""
    # PostgreSQL refuses NUL in a query, and no stored text holds one.
    if not (text := text.replace("\0", "").strip()):
        return rows
    return rows.filter(Q(*((f"{field}__icontains", text) for field in fields), _connector=Q.OR))


def listing(
    request: HttpRequest,
    rows: QuerySet[Any],
    *,
    search: Sequence[str],
    sorts: Mapping[str, str],
    default: str,
) -> Listing:
    """Apply ?q=, ?sort= and ?page=. `sorts` maps names in addresses to fields; a leading minus reverses."""
    text = request.GET.get("q", "")
    sort = request.GET.get("sort", "")
    if sort.removeprefix("-") not in sorts:
        sort = default
    direction = "-" if sort.startswith("-") else ""
    rows = searched(rows, search, text).order_by(direction + sorts[sort.removeprefix("-")], direction + "pk")
    return Listing(Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")), text, sort)
