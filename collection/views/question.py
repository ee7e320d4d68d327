"""The form that asks for a name, which workers and the requester's preview share."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from collection.fields import DETAIL_PREFIX
from collection.models import Answer, Campaign
from collection.presentation.formatting import one_of
from collection.presentation.questions import question_text
from collection.target import AttributeKind, ListAttribute, Scheme, ValueId
from muster.errors import MusterError

MOST_RADIO_BUTTONS = 16


def question(
    campaign: Campaign,
    scheme: Scheme,
    menu: Collection[ValueId] | None,
    excluded: Collection[ValueId],
    typed: Mapping[str, Any],
    error: MusterError | None = None,
    omitted: Collection[str] = (),
) -> dict[str, Any]:
    """The context of question.html. Nothing is left out, since a template is slow to find that it is."""
    asked, at_fault = scheme.asked(menu), error.field if error else None
    inputs = []
    for attribute in (each for each in scheme.attributes if each.name not in omitted):
        key = scheme.input_name(attribute)
        if attribute.kind == AttributeKind.CHOICE:
            inputs.append(choice_input(attribute, key, asked[attribute.name], typed.get(key)))
        else:
            inputs.append(
                text_input(attribute, key, excluded, typed.get(key, ""), is_at_fault=at_fault == key)
            )
    return {
        "question": question_text(campaign.noun, scheme, menu, campaign.question),
        "typed_name": typed.get("name", ""),
        "value_inputs": inputs,
        "at_fault": at_fault,
        "is_correction": False,
        "extras": [
            (each, typed.get(each.key, "")) for each in campaign.typed_fields if each.name not in omitted
        ],
    }


def as_typed(scheme: Scheme, answer: Answer) -> dict[str, str]:
    """Return the form's inputs as they were when the answer was sent."""
    typed = {DETAIL_PREFIX + label: text for label, text in answer.details.items()}
    for each in scheme.attributes:
        shown = answer.details.get(each.field, "") if each.is_binned else answer.values.get(each.name, "")
        typed[scheme.input_name(each)] = shown
    return typed | {"name": answer.name}


def sent_values(scheme: Scheme, sent: Mapping[str, Any]) -> dict[str, str]:
    return {attribute.name: sent.get(scheme.input_name(attribute), "") for attribute in scheme.attributes}


def choice_input(attribute: ListAttribute, key: str, asked: list[str] | None, typed: str | None) -> str:
    names = [value.name for value in attribute.values]
    wanted = set(asked or names)
    others = tuple(name for name in names if name not in wanted)
    chosen = typed if typed in names else None
    return choices(get_language(), attribute.name, key, tuple(asked or names), others, chosen)


@lru_cache(maxsize=256)  # This is much of the page, and the same for many tasks.
def choices(
    language: str,
    attribute: str,
    key: str,
    asked: tuple[str, ...],
    others: tuple[str, ...],
    chosen: str | None,
) -> str:
    """The language is the active one, and is an argument so that each has its own place in the cache."""
    few = len(asked) + len(others) <= MOST_RADIO_BUTTONS
    context = {
        "attribute": attribute,
        "key": key,
        "asked": asked,
        "others": others,
        "chosen": chosen,
        "few": few,
        "asked_options": options(asked, chosen),
        "other_options": options(others, chosen),
    }
    return render_to_string("collection/worker/choices.html", context)


def options(names: Sequence[str], chosen: str | None) -> SafeString:
    """A template's loop over 500 options would take as long as all the rest of an answer."""
    return SafeString("".join(option(name, name == chosen) for name in names))


@lru_cache(maxsize=4096)
def option(name: str, is_selected: bool) -> SafeString:
    return format_html('<option value="{0}"{1}>{0}</option>', name, " selected" if is_selected else "")


def text_input(
    attribute: ListAttribute, key: str, excluded: Collection[ValueId], typed: str, *, is_at_fault: bool
) -> str:
    context = {
        "attribute": attribute,
        "key": key,
        "typed": typed,
        "is_at_fault": is_at_fault,
        "suggestions": [
            value.name for value in attribute.values if value.promoted and value.id not in excluded
        ],
        "full": one_of([value.name for value in attribute.values if value.id in excluded]),
    }
    return render_to_string("collection/worker/typed_value.html", context)
