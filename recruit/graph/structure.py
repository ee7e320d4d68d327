"""The graph that every provider builds: concepts, their aliases and their links, as flat arrays."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from recruit import arrays
from recruit.arrays import Array, Ragged, offsets
from recruit.language.words import LONGEST_PHRASE, Language, phrase_key


@dataclass(frozen=True)
class Concept:
    """What a provider knows about one concept."""

    key: str  # Stable, and unique across providers: "wikidata:Q42".
    name: str  # Counts as an alias, with a prior of 1 unless `aliases` gives it another.
    aliases: Mapping[str, float] = field(default_factory=dict)  # How likely each is to mean this, 0 to 1.
    gloss: str = ""
    broader: Sequence[str] = field(default_factory=list)  # Keys of its types and broader concepts.
    related: Sequence[str] = field(default_factory=list)  # Keys of its topic domains and related concepts.


@dataclass(frozen=True, eq=False)
class Graph:
    """Concepts are numbered in the order of their keys, and aliases concept by concept."""

    language: str
    keys: Ragged
    names: Ragged
    glosses: Ragged
    broader: Ragged
    narrower: Ragged
    related: Ragged
    members: Ragged  # The concepts that name each concept as related.
    aliases: Ragged  # The phrase keys of each concept's aliases.
    alias_texts: Ragged
    alias_priors: Array
    alias_concepts: Array
    phrase_keys: Array  # Sorted and distinct.
    senses: Ragged  # The aliases that have each phrase key.
    prefix_keys: Array  # Sorted keys of every proper beginning of an alias.

    @classmethod
    def build(cls, concepts: Iterable[Concept], language: str = "en") -> Self:
        """Compile the records. The last record of a key wins, and links to unknown keys are dropped."""
        records = [record for _, record in sorted({concept.key: concept for concept in concepts}.items())]
        numbers = {record.key: number for number, record in enumerate(records)}

        def edges(rows: Iterable[Sequence[str]]) -> Ragged:
            known = ({numbers[key] for key in row if key in numbers} for row in rows)
            return Ragged.of([sorted(row - {number}) for number, row in enumerate(known)])

        broader = edges(record.broader for record in records)
        related = edges(record.related for record in records)
        owners, texts, priors, keys, prefixes = _aliases(records, Language(language))
        alias_concepts = np.array(owners, np.int32)
        alias_keys = np.array(keys, np.uint64)
        phrase_keys, phrase_of, sizes = np.unique(alias_keys, return_inverse=True, return_counts=True)
        # The senses of a phrase exclude each other, so their priors may not add up to more than 1.
        totals = np.maximum(np.bincount(phrase_of, priors), 1)
        return cls(
            language=language,
            keys=Ragged.of_texts(numbers),
            names=Ragged.of_texts(record.name for record in records),
            glosses=Ragged.of_texts(record.gloss for record in records),
            broader=broader,
            narrower=_reverse(broader),
            related=related,
            members=_reverse(related),
            aliases=Ragged(offsets(np.bincount(alias_concepts, minlength=len(records))), alias_keys),
            alias_texts=Ragged.of_texts(texts),
            alias_priors=(priors / totals[phrase_of]).astype(np.float32),
            alias_concepts=alias_concepts,
            phrase_keys=phrase_keys,
            senses=Ragged(offsets(sizes), np.argsort(phrase_of, kind="stable").astype(np.int32)),
            prefix_keys=np.array(sorted(prefixes), np.uint64),
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**arrays.load(folder))

    def save(self, folder: Path) -> None:
        arrays.save(folder, vars(self))

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[Concept]:
        return map(self.concept, range(len(self)))

    def concept(self, number: int) -> Concept:
        aliases = range(self.aliases.bounds[number], self.aliases.bounds[number + 1])
        return Concept(
            key=self.keys.text(number),
            name=self.names.text(number),
            aliases={self.alias_texts.text(alias): float(self.alias_priors[alias]) for alias in aliases},
            gloss=self.glosses.text(number),
            broader=list(map(self.keys.text, self.broader.row(number))),
            related=list(map(self.keys.text, self.related.row(number))),
        )

    def aliases_of(self, phrases: Array) -> tuple[Array, Array]:
        """Return two parallel arrays: indices into `phrases`, and the aliases that those match."""
        found, rows = arrays.locate(self.phrase_keys, phrases)
        senses = self.senses.take(rows)
        return found[senses.owners()], senses.values

    def below(self, concepts: Array, most: int) -> Array:
        """These concepts and those under them or in their domain, nearest first, up to `most`."""
        found = level = concepts
        while len(level) and len(found) < most:
            reached = np.concatenate([self.narrower.take(level).values, self.members.take(level).values])
            level = arrays.without(arrays.distinct(reached), found)
            found = np.concatenate([found, level])
        return found[:most]


def _aliases(
    records: Sequence[Concept], language: Language
) -> tuple[list[int], list[str], list[float], list[int], set[int]]:
    """Return each alias's concept, text, prior and key, and the keys of the aliases' prefixes."""
    priors = [{record.name: 1.0, **record.aliases} for record in records]
    words = {text: [word for word in language.words(text) if word] for row in priors for text in row}
    vocabulary = list({word for row in words.values() for word in row})
    word_keys = dict(zip(vocabulary, language.keys(vocabulary).tolist(), strict=True))
    kept: dict[tuple[int, int], tuple[str, float]] = {}
    prefixes: set[int] = set()
    for number, row in enumerate(priors):
        for text, prior in row.items():
            if 0 < len(words[text]) <= LONGEST_PHRASE:
                keys = [word_keys[word] for word in words[text]]
                prefixes.update(phrase_key(keys[:end]) for end in range(1, len(keys)))
                # A concept's aliases with one key are merged, under the first text and the best prior.
                alias = (number, language.key_of(words[text], keys))
                first_text, best_prior = kept.get(alias, (text, prior))
                kept[alias] = (first_text, max(prior, best_prior))
    owners, alias_keys = [number for number, _ in kept], [key for _, key in kept]
    texts, best_priors = [text for text, _ in kept.values()], [prior for _, prior in kept.values()]
    return owners, texts, best_priors, alias_keys, prefixes


def _reverse(edges: Ragged) -> Ragged:
    sizes = np.bincount(edges.values, minlength=len(edges))
    return Ragged(offsets(sizes), edges.owners()[np.argsort(edges.values, kind="stable")])
