"""Stream the values of JSON Lines, or of a JSON document of any size.

ijson is not used, because it refuses a whole document for what scripts often write: NaN, a raw line break in
a string, or a trailing comma. Its C parser also fails on half an emoji and gives no line numbers, and its
Python parser is ten times slower than this module.
"""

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


def line_values(file: File, progress: ProgressCallback | None = None) -> Iterator[tuple[int, Any]]:
    """Each line's number and value, or a Skip for a line that is not JSON."""
    limit = limits.MAX_RECORD_BYTES
    with as_stream(utf8_blocks(file, progress)) as stream:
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


def document_values(file: File, progress: ProgressCallback | None = None) -> Iterator[tuple[int, Any]]:
    """The numbered items of a top-level array, and other values whole.

    A huge object that wraps a list comes several times, each with its earlier members and a part of the list.
    """
    return enumerate(_Document(file, progress).values(), 1)


def _line_value(line: bytes) -> Any:
    """Parse a line with the json module, which unlike orjson accepts NaN and half an emoji."""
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

    def __init__(self, file: File, progress: ProgressCallback | None) -> None:
        self._file = file
        self._blocks = codecs.iterdecode(utf8_blocks(file, progress), "utf-8")
        self._text = next(self._blocks, "")
        self._position = match.end() if (match := _ASSIGNMENT.match(self._text)) else 0
        self._lines_before = 0

    def values(self) -> Iterator[Any]:
        while start := self._peek():
            if start == "[":
                yield from self._array()
            elif start == "{" and (value := self._value_within(WHOLE_OBJECT)) is not _UNFINISHED:
                yield value
            else:
                yield from self._object()
            self._skip_if(";")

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
                    raise record_too_long(self._file, self._line(self._position))
        if not streamed:
            yield rest

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        """Consume an array's or object's punctuation, yielding wherever the caller is to read a member."""
        self._expect(opening)
        while not self._skip_if(closing):
            yield
            if self._peek() != closing:
                self._expect(",")

    def _value(self) -> Any:
        value = self._value_within(limits.MAX_RECORD_BYTES)
        if value is _UNFINISHED:
            raise record_too_long(self._file, self._line(self._position))
        return value

    def _value_within(self, limit: int) -> Any:
        """Parse the next value, or return _UNFINISHED if it is longer than `limit` characters."""
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except RecursionError:
                raise self._invalid(self._position, "it is nested too deeply") from None
            except json.JSONDecodeError as error:
                if not self._may_be_truncated(error.pos):
                    raise self._invalid(error.pos, error.msg.lower()) from None
                if len(self._text) - self._position > limit:
                    return _UNFINISHED
                if not self._read_more():
                    if self._text.rstrip().endswith(("}", "]")) and error.pos < len(self._text.rstrip()):
                        raise self._invalid(error.pos, f"{error.msg.lower()}, or it is cut off") from None
                    raise _cut_off(self._file, self._line(len(self._text))) from None
            except ValueError:
                raise self._invalid(self._position, "a number is too long") from None
            else:
                # A number at the end of the buffer may continue in the next block.
                if end < len(self._text) - 2 or not self._read_more():
                    self._position = end
                    return value

    def _may_be_truncated(self, position: int) -> bool:
        """Whether an error here may only mean that the buffer ends within a string, keyword or escape."""
        return position >= len(self._text) - 12 or bool(_OPEN_STRING.fullmatch(self._text, position))

    def _read_more(self) -> bool:
        """Double the unread buffer, so that reparsing stays linear. Return False at the end of the file."""
        parts = [self._text[self._position :]]
        while sum(map(len, parts[1:])) <= len(parts[0]) and (block := next(self._blocks, "")):
            parts.append(block)
        if len(parts) == 1:
            return False
        self._lines_before += self._text.count("\n", 0, self._position)
        self._text, self._position = "".join(parts), 0
        return True

    def _peek(self) -> str:
        while True:
            if space := _SPACE.match(self._text, self._position):
                self._position = space.end()
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def _skip_if(self, mark: str) -> bool:
        found = self._peek() == mark
        self._position += found
        return found

    def _expect(self, mark: str) -> None:
        if not self._peek():
            raise _cut_off(self._file, self._line(self._position))
        if not self._skip_if(mark):
            raise self._invalid(self._position, f"expecting {mark!r}")

    def _line(self, position: int) -> int:
        return self._lines_before + self._text.count("\n", 0, position) + 1

    def _invalid(self, position: int, fault: str) -> MusterError:
        return MusterError(f"{self._file.name}, line {self._line(position)} is not valid JSON: {fault}.")
