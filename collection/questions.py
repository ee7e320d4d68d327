"""A task as a sentence, such as "Name a 1960s horror film" or "Name a film from any decade but the 2000s"."""

import re
from collections.abc import Collection, Sequence

from django.utils.text import get_text_list

from collection.target import ListAttribute, Scheme, ValueId

MOST_NAMED = 6
_ARTICLE = re.compile(r"an? (?P<rest>.+)", re.IGNORECASE)
_DECADE = re.compile(r"\d+0'?s")
# A decade, or one or two plain words, can stand before a noun. A range or a phrase such as "Under 10" cannot.
_MODIFIER = re.compile(
    rf"{_DECADE.pattern}|(?!(?i:others?|none|unknown|any|yes|no)\b)[^\W\d]+(?:[ -][^\W\d]+)?"
)
_VOWEL_SOUND = re.compile(r"(?i:(?!uni|us[eu]|uk|ut|eu|one)[aeiou])|8|1[18]\d\d(?!\d)")


def question_text(noun: str, scheme: Scheme, menu: Collection[ValueId] | None) -> str:
    asked = scheme.asked(menu)
    article = _ARTICLE.fullmatch(noun)
    modifiers, clauses = [], []
    for attribute in scheme.balanced:
        names = asked[attribute.name]
        if names and article and len(names) == 1 and _MODIFIER.fullmatch(names[0]):
            modifiers.append(names[0])
        elif names:
            clauses.append(_clause(attribute, names))
    if article and modifiers:
        noun = " ".join(["an" if _VOWEL_SOUND.match(modifiers[0]) else "a", *modifiers, article["rest"]])
    return f"Name {noun} {', and '.join(clauses)}".strip()


def _clause(attribute: ListAttribute, names: Sequence[str]) -> str:
    allowed = set(names)
    others = [value.name for value in attribute.values if value.name not in allowed]
    if min(len(names), len(others)) > MOST_NAMED:
        return f"whose {attribute.name} is one that we still need"
    if len(others) < len(names):
        return f"from any {attribute.name} but {_listed(others)}"
    return f"whose {attribute.name} is {_listed(names)}"


def _listed(names: Sequence[str]) -> str:
    are_decades = all(map(_DECADE.fullmatch, names))
    return ("the " if are_decades else "") + str(get_text_list(list(names), "or"))
