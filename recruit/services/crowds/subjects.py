"""A topic in words that can be sent to the people who were chosen for it."""

import re
from collections.abc import Sequence

from django.utils import translation
from django.utils.translation import gettext as _

from recruit.formation.operators import NEGATED
from recruit.formation.results import MatchedConcept

LONGEST_SUBJECT = 100
CONCEPTS_NAMED = 3


def is_short(query: str) -> bool:
    return 0 < len(query) <= LONGEST_SUBJECT


def subject_of(query: str, concepts: Sequence[MatchedConcept] = (), language: str = "en") -> str:
    """Return a short topic without its operators, or else the person's own phrases that matched.

    A long topic is never quoted, since it may be an abstract that is under review.
    """
    plain = re.sub(r'["“”„«»]', "", re.sub(NEGATED, "", query))
    with translation.override(language):
        # Translators: This stands between two topics. Use a word that fits before any other.
        either = _("or")
        # Translators: This follows "your posts about".
        unnamed = _("this subject")
    plain = " ".join(either if word == "OR" else word for word in plain.split())
    if is_short(plain):
        return plain
    return ", ".join(concept["name"] for concept in concepts[:CONCEPTS_NAMED]) or unnamed
