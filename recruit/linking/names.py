"""Telling names such as Go, IT and WHO from the stop words that they are spelled like."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from recruit.arrays import Array
from recruit.language.words import Kind, Language
from recruit.linking.tokens import TokenStream

# A topic may begin with one of these, or be typed as a title, without naming anything by it.
GRAMMAR = {
    "de": "am auf das dem den der des die ein eine für im in mit oder und von was wer wie zu zum zur",
    "en": "a about all an and any anyone are as at be by do does for from how in into is my not of on or our "
    "some someone that the their this those to using via what when where which who why with without your",
    "es": "al como con cómo de del el en la las lo los para por que quién qué sobre un una",
    "fr": "au aux avec comment dans de des du en et la le les ou pour qui sur un une",
    "it": "chi come con dei del della di gli il in la le lo per su un una",
    "nl": "de een en het hoe in met of op over van voor wie",
    "pt": "as com como da das de do dos em na no os para por quem sobre um uma",
}


class Case(IntEnum):
    NONE = 0
    LOWER = 1
    TITLE = 2
    UPPER = 3


def names_in_posts(language: Language, tokens: TokenStream, kinds: Array) -> Array:
    """The places of stop words that their capitals set apart from the words around them."""
    stream = tokens.stream
    cases = np.fromiter(map(_case, tokens.words), np.uint8, len(kinds)).take(stream.values)
    at = tokens.places(language.may_be_name, among=kinds == Kind.STOP)
    has_lower = np.logical_or.reduceat((cases == Case.LOWER) | (cases == Case.TITLE), stream.bounds[:-1])
    in_mixed_text = has_lower[stream.bounds.searchsorted(at, "right") - 1]
    telling = np.where(cases[at] == Case.UPPER, in_mixed_text, tokens.mid_sentence(at))
    in_heading = (cases[at - 1] == cases[at]) & (cases[at + 1] == cases[at])
    names: Array = at[telling & ~in_heading]
    return names


def names_in_query(language: Language, words: Sequence[str]) -> list[bool]:
    """Which of the words are stop words meant as names."""
    grammar, shouted = GRAMMAR.get(language.code, "").split(), "".join(words).isupper()
    last = max((at for at, word in enumerate(words) if word), default=0)
    return [
        language.may_be_name(word)
        and (word.lower() not in grammar or at == last or (word.isupper() and not shouted))
        for at, word in enumerate(words)
    ]


def _case(word: str) -> Case:
    if word.isupper():
        return Case.UPPER
    return Case.TITLE if word[:1].isupper() else Case.LOWER if word[:1].islower() else Case.NONE
