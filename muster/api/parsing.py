"""Parsing requests, refusing what the databases cannot store, and paging the lists in responses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict
from ninja import Field, Schema
from ninja.errors import ValidationError
from ninja.pagination import LimitOffsetPagination
from ninja.parser import Parser

NO_NUL = "Text cannot hold the NUL character."
ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


class StrictParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        if ESCAPED_NUL.search(request.body):
            raise ValueError(NO_NUL)
        # Unlike the standard parser, it refuses NaN and halves of surrogate pairs.
        return orjson.loads(request.body)

    def parse_querydict(
        self, data: MultiValueDict[str, Any], list_fields: list[str], request: HttpRequest
    ) -> dict[str, Any]:
        for name, values in data.lists():
            if any(isinstance(value, str) and "\0" in value for value in values):
                raise ValidationError([{"loc": ["query", name], "msg": NO_NUL}])
        return super().parse_querydict(data, list_fields, request)


@dataclass(frozen=True)
class Detailed:
    """A list whose rows need more than a query. Only the page that is asked for goes through `detail`."""

    rows: QuerySet[Any]
    detail: Callable[[list[Any]], Sequence[object]]

    def __getitem__(self, page: slice) -> Sequence[object]:
        return self.detail(list(self.rows[page]))

    def __len__(self) -> int:
        return self.rows.count()


class Paging(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=1000)
        offset: int = Field(0, ge=0, le=2**31)
