"""What an import asks before it goes on. A question can quote the file, so it is dropped with the upload."""

from collections.abc import Sequence
from typing import Any

from muster.errors import MusterError
from muster.files.dates import AmbiguousDateError
from muster.files.layouts import ColumnsNotFoundError, Layout, by_header, without_rows
from muster.text import storable_json
from recruit import sources

COLUMNS, DATES, AUDIENCE, PEOPLE = "columns", "dates", "audience", "people"


class CollidingIdsError(MusterError):
    """A table's numeric author ids are in the pool already, and may be other people's."""


SUBJECTS: dict[type[MusterError], str] = {
    ColumnsNotFoundError: COLUMNS,
    AmbiguousDateError: DATES,
    sources.UnknownAudienceError: AUDIENCE,
    CollidingIdsError: PEOPLE,
}
ERRORS = tuple(SUBJECTS)


def from_error(error: MusterError) -> dict[str, Any]:
    layouts = [error.layout] if isinstance(error, ColumnsNotFoundError) else []
    return _question(SUBJECTS[type(error)], str(error), layouts)


def before_reading(request: dict[str, Any]) -> dict[str, Any]:
    """The question that a request for a preview leads to, or an empty one if the import can start."""
    options = sources.ReadOptions(**request["options"])
    sources.check_options(options)
    # A preview also refuses a column to keep that no table has.
    if not (request.get("preview") or options.all_kept):
        return {}
    try:
        layouts = sources.preview_tables(request["paths"], options)
    except ERRORS as error:
        return from_error(error)
    if not (layouts and request.get("preview")):
        return {}
    return _question(COLUMNS, "Confirm how these tables are read, or change it.", layouts)


def _question(about: str, message: str, layouts: Sequence[Layout]) -> dict[str, Any]:
    tables = [each for first, *alike in by_header(layouts) for each in (first, *map(without_rows, alike))]
    return dict(storable_json({"about": about, "message": message, "tables": tables}))
