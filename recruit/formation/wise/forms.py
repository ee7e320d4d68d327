"""Which of the words that share a stem are forms of the same word.

A stem joins "morphology" with "morphological", but also "university" with "universe".
"""

from dataclasses import replace

import numpy as np

from recruit.formation.query import Meaning, QueryPhrase
from recruit.formation.wise import constants
from recruit.formation.wise.scorers import Term
from recruit.index import Index
from recruit.language.stems import ANY_SUFFIX, suffix_bit
from recruit.linking import Linker


def word_forms(index: Index, words: dict[int, str]) -> list[list[Term]]:
    """Return the terms that find each word. A suffix is judged by the pool's commonest word with it."""
    language = index.linker.language
    stems = [(key, stem) for key, word in words.items() for stem in (key, *language.relatives(word))]
    spellings = index.spellings(np.array([stem for _, stem in stems], np.uint64))
    forms: dict[int, list[Term]] = {key: [] for key in words}
    for (key, stem), written in zip(stems, spellings, strict=True):
        by_suffix = {suffix_bit(language.code, each): each for each in reversed(written)}
        if meant := [
            bit
            for bit, each in by_suffix.items()
            if index.linker.is_form_of(words[key], each, constants.SAME_MEANING)
        ]:
            suffixes = ANY_SUFFIX if len(meant) == len(by_suffix) else sum(1 << bit for bit in meant)
            forms[key].append(Term(stem, words[key] if stem == key else by_suffix[meant[0]], 0, 0, suffixes))
    return list(forms.values())


def with_own_senses(linker: Linker, phrase: QueryPhrase, *, strict: bool = False) -> QueryPhrase:
    """Leave out the senses that belong to other words with the same stem, unless one was chosen.

    A search for "translation" may find "translator", but does not mean it. `strict` leaves that out too.
    """

    def is_form(name: str) -> bool:
        ways = [(phrase.text, name), (name, phrase.text)] if strict else [(phrase.text, name)]
        return all(linker.is_form_of(word, other, constants.SAME_MEANING) for word, other in ways)

    def is_own(meaning: Meaning) -> bool:
        graph, concept, _ = meaning
        aliases = graph.aliases.places(np.array([concept]))[0]
        names = map(graph.alias_texts.text, aliases[graph.aliases.values[aliases] == phrase.key])
        return any(map(is_form, names))

    offered = [
        each for each in phrase.offered if is_own(each) or (phrase.settled and each in phrase.meanings)
    ]
    return replace(phrase, offered=offered, meanings=[each for each in phrase.meanings if each in offered])
