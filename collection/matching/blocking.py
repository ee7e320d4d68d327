"""Blocking: finding the few entities worth comparing with a name, without reading the rest."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from collection.matching.abbreviations import SHORTEST_CLIPPING, acronyms
from collection.matching.grammar import base_form
from collection.matching.parsing import Title, parse

BLOCKING_KEY_LENGTH = 8
BLOCK_LIMIT = 24
SHORTLIST_SIZE = 12

AFFIX_LENGTHS = (1, 2, 3, 4, 6, 9, 13, 19)
MOST_BRACKETED_TITLES = 3
LONGEST_WORDS = 2


def blocking_keys(name: str, language: str = "en") -> list[str]:
    """Hash the name's features into a dozen or two keys, some of which any variant of it should share.

    The keys are stored, so changing a feature's text needs a migration.
    """
    parsed = parse(name)
    titles = [parsed.title, *parsed.bracketed[:MOST_BRACKETED_TITLES], *filter(None, [parsed.heading])]
    features = [f"key {parsed.key}", f"key {parsed.romanised}", *(f"title {title.text}" for title in titles)]
    features += (f"title {acronym}" for acronym in acronyms(parsed.title))
    if parsed.title.numbers:  # So that "Titanic 1997" finds "Titanic".
        features.append(f"title {''.join(parsed.title.words[:-1])}")
    # Names with different numbers never match, so each set of numbers gets blocks of its own.
    features += (f"{parsed.title.numbers} {feature}" for feature in _fuzzy_features(parsed.title))
    return sorted({*map(_hashed, features), *language_keys(name, language)})


def language_keys(name: str, language: str) -> list[str]:
    """Return the only keys that depend on the language. A campaign that changes its language adds these."""
    base = base_form(name, language)
    return [_hashed(f"base {base}")] if base else []


def _hashed(feature: str) -> str:
    return f"{zlib.crc32(feature.encode(errors='replace')):08x}"


def _fuzzy_features(title: Title) -> Iterator[str]:
    text = title.text.removesuffix("s")
    yield f"sound {title.phonetic.replace('a', '').removesuffix('s')}"
    yield f"letters {''.join(sorted(text))}"
    yield f"ends {text[:2]} {text[-2:]}"
    # One typo leaves either half intact. Two lengths are used because a typo may change the name's length.
    for length in [length for length in AFFIX_LENGTHS if 2 * length <= len(text) + 1][-2:]:
        yield f"start {text[:length]}"
        yield f"end {text[-length:]}"
    if len(title.words) == 1:
        yield f"start {title.text[:SHORTEST_CLIPPING]}"
    elif title.words:  # Many names share a half, such as "University of", so single words are used too.
        yield f"starts {[word[:3] for word in title.words]}"
        # An abbreviation keeps its initial, and the word at the other end of the name is likely to be whole.
        yield f"initial and last {title.words[0][0]} {title.words[-1]}"
        yield f"first and initial {title.words[0]} {title.words[-1][0]}"
        yield f"endings {[word[-3:] for word in title.words]}"
    for word in (*title.words[:1], *sorted(title.words, key=len, reverse=True)[:LONGEST_WORDS]):
        yield f"word {word}"


def shortlist(rows: Iterable[tuple[str, int]]) -> list[int]:
    """Return the entities that share the most and the rarest keys, from (blocking key, entity id) rows."""
    blocks = defaultdict(list)
    for key, entity in rows:
        blocks[key].append(entity)
    scores: defaultdict[int, float] = defaultdict(float)
    for key in sorted(blocks):
        weight = len(blocks[key]) ** -0.5
        for entity in blocks[key]:
            scores[entity] += weight
    return sorted(scores, key=lambda entity: (-scores[entity], entity))[:SHORTLIST_SIZE]


def keys_with_room(keys: Iterable[str], rows: Iterable[tuple[str, int]]) -> list[str]:
    """Return the keys whose blocks are not yet full, given the (blocking key, entity id) rows stored."""
    sizes = Counter(key for key, _ in rows)
    return [key for key in keys if sizes[key] < BLOCK_LIMIT]
