"""Rows of an xlsx workbook, as text."""

import itertools
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import Any

from muster.errors import MusterError
from muster.files import limits
from muster.files.delimited import Cells
from muster.files.streams import File, ProgressCallback, check_size

StoredCell = dict[str, Any]


@contextmanager
def open_sheets(
    file: File, on_progress: ProgressCallback | None = None
) -> Iterator[dict[str, Iterator[Cells]]]:
    """Yield a dictionary of the rows of each visible sheet, by its name."""
    import openpyxl

    with file.open_stored() as stored:
        with _explaining_errors(file), zipfile.ZipFile(stored) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_size(file.name, file.size, unpacked)
        if unpacked > limits.MAX_WORKBOOK_BYTES:
            raise MusterError(f"{file.name} is too large to read as a workbook. Save it as CSV.")
        with _explaining_errors(file), warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(stored, read_only=True, data_only=True, keep_links=False)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        yield {sheet.title: _rows(file, sheet, on_progress) for sheet in visible}


def _rows(file: File, sheet: Any, on_progress: ProgressCallback | None) -> Iterator[Cells]:
    """Yield the rows that hold anything. The sheet's stated size is only for progress, as it may be wrong."""
    stated_rows, rows = sheet.max_row or 1, _stored_rows(sheet)
    for count in itertools.count(1):
        with _explaining_errors(file):
            number, cells = next(rows, (None, []))
        if number is None:
            return
        if max(number, count) > limits.MAX_SHEET_ROWS:
            raise MusterError(f"{file.name} has more rows than a sheet can hold. Save it as CSV.")
        if on_progress and count % 1000 == 0:
            on_progress(min(1, number / stated_rows))
        if any(cell["value"] is not None for cell in cells):
            yield number, _texts(cells)


def _stored_rows(sheet: Any) -> Iterator[tuple[int, list[StoredCell]]]:
    """Yield the cells that the file stores. `iter_rows` would make up every cell and row between them."""
    from openpyxl.worksheet._reader import WorkSheetParser

    book = sheet.parent
    with sheet._get_source() as source:
        yield from WorkSheetParser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        ).parse()


def _texts(cells: list[StoredCell]) -> list[str]:
    """Return a row's text. A cell that has only a style widens the row only if it adjoins the others."""
    from openpyxl.utils.escape import unescape

    texts: list[str] = []
    for cell in cells:
        column, value = cell["column"], cell["value"]
        if value is not None or column == len(texts) + 1:
            texts += [""] * (column - len(texts))
            texts[column - 1] = unescape(value) if isinstance(value, str) else _text(value)
    return texts


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case float() if abs(value) >= 1e15:
            return f"{value:.14E}"  # Its last digits are lost, and must not pass for exact.
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
    return str(value)


@contextmanager
def _explaining_errors(file: File) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise.
        raise MusterError(f"{file.name} is a damaged workbook. Save it again, or as CSV.") from error
