"""Tables and JSON objects of no particular network, understood by their headings and first rows."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from muster.files.delimited import CUT_OFF, MalformedRow
from muster.files.headers import label_key, position_of
from muster.files.layouts import LONGEST_CELL, PREVIEW_ROWS, ColumnsNotFoundError, lists_addresses, new_layout
from muster.files.streams import File, ProgressCallback
from muster.files.tables import Table, tables_in
from recruit.sources.attributes import kept_headings
from recruit.sources.columns import COLUMNS, Columns, wanted_columns
from recruit.sources.context import ReadContext
from recruit.sources.flag_columns import FLAGS, find_flag_columns, may_be_private
from recruit.sources.items import Converted, Json, Skip, convert_items
from recruit.sources.json_rows import flattened, value_text
from recruit.sources.records import AuthorDetails, PostRecord, Reason, Record, Skipped, TableStart
from recruit.sources.rows import RowReader, WholeColumns

INVITE_INSTEAD = (
    "If it lists people that you know, it needs no pool: start a campaign, and add them on its Workers tab."
)
DEFAULT_NETWORK = "table"
SAMPLE_ROWS = 100
# Qualtrics puts each question's words, and then its own ids for them, under the header.
SURVEY_HEADER_ROWS = 2

Objects = Callable[[ProgressCallback | None], Iterator[tuple[int, Json | Skip]]]


def read_table(file: File, context: ReadContext) -> Iterator[Record]:
    choices = context.options.choices_for(file.name)

    def tables(progress: ProgressCallback | None = None) -> Iterator[Table]:
        return tables_in(file, wanted_columns(choices.columns), progress, has_header=choices.has_header)

    for table in tables(context.progress_for(file)):
        yield from _read_rows(table, context, tables)


def _read_rows(table: Table, context: ReadContext, tables: Callable[[], Iterator[Table]]) -> Iterator[Record]:
    def values(field: str) -> Iterator[str]:
        place = plan.columns.positions[field]
        for again in tables():
            if again.headings == table.headings:
                good_rows = (cells for _, cells in again.rows if not isinstance(cells, MalformedRow))
                yield from (cells[place].strip() for cells in good_rows)

    extra_header_rows = _extra_header_rows(table)
    table.rows = islice(table.rows, extra_header_rows, None)
    plan = TablePlan(table.file, context, table.headings, table.sample(SAMPLE_ROWS), values, table.sheet)
    reader = plan.reader(plan.columns, table.text_of)
    rows = ((line, bad_row(row) if isinstance(row, MalformedRow) else row) for line, row in table.rows)
    return plan.records(rows, reader.convert, lambda cells: list(map(table.text_of, cells)), table)


def read_objects(file: File, context: ReadContext, objects: Objects) -> Iterator[Record]:
    """Read JSON objects as rows. The first ones decide the columns, and later keys are matched by name."""
    choices = context.options.choices_for(file.name)
    chosen = choices.columns
    paths = [*filter(None, chosen.values()), *choices.keep]

    def rows(progress: ProgressCallback | None = None) -> Iterator[tuple[int, Json | Skip]]:
        for line, item in objects(progress):
            yield line, item if isinstance(item, Skip) else flattened(item, paths)

    def cells_of(row: Json) -> list[str]:
        return [value_text(row.get(heading)) for heading in headings]

    @lru_cache(maxsize=1000)
    def reader_for(keys: tuple[str, ...]) -> RowReader:
        known = {field: heading for field, heading in plan.headings.items() if heading in keys}
        sample = [[value_text(row.get(key)) for key in keys] for row in first_rows]
        return plan.reader(Columns(keys, sample, {**chosen, **known}), value_text)

    def values(field: str) -> Iterator[str]:
        for _, row in rows():
            if not isinstance(row, Skip):
                yield reader_for(tuple(row)).fields(list(row.values())).get(field, "")

    stream = rows(context.progress_for(file))
    first = list(islice(stream, SAMPLE_ROWS))
    first_rows = [row for _, row in first if not isinstance(row, Skip)]
    if not first_rows:
        return convert_items(file.name, first, lambda row: [])
    headings = list(dict.fromkeys(chain.from_iterable(first_rows)))
    plan = TablePlan(file, context, headings, list(map(cells_of, first_rows)), values)
    return plan.records(
        chain(first, stream), lambda row: reader_for(tuple(row)).convert(list(row.values())), cells_of
    )


class TablePlan:
    """How one table is read. `values` reads all of one field's cells from the file again."""

    def __init__(
        self,
        file: File,
        context: ReadContext,
        headings: list[str],
        sample: list[list[str]],
        values: Callable[[str], Iterable[str]],
        sheet: str = "",
    ) -> None:
        self._file, self._context = file, context
        choices = context.options.choices_for(file.name, sheet)
        self._chosen, self._kept = choices.columns, kept_headings(choices.keep, headings)
        earlier = context.author_columns.get(tuple(headings))
        chosen = {"author": earlier, **self._chosen} if earlier else self._chosen
        self.columns = Columns(headings, sample, chosen)
        places = self.columns.positions
        self.headings = {field: headings[places[field]] for field in COLUMNS if field in places}
        if "author" in places and "author" not in self._chosen:
            context.author_columns[tuple(headings)] = self.headings["author"]
        self._network = context.options.site or DEFAULT_NETWORK
        if self._network == DEFAULT_NETWORK and context.options.same_people is False:
            self._network += ":" + hashlib.sha256(repr(sample[:1]).encode()).hexdigest()[:8]

        def sampled(field: str) -> list[str]:
            return self.columns.values(self.columns.positions[field])

        self._whole = WholeColumns(file.name, context, sampled if context.is_preview else values)

    def reader(self, columns: Columns, text_of: Callable[[Any], str]) -> RowReader:
        flags = find_flag_columns(columns, self._chosen)
        return RowReader(columns, flags, self._whole, self._network, text_of, self._kept)

    def records(
        self,
        rows: Iterator[tuple[int, Any]],
        convert: Callable[[Any], Iterable[Converted]],
        cells_of: Callable[[Any], list[str]],
        table: Table | None = None,
    ) -> Iterator[Record]:
        """The table's layout, and then its rows unless this is a preview."""
        flags = find_flag_columns(self.columns, self._chosen)
        if may_be_private(self.columns, flags):
            self._context.require_public(self._file)
        first = list(islice(rows, PREVIEW_ROWS))
        read = [(row, list(convert_items(self._file.name, [(line, row)], convert))) for line, row in first]
        shown = [cells_of(row) for row, records in read if _may_be_shown(row, records)]
        checked = {self.columns.headings[flag.place]: str(flag.label) for flag in flags}
        layout = new_layout(self._file, self.columns.headings, shown, self.headings, checked, self._kept)
        if table:
            layout["sheet"], layout["unread_sheets"] = table.sheet, list(table.unread_sheets)
        if missing := self._missing():
            advice = INVITE_INSTEAD if "text" in missing and lists_addresses(layout) else ""
            raise ColumnsNotFoundError(layout, missing, self._chosen, advice)
        layout["read_as"] = [row for _, records in read for row in _preview_rows(records)]
        yield TableStart(layout, self.columns.has_exact_ids)
        if not self._context.is_preview:
            yield from convert_items(self._file.name, chain(first, rows), convert)

    def _missing(self) -> list[str]:
        chosen_flags = {field: self._chosen[field] for field in FLAGS if self._chosen.get(field)}
        headings = self.columns.headings
        absent_flags = [field for field, name in chosen_flags.items() if position_of(name, headings) is None]
        return wanted_columns(self._chosen).missing(self.headings) + absent_flags


