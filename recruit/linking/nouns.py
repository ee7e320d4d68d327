"""Telling noun phrases from other phrases without a tagger, for names that a person would write."""

import numpy as np

from recruit.language.words import split_hashtag
from recruit.linking.linker import Linker

ADJECTIVE_ENDINGS = ("al", "ar", "ary", "ble", "ful", "ian", "ic", "ive", "less", "ous")
VERB_AND_ADVERB_ENDINGS = ("ed", "ly")


def is_noun_phrase(linker: Linker, phrase: str) -> bool:
    """Judge by the pool's graphs, whose aliases are nouns. Without one in English, any phrase passes."""
    if linker.language.code != "en" or not linker.graphs:
        return True
    *modifiers, head = phrase.split()
    if modifiers and linker.knows(np.array([linker.language.key(phrase)], np.uint64))[0]:
        return True
    return (
        head.isalpha()
        and len(split_hashtag(head)) == 1
        and (len(head) > 2 or head.isupper())
        and not head.lower().endswith(ADJECTIVE_ENDINGS)
        and _is_noun(linker, head)
        and all(word.lower().endswith(ADJECTIVE_ENDINGS) or _is_noun(linker, word) for word in modifiers)
    )


def _is_noun(linker: Linker, word: str) -> bool:
    """Whether the word is mostly used for a concept, or else is written like a name."""
    lower, keys = word.lower(), linker.language.keys([word])
    if lower.endswith(VERB_AND_ADVERB_ENDINGS):
        return False
    priors = [
        graph.alias_priors[alias]
        for graph in linker.graphs
        for alias in graph.aliases_of(keys)[1]
        if _singular(graph.alias_texts.text(alias).lower()) == _singular(lower)
    ]
    return bool(sum(priors) > 1 / 2) if priors else not word.islower() and not lower.endswith("ing")


def _singular(word: str) -> str:
    """Return what a noun's singular and its regular plural share."""
    return word.removesuffix("s").removesuffix("e").rstrip("iy")
