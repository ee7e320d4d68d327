"""The form that asks for a name, which workers and the requester's preview share."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.template.loader import render_to_string
from django.utils.text import get_text_list

from collection.models import Campaign
from muster.errors import MusterError

DETAIL = "details."
MOST_RADIO_BUTTONS = 16


def question(
    campaign: Campaign,
    values: list[str],
    asked: list[str] | None,
    typed: Mapping[str, Any],
    error: MusterError | None = None,
) -> dict[str, Any]:
    """The context of question.html. Nothing is left out, since a template is slow to find that it is."""
    wanted = set(asked or values)
    first = [value for value in values if value in wanted]
    others = [value for value in values if value not in wanted]
    chosen = typed["value"] if typed.get("value") in values else None
    return {
        "most_needed": get_text_list(first, "or") if others else "",
        "typed_name": typed.get("name", ""),
        "choices": choices(campaign.attribute, tuple(first), tuple(others), chosen),
        "at_fault": error.field if error else None,
        "extras": [
            {**field, "key": (key := DETAIL + field["name"]), "typed": typed.get(key, "")}
            for field in campaign.extra_fields
        ],
    }


@lru_cache(maxsize=64)  # This is much of the page, and the same for many tasks.
def choices(attribute: str, asked: tuple[str, ...], others: tuple[str, ...], chosen: str | None) -> str:
    few = len(asked) + len(others) <= MOST_RADIO_BUTTONS
    context = {"attribute": attribute, "asked": asked, "others": others, "chosen": chosen, "few": few}
    return render_to_string("collection/worker/choices.html", context)