def bad_row(fault: MalformedRow) -> Skip:
    return Skip(Reason.CUT_OFF) if fault is CUT_OFF else Skip(Reason.BAD_ROW, f"{fault.cause.capitalize()}.")


def _extra_header_rows(table: Table) -> int:
    """Count the rows under the header that belong to it. Survey tools repeat each heading there."""
    count = 0
    for number, cells in enumerate(table.sample(SURVEY_HEADER_ROWS), 1):
        pairs = zip(cells, table.headings, strict=True)
        repeated = sum(label_key(cell[:200]) == label_key(heading) for cell, heading in pairs)
        if repeated > 1 or any(cell.startswith('{"ImportId"') for cell in cells):
            count = number
    return count


def _may_be_shown(row: object, records: Sequence[Record]) -> bool:
    hidden = (Reason.PRIVATE, Reason.OPTED_OUT)
    is_hidden = any(isinstance(record, Skipped) and record.reason in hidden for record in records)
    return not (isinstance(row, Skip) or is_hidden)


def _preview_rows(records: Sequence[Record]) -> Iterator[dict[str, str]]:
    """Yield each post's fields as the preview shows them, or the reason why it is left out."""
    profiles = {record.author: record for record in records if isinstance(record, AuthorDetails)}
    for record in records:
        if isinstance(record, Skipped):
            yield {"left_out": str(record.reason)}
        elif isinstance(record, PostRecord):
            profile = profiles.get(record.author, AuthorDetails("", ""))
            date = f"{record.created_at:%Y-%m-%d %H:%M}" if record.created_at else ""
            yield {
                "author": record.author,
                "text": record.text[:LONGEST_CELL],
                "date": date or (record.unread_date and f"? {record.unread_date[:60]}"),
                "id": record.id or "",
                **{field: getattr(profile, field) for field in ("name", "handle", "link", "email")},
                "attributes": "; ".join(f"{name}: {value}" for name, value in profile.attributes),
            }
