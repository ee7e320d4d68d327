from collections.abc import Callable

from django import template
from django.utils.html import format_html

from collection.fields import FieldKind, TypedField, is_web_link
from collection.models import Campaign
from collection.presentation.formatting import date_text, decimal_text

register = template.Library()

FOR_READING: dict[str, Callable[[str], str]] = {FieldKind.NUMBER: decimal_text, FieldKind.DATE: date_text}


@register.simple_tag
def field_content(campaign: Campaign, name: str, text: str) -> str:
    """A field's text, as a link if it is one. The site it leads to never learns a worker's own address."""
    kinds = {each["field"]: each["kind"] for each in campaign.attributes}
    kind = (kinds | {each.name: each.kind for each in campaign.typed_fields}).get(name)
    if kind in FOR_READING and text and TypedField(name, kind=kind).fits(text):
        text = FOR_READING[kind](text)
    if kind == FieldKind.LINK and is_web_link(text):
        return format_html(
            '<a href="{0}" target="_blank" rel="noopener noreferrer nofollow ugc" dir="ltr">{0}</a>', text
        )
    return format_html("<bdi>{}</bdi>", text)


@register.filter
def input_kind(field: TypedField, text: str) -> str:
    """The kind of input that can hold the text. A browser would empty a date input that has no date."""
    return field.kind if field.fits(text) else FieldKind.TEXT
