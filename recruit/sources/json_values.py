"""Stream the values of JSON Lines, or of a JSON document of any size."""

import codecs
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import orjson

from muster.errors import MusterError
from muster.files import limits
from muster.files.streams import File, ProgressCallback, as_stream
from muster.files.text import record_too_long, utf8_blocks
from recruit.sources.items import Skip
from recruit.sources.records import Reason

# Keys under which services wrap their lists of posts.
LIST_KEYS = (
    *("orderedItems", "feed", "latest_posts", "statuses", "posts", "tweets", "data", "children"),
    *("items", "results", "records", "rows", "messages", "comments"),
)
# An object up to this size is read whole, so that its posts keep their context.
WHOLE_OBJECT = 4 * limits.MB
ITEMS_A_PART = 100

_ASSIGNMENT = re.compile(r"\s*window\.YTD\.[\w.]+\s*=")
_OPEN_STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+', re.DOTALL)
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)
_UNFINISHED = object()


def is_json_lines(head: str) -> bool:
    """Whether lines are values of their own. A few are tried, as the first may be the bad one."""
    lines = [line for line in head.split("\n", 20)[:20] if line.strip()]
    if len(lines) < 2 or lines[0].strip() == "{" or _ASSIGNMENT.match(head):
        return False
    whole = [not isinstance(_line_value(line.encode()), Skip) and line[0] in "{[" for line in lines]
    return whole[0] or (not lines[0].lstrip().startswith("[") and sum(whole) * 2 >= len(lines))


def line_values(file: File, meter: ProgressCallback | None = None) -> Iterator[tuple[int, Any]]:
    """Each line's number and value, or a Skip for a line that is not JSON."""
    limit = limits.MAX_RECORD_BYTES
    with as_stream(utf8_blocks(file, meter)) as stream:
        for number, line in enumerate(iter(partial(stream.readline, limit), b""), 1):
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                if len(line) == limit:
                    raise record_too_long(file, number) from None
                if line.isspace():
                    continue
                value = _line_value(line)
                if isinstance(value, Skip) and not line.endswith(b"\n") and line[0] in b"{[":
                    value = Skip(Reason.CUT_OFF)
            yield number, value


def document_values(file: File, meter: ProgressCallback | None = None) -> Iterator[tuple[int, Any]]:
    """The numbered items of a top-level array, and other values whole.

    A huge object that wraps a list comes several times, each with its earlier members and a part of the list.
    """
    return enumerate(_Document(file, meter).values(), 1)


def _line_value(line: bytes) -> Any:
    """The standard parser allows what orjson does not, and people's scripts write: NaN, half an emoji."""
    try:
        return _DECODER.decode(line.decode().removeprefix("\ufeff"))
    except RecursionError:
        return Skip(Reason.BAD_ROW, "The line is nested too deeply.")
    except ValueError:
        return Skip(Reason.BAD_ROW, "The line is not valid JSON.")


def _cut_off(file: File, line: int) -> MusterError:
    return MusterError(f"{file.name} is cut off in line {line}. Download or copy it again.")


class _Document:
    """Walks the outer brackets by hand, and leaves each value within them to the json module."""

    def __init__(self, file: File, meter: ProgressCallback | None) -> None:
        self._file = file
        self._blocks = codecs.iterdecode(utf8_blocks(file, meter), "utf-8")
        self._text = next(self._blocks, "")
        self._at = match.end() if (match := _ASSIGNMENT.match(self._text)) else 0
        self._lines_before = 0

    def values(self) -> Iterator[Any]:
        while start := self._peek():
            if start == "[":
                yield from self._array()
            elif start == "{" and (value := self._try_value(WHOLE_OBJECT)) is not _UNFINISHED:
                yield value
            else:
                yield from self._object()
            self._take(";")

    def _array(self) -> Iterator[Any]:
        for _ in self._members("[", "]"):
            yield self._value()

    def _object(self) -> Iterator[Any]:
        rest: dict[str, Any] = {}
        streamed = False
        for _ in self._members("{", "}"):
            key = str(self._value())
            self._expect(":")
            if key in LIST_KEYS and self._peek() == "[":
                streamed = True
                items = self._array()
                while part := list(islice(items, ITEMS_A_PART)):
                    yield {**rest, key: part}
            else:
                rest[key] = self._value()
                if len(rest) > 1000:
                    raise record_too_long(self._file, self._line(self._at))
        if not streamed:
            yield rest

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while not self._take(closing):
            yield
            if self._peek() != closing:
                self._expect(",")

    def _value(self) -> Any:
        value = self._try_value(limits.MAX_RECORD_BYTES)
        if value is _UNFINISHED:
            raise record_too_long(self._file, self._line(self._at))
        return value

    def _try_value(self, limit: int) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise self._invalid(self._at, "it is nested too deeply") from None
            except json.JSONDecodeError as error:
                if not self._may_go_on(error.pos):
                    raise self._invalid(error.pos, error.msg.lower()) from None
                if len(self._text) - self._at > limit:
                    return _UNFINISHED
                if not self._read_more():
                    if self._text.rstrip().endswith(("}", "]")) and error.pos < len(self._text.rstrip()):
                        raise self._invalid(error.pos, f"{error.msg.lower()}, or it is cut off") from None
                    raise _cut_off(self._file, self._line(len(self._text))) from None
            except ValueError:
                raise self._invalid(self._at, "a number is too long") from None
            else:
                if end < len(self._text) - 2 or not self._read_more():  # A number may go on.
                    self._at = end
                    return value

    def _may_go_on(self, position: int) -> bool:
        """Whether a fault here may be only the end of what is held: within a string, "false" or an escape."""
        return position >= len(self._text) - 12 or bool(_OPEN_STRING.fullmatch(self._text, position))

    def _read_more(self) -> bool:
        """Doubles what is held, so that parsing a long value again and again stays linear."""
        parts = [self._text[self._at :]]
        while sum(map(len, parts[1:])) <= len(parts[0]) and (block := next(self._blocks, "")):
            parts.append(block)
        if len(parts) == 1:
            return False
        self._lines_before += self._text.count("\n", 0, self._at)
        self._text, self._at = "".join(parts), 0
        return True

    def _peek(self) -> str:
        while True:
            self._at = space.end() if (space := _SPACE.match(self._text, self._at)) else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _take(self, mark: str) -> bool:
        found = self._peek() == mark
        self._at += found
        return found

    def _expect(self, mark: str) -> None:
        if not self._peek():
            raise _cut_off(self._file, self._line(self._at))
        if not self._take(mark):
            raise self._invalid(self._at, f"expecting {mark!r}")

    def _line(self, position: int) -> int:
        return self._lines_before + self._text.count("\n", 0, position) + 1

    def _invalid(self, position: int, fault: str) -> MusterError:
        return MusterError(f"{self._file.name}, line {self._line(position)} is not valid JSON: {fault}.")
