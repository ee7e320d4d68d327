"""Where given phrases stand in a text, for marking evidence."""

import re
from collections.abc import Iterable

from recruit.language.words import BREAK, LONGEST_PHRASE
from recruit.linking.linker import Linker


def find_spans(
    linker: Linker, text: str, phrases: Iterable[str], min_cosine: float = -1
) -> list[tuple[int, int]]:
    """The (start, end) of each phrase in any inflection or case, in order, with overlaps merged.

    A word that only shares a stem with a phrase must be a form of it, by `Linker.is_form_of`.
    """
    language = linker.language
    wanted = {language.key(phrase): phrase for phrase in phrases}
    words, places = [], []
    for chunk in re.finditer(r"\S+", text):
        cursor = chunk.start()
        for word in language.split(chunk[0]):
            start = text.find(word, cursor, chunk.end())
            words.append(word)
            # A whole hashtag, or a word that was normalised, is not found ahead: its chunk stands for it.
            places.append((start, start + len(word)) if start >= 0 else chunk.span())
            cursor = places[-1][1]
    keys = language.keys(words).tolist()

    found = []
    for first in range(len(words)):
        for last in range(first, min(first + LONGEST_PHRASE, len(words))):
            if words[last] == BREAK:
                break
            phrase = wanted.get(language.key_of(words[first : last + 1], keys[first : last + 1]))
            if phrase and (last > first or linker.is_form_of(phrase, words[first], min_cosine)):
                found.append((places[first][0], places[last][1]))
    spans: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans
