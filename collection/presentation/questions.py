"""A task as a sentence, such as "Name a 1960s horror film" or "Name a film from any decade but the 2000s"."""

import re
from collections.abc import Collection, Mapping, Sequence

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from collection.presentation.formatting import all_of, one_of
from collection.target import ListAttribute, Scheme, ValueId

MOST_NAMED = 6
_ARTICLE = re.compile(r"an? (?P<rest>.+)", re.IGNORECASE)
_DECADE = re.compile(r"\d+0'?s")
# A decade, or one or two plain words, can stand before a noun. A range or a phrase such as "Under 10" cannot.
_MODIFIER = re.compile(
    rf"{_DECADE.pattern}|(?!(?i:others?|none|unknown|any|yes|no)\b)[^\W\d]+(?:[ -][^\W\d]+)?"
)
_VOWEL_SOUND = re.compile(r"(?i:(?!uni|us[eu]|uk|ut|eu|one)[aeiou])|8|1[18]\d\d(?!\d)")


def question_text(noun: str, scheme: Scheme, menu: Collection[ValueId] | None, own_question: str = "") -> str:
    """Outside English, and after the requester's own question, the values that are wanted follow in brackets.

    There they need not agree in gender, number or case with words that Muster does not know.
    """
    asked = scheme.asked(menu)
    if get_language() == "en" and not own_question:
        return _english_sentence(noun, scheme, asked)
    # Translators: The noun is as in a dictionary, with its article. No word may have to agree with it.
    opening = own_question or _("Name %(noun)s") % {"noun": noun}
    conditions = [_condition(each, names) for each in scheme.balanced if (names := asked[each.name])]
    return f"{opening} ({' · '.join(conditions)})" if conditions else opening


def _condition(attribute: ListAttribute, names: Sequence[str]) -> str:
    others = _other_values(attribute, names)
    if min(len(names), len(others)) > MOST_NAMED:
        return _("%(attribute)s: one that we still need") % {"attribute": attribute.name}
    if len(others) < len(names):
        return _("%(attribute)s: any but %(values)s") % {
            "attribute": attribute.name,
            "values": all_of(others),
        }
    return _("%(attribute)s: %(values)s") % {"attribute": attribute.name, "values": one_of(names)}


def _other_values(attribute: ListAttribute, names: Sequence[str]) -> list[str]:
    allowed = set(names)
    return [value.name for value in attribute.values if value.name not in allowed]


def _english_sentence(noun: str, scheme: Scheme, asked: Mapping[str, list[str] | None]) -> str:
    article = _ARTICLE.fullmatch(noun)
    modifiers, clauses = [], []
    for attribute in scheme.balanced:
        names = asked[attribute.name]
        if names and article and len(names) == 1 and _MODIFIER.fullmatch(names[0]):
            modifiers.append(names[0])
        elif names:
            clauses.append(_english_clause(attribute, names))
    if article and modifiers:
        noun = " ".join(["an" if _VOWEL_SOUND.match(modifiers[0]) else "a", *modifiers, article["rest"]])
    return f"Name {noun} {', and '.join(clauses)}".strip()


def _english_clause(attribute: ListAttribute, names: Sequence[str]) -> str:
    others = _other_values(attribute, names)
    if min(len(names), len(others)) > MOST_NAMED:
        return f"whose {attribute.name} is one that we still need"
    if len(others) < len(names):
        return f"from any {attribute.name} but {_listed(others)}"
    return f"whose {attribute.name} is {_listed(names)}"


def _listed(names: Sequence[str]) -> str:
    are_decades = all(map(_DECADE.fullmatch, names))
    return ("the " if are_decades else "") + one_of(names)
