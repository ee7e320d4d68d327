"""Finding the few entities worth comparing with a name, without reading the rest."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from collection.matching.abbreviations import SHORTEST_CLIPPING, acronyms
from collection.matching.parsing import Title, parse

BLOCKING_KEY_LENGTH = 8
BLOCK_LIMIT = 24
SHORTLIST = 12

END_LENGTHS = (1, 2, 3, 4, 6, 9, 13, 19)
MOST_ASIDES = 3
LONGEST_WORDS = 2


def blocking_keys(name: str) -> list[str]:
    """A dozen or two short keys, some of which a variant of the name will share."""
    parsed = parse(name)
    titles = [parsed.title, *parsed.asides[:MOST_ASIDES], *filter(None, [parsed.heading])]
    features = [f"key {parsed.key}", f"key {parsed.romanised}", *(f"title {title.text}" for title in titles)]
    features += (f"title {acronym}" for acronym in acronyms(parsed.title))
    if parsed.title.numbers:  # So that "Titanic 1997" finds "Titanic".
        features.append(f"title {''.join(parsed.title.words[:-1])}")
    # Names with other numbers stay apart, so they need not crowd each other's blocks.
    features += (f"{parsed.title.numbers} {feature}" for feature in _features(parsed.title))
    return sorted({f"{zlib.crc32(feature.encode(errors='replace')):08x}" for feature in features})


def _features(title: Title) -> Iterator[str]:
    text = title.text.removesuffix("s")
    yield f"sound {title.sound.replace('a', '').removesuffix('s')}"
    yield f"letters {''.join(sorted(text))}"
    yield f"ends {text[:2]} {text[-2:]}"
    # One slip leaves the first or the second half whole. Two lengths of each allow for a change in length.
    for length in [length for length in END_LENGTHS if 2 * length <= len(text) + 1][-2:]:
        yield f"start {text[:length]}"
        yield f"end {text[-length:]}"
    if len(title.words) == 1:
        yield f"start {title.text[:SHORTEST_CLIPPING]}"
    elif title.words:  # Among names of one pattern, such as "University of ...", halves are common.
        yield f"starts {[word[:3] for word in title.words]}"
        # An abbreviation keeps its initial, and the word at the other end of the name is likely to be whole.
        yield f"initial and last {title.words[0][0]} {title.words[-1]}"
        yield f"first and initial {title.words[0]} {title.words[-1][0]}"
        yield f"endings {[word[-3:] for word in title.words]}"
    for word in (*title.words[:1], *sorted(title.words, key=len, reverse=True)[:LONGEST_WORDS]):
        yield f"word {word}"


def shortlist(rows: Iterable[tuple[str, int]]) -> list[int]:
    """From (blocking key, entity id) rows, the entities that share the most and the rarest keys."""
    blocks = defaultdict(list)
    for key, entity in rows:
        blocks[key].append(entity)
    scores: defaultdict[int, float] = defaultdict(float)
    for key in sorted(blocks):
        weight = len(blocks[key]) ** -0.5
        for entity in blocks[key]:
            scores[entity] += weight
    return sorted(scores, key=lambda entity: (-scores[entity], entity))[:SHORTLIST]


def keys_with_room(keys: Iterable[str], rows: Iterable[tuple[str, int]]) -> list[str]:
    """The keys to store for a new entity, given the rows that they already have."""
    sizes = Counter(key for key, _ in rows)
    return [key for key in keys if sizes[key] < BLOCK_LIMIT]
