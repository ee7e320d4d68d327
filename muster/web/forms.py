"""Forms that put errors beside their field and keep what was typed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from muster.errors import MusterError
from muster.submissions.refusals import note_refusal

AnyForm = TypeVar("AnyForm", bound=forms.BaseForm)


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def bind(form_class: type[AnyForm], request: HttpRequest, **kwargs: Any) -> AnyForm:
    """Return the form bound to what was posted, or unbound on a GET."""
    if request.method == "POST":
        return form_class(request.POST, request.FILES, **kwargs)
    return form_class(**kwargs)


def with_prefix(sent: QueryDict, prefix: str) -> dict[str, str]:
    """Return the inputs whose names begin with the prefix, by the rest of their names."""
    return {key.removeprefix(prefix): sent.get(key, "") for key in sent if key.startswith(prefix)}


def by_id(text: str | None) -> int:
    """Return an id from a form or a query string. Text that is no id gives 0, which matches no row."""
    return int(text) if text and text.isdecimal() and len(text) < 19 else 0


@contextmanager
def errors_into(form: forms.BaseForm) -> Iterator[None]:
    """Show a service's refusal on the form, beside the field that it names."""
    try:
        yield
    except MusterError as error:
        note_refusal()
        form.add_error(error.field if error.field in form.fields else None, str(error))
