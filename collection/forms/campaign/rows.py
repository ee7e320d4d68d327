"""A form field that is edited in rows, or as lines of text where no script runs.

rows.js shows the rows above the text box, and sends them as JSON. It asks the server to split whatever is
typed or pasted into the box. Text that is still in the box when the form is sent counts as further rows.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms

from muster.errors import MusterError

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class RowColumn:
    label: str
    placeholder: str = ""
    options: Sequence[str] = ()


@dataclass(frozen=True)
class RowFormat:
    name: str
    noun: str
    columns: Sequence[RowColumn]
    split: Callable[[str], Rows]
    """Reads text as rows that have a cell for each column."""
    join: Callable[[Sequence[str]], str]
    """Writes one row as a line that `split` reads back."""


@dataclass(frozen=True)
class RowsAndText:
    rows: Rows = ()
    text: str = ""
    is_damaged: bool = False

    def __bool__(self) -> bool:
        return bool(self.rows or self.text)


class RowsInput(forms.Textarea):
    template_name = "collection/rows.html"

    def __init__(self, row_format: RowFormat, placeholder: str) -> None:
        super().__init__({"rows": 4, "placeholder": placeholder, "dir": "auto"})
        self.row_format = row_format

    def value_from_datadict(self, data: Mapping[str, Any], files: object, name: str) -> RowsAndText:
        sent, text = data.get(f"{name}_rows") or "[]", data.get(name, "")
        try:
            rows = json.loads(sent)
        except (ValueError, RecursionError):
            rows = None
        if isinstance(rows, list) and all(map(self.is_row, rows)):
            return RowsAndText(rows, text)
        return RowsAndText(text=text, is_damaged=True)

    def is_row(self, row: object) -> bool:
        width = len(self.row_format.columns)
        return isinstance(row, list) and len(row) == width and all(isinstance(cell, str) for cell in row)

    def get_context(
        self, name: str, value: RowsAndText | None, attrs: dict[str, Any] | None
    ) -> dict[str, Any]:
        value = value or RowsAndText()
        lines = [*map(self.row_format.join, value.rows), value.text]
        context = super().get_context(name, "\n".join(lines).strip("\n"), attrs)
        return context | {"format": self.row_format, "rows": json.dumps(value.rows), "text": value.text}


class RowsField(forms.Field):
    """Its clean value is what `read` makes of the rows that are not empty, or None if there are none."""

    def __init__(
        self, row_format: RowFormat, read: Callable[[Rows], object], placeholder: str, **options: Any
    ) -> None:
        super().__init__(required=False, widget=RowsInput(row_format, placeholder), **options)
        self.row_format, self.read = row_format, read

    def to_python(self, value: Any) -> object:
        try:
            rows = [*value.rows, *self.row_format.split(value.text)]
            if value.is_damaged or any(re.search("[\0\ud800-\udfff]", cell) for row in rows for cell in row):
                raise MusterError("These rows did not arrive as text. Please enter them again.")
            tidied = [[" ".join(cell.split()) for cell in row] for row in rows]
            filled = list(filter(self.is_filled_in, tidied))
            return self.read(filled) if filled else None
        except MusterError as error:
            raise forms.ValidationError(str(error)) from None

    def is_filled_in(self, row: Sequence[str]) -> bool:
        return any(
            cell for cell, column in zip(row, self.row_format.columns, strict=True) if not column.options
        )
