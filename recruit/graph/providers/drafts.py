"""Concepts while a provider gathers them, and the priors of their names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from muster.errors import MusterError
from muster.files.layouts import Layout, TableChoices
from muster.files.streams import ProgressCallback
from recruit.graph.structure import Concept

# A graph is compiled in memory, so its size is limited.
MOST_CONCEPTS = 1_000_000
LONGEST_NAME = 200
LONGEST_GLOSS = 300
# A concept's other names mean it less surely than its own.
ALIAS_PRIOR = 0.7

_NOT_TEXT = re.compile(r"[\x00-\x1f\ud800-\udfff]")
_QUALIFIER = re.compile(r" \([^()]*\)$")


@dataclass
class GraphReading:
    """The settings for reading one graph file, and what the reader reports back."""

    progress: ProgressCallback | None = None
    limit: int = MOST_CONCEPTS
    notes: list[str] = field(default_factory=list)  # What was left out, and why.
    choices: TableChoices = field(default_factory=TableChoices)
    layouts: list[Layout] = field(default_factory=list)  # How each table was read.

    def check_size(self, name: str, concepts: int) -> None:
        if concepts > self.limit:
            raise MusterError(f"{name} has more than the limit of {self.limit:,} concepts. Split it.")


@dataclass(slots=True)
class ConceptDraft:
    key: str
    name: str = ""
    gloss: str = ""
    aliases: list[str] = field(default_factory=list)
    broader: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    weight: float = 1  # Against other concepts of the same name.

    def concept(self, priors: dict[str, float], among: Collection[str]) -> Concept:
        """Return the finished record, keeping only the links to keys in `among`."""
        broader, related = (
            [key for key in dict.fromkeys(links) if key in among and key != self.key]
            for links in (self.broader, self.related)
        )
        return Concept(self.key, clean(self.name), priors, clean(self.gloss, LONGEST_GLOSS), broader, related)


def clean(text: str, longest: int = LONGEST_NAME) -> str:
    text = unicodedata.normalize("NFC", text if text.isprintable() else _NOT_TEXT.sub(" ", text))
    return " ".join(text.split())[:longest]


def to_concepts(drafts: Collection[ConceptDraft]) -> list[Concept]:
    """Finish the drafts. Where concepts share a name, its prior is divided among them by their weights."""
    named = [(draft, _names(draft)) for draft in drafts]
    totals: defaultdict[str, float] = defaultdict(float)
    for draft, names in named:
        for folded, (_, prior) in names.items():
            totals[folded] += draft.weight * prior
    keys, concepts = {draft.key for draft in drafts}, []
    for draft, names in named:
        priors = {name: prior * (draft.weight * prior / totals[key]) for key, (name, prior) in names.items()}
        concepts.append(draft.concept(priors, keys))
    return concepts


def combine(concepts: Iterable[Concept]) -> list[Concept]:
    """Merge the records that share a key. One look-up may return as a bare type what another has in full."""
    merged: dict[str, Concept] = {}
    for concept in concepts:
        known = merged.get(concept.key, concept)
        names = {**known.aliases, **concept.aliases}
        merged[concept.key] = replace(
            known,
            aliases={name: max(known.aliases.get(name, 0), prior) for name, prior in names.items()},
            gloss=known.gloss or concept.gloss,
            broader=list(dict.fromkeys([*known.broader, *concept.broader])),
        )
    return list(merged.values())


def _names(draft: ConceptDraft) -> dict[str, tuple[str, float]]:
    """Return each name and its prior, by folded name. “Mercury (planet)” also gives “Mercury”."""
    written = [clean(name) for name in (draft.name, *draft.aliases)]
    written += [_QUALIFIER.sub("", name) for name in written if name.endswith(")")]
    names: dict[str, tuple[str, float]] = {}
    for name in filter(None, written):
        names.setdefault(name.casefold(), (name, ALIAS_PRIOR if names else 1))
    return names
