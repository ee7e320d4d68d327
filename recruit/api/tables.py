"""How a table is to be read and how it was, for posts and for graphs."""

from typing import Any

from ninja import Field, Schema
from pydantic import BaseModel

from muster.api.schemas import Input
from muster.files.layouts import Layout, summary

ENCODING = "Such as cp1252. It is detected unless given."
HAS_HEADER = "False if the first row is data. The columns are then Column 1, Column 2 and so on."


class TableIn(BaseModel):
    encoding: str = Field("", max_length=40, description=ENCODING)
    has_header: bool = Field(True, description=HAS_HEADER)
    preview: bool = Field(False, description="Pause before reading a table, and show how it would be read.")


class ChoicesIn(Input):
    columns: dict[str, str] | None = Field(None, description="A field to its header.")
    encoding: str | None = Field(None, max_length=40, description=ENCODING)
    has_header: bool | None = Field(None, description=HAS_HEADER)

    def changes(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True, exclude={"preview"})


class TableOut(Schema):
    summary: str = Field(description="The sentences that the page and the command show.")
    file: str
    sheet: str
    unread_sheets: list[str] = Field(description="The workbook's sheets that lack the columns.")
    encoding: str = Field(description="Empty if its start is plain ASCII.")
    header: list[str]
    columns: dict[str, str] = Field(description="Each field that is read, and its header.")
    checked: dict[str, str] = Field(description="Each header that can rule a row out, and what it marks.")
    kept: list[str] = Field([], description="The headers that are kept as attributes of people.")
    ignored: list[str]
    rows: list[list[str]] = Field(description="While it is paused, the first rows as they are written.")
    read_as: list[dict[str, str]] = Field(description="Those rows by field, or with a reason in `left_out`.")

    @staticmethod
    def resolve_summary(layout: Layout) -> str:
        return summary(layout)
