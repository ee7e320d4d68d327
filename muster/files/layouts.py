"""A table's layout: which column is read as which field, as pages, commands and the API show it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NotRequired, TypedDict

from muster.errors import MusterError
from muster.files.contacts import has_address
from muster.files.headers import position_of
from muster.files.streams import File
from muster.files.text import encoding_of

PREVIEW_ROWS = 5
MOST_HEADINGS = 200
HEADINGS_QUOTED = 30
LONGEST_CELL = 300


@dataclass(frozen=True)
class TableChoices:
    """What the user said about a table. `columns` maps a field to its heading, or to "" for none."""

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = ""
    has_header: bool = True
    keep: list[str] = field(default_factory=list)  # The headings to keep as attributes of people.


class Layout(TypedDict):
    file: str
    sheet: str
    unread_sheets: list[str]  # Those of the workbook that lack the columns.
    encoding: str
    header: list[str]
    columns: dict[str, str]  # Each field's heading.
    checked: dict[str, str]  # The headings that can rule a row out, and what each of them marks.
    kept: NotRequired[list[str]]  # The headings that are kept as attributes of people.
    ignored: list[str]
    rows: list[list[str]]  # The first rows, as written.
    read_as: list[dict[str, str]]  # The same rows, by field. One that is left out has only `left_out`.


class ColumnsNotFoundError(MusterError):
    """Carries the layout, so that a page can offer the table's columns to choose from."""

    def __init__(
        self, layout: Layout, missing: Iterable[str], chosen: Mapping[str, str], advice: str = ""
    ) -> None:
        absent = (f"{field} named “{chosen[field]}”" if chosen.get(field) else field for field in missing)
        super().__init__(
            f"{layout['file']} has no column for {' or '.join(absent)}. "
            f"Its columns are {_quoted(layout['header'])}. Rename them, or choose which to use."
            + (advice and f" {advice}")
        )
        self.layout = layout


def check_kept(names: Iterable[str], layouts: Sequence[Layout]) -> None:
    """Raise if none of the tables has one of the columns that were to be kept."""
    headings = list(dict.fromkeys(heading for layout in layouts for heading in layout["header"]))
    if absent := [name for name in dict.fromkeys(names) if position_of(name, headings) is None]:
        offer = f"The columns are {_quoted(headings)}." if headings else "These files hold no table."
        raise MusterError(f"There is no column {_quoted(absent)} to keep. {offer}", field="keep")


def new_layout(
    file: File,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    columns: Mapping[str, str],
    checked: Mapping[str, str] | None = None,
    kept: Sequence[str] = (),
) -> Layout:
    """Return a layout, cut short enough to store and show. The caller fills in the sheets and `read_as`."""
    checked = dict(checked or {})
    used = {*columns.values(), *checked, *kept}
    shown = [place for place, heading in enumerate(header) if place < MOST_HEADINGS or heading in used]
    return Layout(
        file=file.name,
        sheet="",
        unread_sheets=[],
        encoding=encoding_of(file),
        header=[header[place] for place in shown],
        columns=dict(columns),
        checked=checked,
        kept=list(kept),
        ignored=[header[place] for place in shown if header[place] not in used],
        rows=[[row[place][:LONGEST_CELL] for place in shown] for row in rows[:PREVIEW_ROWS]],
        read_as=[],
    )


def lists_addresses(layout: Layout) -> bool:
    """Whether most of the first rows hold an e-mail address. The header may be the first person's row."""
    rows = layout["rows"] or [layout["header"]]
    return 2 * sum(any(map(has_address, row)) for row in rows) > len(rows)


def without_rows(layout: Layout) -> Layout:
    """Return the layout without its sample rows, since a stored report must not hold anybody's posts."""
    return {**layout, "rows": [], "read_as": []}


def by_header(layouts: Iterable[Layout]) -> list[list[Layout]]:
    """Group the layouts that have the same header. They are read alike, and so are shown once."""
    groups: dict[tuple[str, ...], list[Layout]] = {}
    for layout in layouts:
        groups.setdefault(tuple(layout["header"]), []).append(layout)
    return list(groups.values())


def summary(layout: Layout) -> str:
    """Say in a few sentences which columns are used, checked and ignored."""
    where = ", ".join(filter(None, (layout["file"], layout["sheet"], layout["encoding"])))
    # In the table's own order, because PostgreSQL does not keep the order of a stored layout's keys.
    places = {heading: place for place, heading in enumerate(layout["header"])}
    columns = sorted(layout["columns"].items(), key=lambda pair: (places.get(pair[1], len(places)), pair))
    used = ", ".join(f"{field} from “{heading}”" for field, heading in columns)
    checked = ", ".join(f"“{heading}” ({marks})" for heading, marks in sorted(layout["checked"].items()))
    sentences = [
        f"{where}: {used or 'no column is recognised'}.",
        checked and f"Checked: {checked}.",
        layout.get("kept") and f"Kept as attributes: {_quoted(layout['kept'])}.",
        layout["ignored"] and f"Ignored: {_quoted(layout['ignored'])}.",
        layout["unread_sheets"] and f"Sheets that lack these columns: {_quoted(layout['unread_sheets'])}.",
    ]
    return " ".join(sentence for sentence in sentences if sentence)


def _quoted(headings: Sequence[str]) -> str:
    shown, rest = headings[:HEADINGS_QUOTED], headings[HEADINGS_QUOTED:]
    return ", ".join(f"“{heading[:40]}”" for heading in shown) + (f" and {len(rest)} more" if rest else "")
