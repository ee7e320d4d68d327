"""A Wikidata JSON dump of any size, or a saved reply of its API."""

import heapq
from collections.abc import Iterator

from muster.errors import MusterError
from muster.files.streams import File
from recruit.graph.providers import wikibase
from recruit.graph.providers.drafts import ConceptDraft, GraphReading
from recruit.sources.json_values import document_values

# Few articles are about a class such as "border town", but other items need it as their type.
CLASS_BONUS = 10


def read(file: File, language: str, reading: GraphReading) -> list[ConceptDraft]:
    """Return the most popular items, up to the limit. A heap holds only those, so a dump of any size fits."""
    kept: list[tuple[int, int, ConceptDraft]] = []
    usable = 0
    for usable, (popularity, draft) in enumerate(_items(file, language, reading), 1):
        (heapq.heappush if usable <= reading.limit else heapq.heappushpop)(kept, (popularity, -usable, draft))
    if usable > reading.limit:
        reading.notes.append(f"Of {usable:,} items, the best-known {reading.limit:,} were kept.")
    return list({draft.key: draft for _, _, draft in kept}.values())


def _items(file: File, language: str, reading: GraphReading) -> Iterator[tuple[int, ConceptDraft]]:
    left_out = 0
    for number, value in document_values(file, reading.progress):
        try:
            for entity in value["entities"].values() if "entities" in value else [value]:
                if draft := wikibase.draft_of(entity, language):
                    articles = len(wikibase.section(entity, "sitelinks"))
                    is_class = wikibase.SUBCLASS_OF in wikibase.section(entity, "claims")
                    # Mentions grow much faster with fame than the number of articles does.
                    draft.weight = (1 + articles) ** 2
                    yield articles + CLASS_BONUS * is_class, draft
                else:
                    left_out += 1
        except wikibase.SHAPE_ERRORS:
            raise MusterError(f"{file.name}: entry {number:,} is not a Wikidata entity.") from None
    if left_out:
        reading.notes.append(
            f"Left out, as housekeeping or for want of a label in “{language}”: {left_out:,}."
        )
