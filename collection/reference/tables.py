"""The entries of a table with names, and perhaps ids, aliases and other columns."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from collection.reference.cells import NO_VALUE
from collection.reference.entries import LONGEST_TEXT, Entry, tidy_cell
from collection.reference.notation import plain_notation
from muster.errors import MusterError
from muster.files.delimited import MalformedRow
from muster.files.headers import WantedColumns, label_key, position_of
from muster.files.streams import ProgressCallback, open_file
from muster.files.tables import Table, tables_in
from recruit.graph.providers.table import SEPARATOR, parsed_list
from recruit.graph.providers.table_rows import COLUMNS

NAMES = ("name", "common name", "english name", "title", "primary title", "label", "pref label", "entity")
IDS = ("id", "identifier", "reference id", "qid", "uri", "uuid", "key")
LATIN_NAMES = ("scientific name", "latin name", "sci name", "binomial", "latin")
ALIASES = frozenset(
    map(
        label_key,
        (
            *COLUMNS["aliases"],
            *LATIN_NAMES,
            *("common name", "common names", "alternative name", "alternate name", "alt name", "ascii name"),
            *(
                "original title",
                "other titles",
                "alternative titles",
                "abbreviation",
                "nickname",
                "nicknames",
            ),
        ),
    )
)
MOST_OTHER_COLUMNS = 40
# This many first rows show how a column separates its aliases, and how it writes numbers and dates.
SAMPLE_ROWS = 5000

_ID_HEADING = re.compile(r".*(?:[a-z]I[dD]|(?i:[\W_]id|nameid|const))")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")


def noun_headings(noun: str) -> list[str]:
    """The headings that a column of names may have, such as "film" and "films" for "a film"."""
    return [each for word in noun.split() if len(word) > 2 for each in (word, f"{word}s")]


class TableEntries:
    """Iterating yields the entries. `headings` and `notes` are complete once that has ended."""

    def __init__(
        self,
        path: Path,
        noun: str,
        labels: Sequence[str],
        chosen: Mapping[str, str],
        on_progress: ProgressCallback | None = None,
    ) -> None:
        """`labels` are the campaign's attributes and fields. `chosen` has the main columns' headings."""
        nouns = noun_headings(noun)
        named = [f"{noun} {word}" for noun in nouns for word in ("name", "title")]
        usual = {
            "name": [*NAMES, *named, *nouns, *LATIN_NAMES],
            "id": [*IDS, *(f"{noun} {word}" for noun in nouns for word in ("id", "code"))],
            "aliases": COLUMNS["aliases"],
        }
        self._wanted = WantedColumns(usual, ["name"], {key: text for key, text in chosen.items() if text})
        self._path, self._on_progress = path, on_progress
        self._labels = {label_key(label) for label in labels}
        self._fingerprints: dict[str, tuple[int, int]] = {}
        self._counts = Counter[str]()
        self.headings: list[str] = []
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[Entry]:
        with open_file(self._path) as file:
            for table in tables_in(file, self._wanted, self._on_progress):
                table.layout(self._wanted)
                yield from self._entries(table)
        self.notes = [*dict.fromkeys(self.notes), *(f"{what}: {n:,}." for what, n in self._counts.items())]

    def _entries(self, table: Table) -> Iterator[Entry]:
        table.headings = list(map(tidy_cell, table.headings))
        name_at, id_at = table.positions["name"], self._id_position(table)
        aliases_at = self._alias_positions(table, {name_at, id_at})
        cells_at = self._cell_positions(table, {name_at, id_at, *aliases_at})
        self._describe(table, name_at, id_at, aliases_at)
        sample = table.sample(SAMPLE_ROWS)
        notations = {at: plain_notation([row[at] for row in sample]) for at in cells_at if at is not None}
        commas = {at: _is_separated_by_commas(table, at, sample) for at in aliases_at}
        for line, row in table.rows:
            place = f"{table.file.name}, line {line}"
            if isinstance(row, MalformedRow):
                raise MusterError(f"{place}: {row.cause}.")
            if not (name := tidy_cell(table.text_of(row[name_at]))):
                self._counts["Rows left out for want of a name"] += 1
                continue
            cells = [
                "" if at is None else notations[at](tidy_cell(table.text_of(row[at]))) for at in cells_at
            ]
            aliases = [each for at in aliases_at for each in _aliases(table.text_of(row[at]), commas[at])]
            given = "" if id_at is None else table.text_of(row[id_at])
            yield Entry(self._identifier(given, name, cells, place), name, aliases, cells)

    def _id_position(self, table: Table) -> int | None:
        """Failing a usual heading, a first column such as "movieId" holds the ids."""
        is_first = table.positions["name"] > 0 and _ID_HEADING.fullmatch(table.headings[0])
        return table.positions.get("id", 0 if is_first else None)

    def _alias_positions(self, table: Table, taken: set[int | None]) -> list[int]:
        return [
            at
            for at, heading in enumerate(table.headings)
            if at not in taken
            and (at == table.positions.get("aliases") or label_key(heading).rstrip("0123456789") in ALIASES)
        ]

    def _cell_positions(self, table: Table, taken: set[int | None]) -> list[int | None]:
        """Where the table has each of `headings`, to which its other columns are added first."""
        for at, heading in enumerate(table.headings):
            is_other = at not in taken and len(self.headings) < MOST_OTHER_COLUMNS
            if (is_other or label_key(heading) in self._labels) and heading not in self.headings:
                self.headings.append(heading)
        return [position_of(heading, table.headings) for heading in self.headings]

    def _describe(self, table: Table, name_at: int, id_at: int | None, aliases_at: Sequence[int]) -> None:
        self.notes.append(f"Names are from “{table.headings[name_at]}”.")
        if id_at is None:
            self.notes.append("There is no column of ids, so each name is its own id.")
        else:
            self.notes.append(f"Ids are from “{table.headings[id_at]}”.")
        self.notes += [f"Aliases are from “{table.headings[at]}”." for at in aliases_at]
        self.notes += [f"The sheet “{sheet}” has no column of names." for sheet in table.unread_sheets]

    def _identifier(self, given: str, name: str, cells: Sequence[str], place: str) -> str:
        """Rows may share an id to add an alias or a value, but not if they differ in both."""
        fingerprint = hash(name), hash("\t".join(cells).rstrip())
        if not given:
            identifier, number = name, 1
            while self._fingerprints.setdefault(identifier, fingerprint) != fingerprint:
                number += 1
                identifier = f"{name[: LONGEST_TEXT - 10]} #{number}"
            return identifier
        if _ROUNDED_ID.fullmatch(given):
            raise MusterError(f"{place}: a spreadsheet has rounded the id to {given}. Save the ids as text.")
        if len(given) > LONGEST_TEXT:
            raise MusterError(f"{place}: the id is longer than {LONGEST_TEXT} characters.")
        identifier = tidy_cell(given)
        first = self._fingerprints.setdefault(identifier, fingerprint)
        if first is not fingerprint:
            if any(cells) and first[0] != fingerprint[0] and first[1] != fingerprint[1]:
                raise MusterError(f"{place}: “{name}” has the id {identifier}, which another thing has too.")
            self._counts["Rows joined to an earlier one with the same id"] += 1
        return identifier


def _is_separated_by_commas(table: Table, at: int, sample: Sequence[Sequence[str]]) -> bool:
    """A column such as "original title" has one name in a cell, so the comma in "I, Robot" is part of it."""
    has_several = at == table.positions.get("aliases") or label_key(table.headings[at]).endswith("s")
    return has_several and not any(SEPARATOR.search(row[at]) for row in sample)


def _aliases(cell: str, commas: bool) -> list[str]:
    if isinstance(listed := parsed_list(cell), list):
        parts = list(map(str, listed))
    else:
        parts = [cell, *cell.split(",")] if commas and not SEPARATOR.search(cell) else SEPARATOR.split(cell)
    return [alias for part in dict.fromkeys(parts) if (alias := tidy_cell(part)).casefold() not in NO_VALUE]
