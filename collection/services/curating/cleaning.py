"""Tidying the names and fields that people type, and refusing what is no name."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from collection.fields import FieldKind, TypedField
from collection.matching import is_non_answer
from collection.models import Campaign
from collection.models.entities import LONGEST_NAME
from collection.presentation.formatting import decimal_text
from collection.target import AttributeKind, AttributeValue, Scheme
from muster.errors import MusterError

TypedValues = str | Mapping[str, str]
"""The text for each attribute, by its name. A campaign with one attribute needs only that text."""

QUOTED = re.compile('["“„«](.+)["”“»]')
# Letters and symbols that draw nothing.
FILLERS = dict.fromkeys([0x115F, 0x1160, 0x2800, 0x3164, 0xFFA0], " ")
NOT_A_NAME = gettext_lazy(
    "That is not a name. If none comes to mind, press “I don't know any”. "
    "If it really is one, put it in quotation marks."
)


def clean_name(typed: str, language: str) -> str:
    """A worker's name for an entity. In quotation marks, even "None" is taken to be one."""
    name = clean_text(typed, "name")
    if not name:
        raise MusterError(_("Type a name."), field="name")
    is_punctuation = all(unicodedata.category(each)[0] in "PZ" for each in name)
    if is_punctuation or is_non_answer(name, language):
        quoted = QUOTED.fullmatch(name)
        if not quoted or not quoted[1].strip():
            raise MusterError(str(NOT_A_NAME), field="name")
        return quoted[1].strip()
    return name


def clean_text(text: str, field: str) -> str:
    """One line, without control characters. Text with nothing visible in it is empty."""
    if len(text) > LONGEST_NAME:
        refusal = ngettext(
            "That is too long: the limit is %(count)s character.",
            "That is too long: the limit is %(count)s characters.",
            LONGEST_NAME,
        )
        raise MusterError(refusal % {"count": LONGEST_NAME}, field=field)
    kept = "".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in text).translate(
        FILLERS
    )
    visible = any(unicodedata.category(each)[0] in "LNPS" for each in kept)
    return " ".join(kept.split()) if visible else ""


def by_attribute(scheme: Scheme, typed: TypedValues) -> Mapping[str, str]:
    return {scheme.attributes[0].name: typed} if isinstance(typed, str) else typed


def read_values(
    scheme: Scheme, typed: TypedValues, *, bins_by_name: bool = False
) -> tuple[list[AttributeValue], dict[str, str]]:
    """As `Scheme.read`, for text that may have control characters."""
    texts = {name: clean_text(text, "value") for name, text in by_attribute(scheme, typed).items()}
    for attribute in scheme.attributes:
        if attribute.kind == AttributeKind.NUMBER and not bins_by_name:
            refuse_doubtful_point(texts.get(attribute.name, ""), scheme.input_name(attribute))
    return scheme.read(texts, bins_by_name=bins_by_name)


def refuse_doubtful_point(text: str, field: str) -> None:
    """In a language that writes decimals with a comma, 1.500 is most often fifteen hundred."""
    if re.fullmatch(r"[-−+]?[1-9]\d{0,2}\.\d{3}", text) and decimal_text(".") == ",":
        refusal = _("“%(text)s” could be thousands or a decimal. Leave out the point, or add a final 0.")
        raise MusterError(refusal % {"text": text}, field=field)


def clean_details(
    campaign: Campaign, details: Mapping[str, str], skip: Collection[str] = ()
) -> dict[str, str]:
    """Check an answer's fields, except those in `skip`, and return those that are filled in."""
    typed = {field.name: "" for field in campaign.typed_fields}
    typed |= {name: text for name, text in details.items() if text}
    cleaned = {name: clean_detail(campaign, name, text) for name, text in typed.items() if name not in skip}
    return {name: text for name, text in cleaned.items() if text}


def clean_detail(campaign: Campaign, name: str, text: str) -> str:
    field = field_named(campaign, name)
    text = clean_text(text, field.key)
    if field.kind == FieldKind.NUMBER:
        refuse_doubtful_point(text, field.key)
    return field.read(text)


def field_named(campaign: Campaign, name: str) -> TypedField:
    for field in campaign.typed_fields:
        if field.name == name:
            return field
    raise MusterError(_("This list has no field “%(name)s”.") % {"name": name[:100]}, field="details")
