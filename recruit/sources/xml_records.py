"""Stream the children of an XML file's root. No DTD or entity is ever fetched or expanded."""

import html
from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers import expat

from muster.errors import MusterError
from muster.files import limits
from muster.files.streams import File, ProgressCallback
from muster.files.text import record_too_long, utf8_blocks

MAX_DEPTH = 100


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    children: list[tuple[str, list[str]]]

    def texts(self, tag: str) -> list[str]:
        return [" ".join("".join(parts).split()) for name, parts in self.children if name == tag]


def xml_records(file: File, progress: ProgressCallback | None = None) -> Iterator[tuple[int, Element]]:
    collector, pending = _Collector(file), 0
    for block in utf8_blocks(file, progress):
        records = collector.feed(block)
        pending = 0 if records else pending + len(block)
        if pending > limits.MAX_RECORD_BYTES:
            raise record_too_long(file, collector.parser.CurrentLineNumber)
        yield from records
    yield from collector.feed(b"")


class _Collector:
    def __init__(self, file: File) -> None:
        self._file = file
        self._depth = 0
        self._finished: list[tuple[int, Element]] = []
        self._current = 0, Element("", {}, [])
        self.parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._refuse_entity
        # DBLP's DTD defines nothing but HTML's accented letters.
        parser.SkippedEntityHandler = lambda name, _: self._text(html.unescape(f"&{name};"))

    def feed(self, block: bytes) -> list[tuple[int, Element]]:
        """The records that this block completes. An empty block ends the file."""
        try:
            self.parser.Parse(block, not block)
        except expat.ExpatError as error:
            fault = f"is not valid XML ({expat.ErrorString(error.code)})" if block else "is cut off"
            raise MusterError(f"{self._file.name} {fault} in line {error.lineno}.") from None
        finished, self._finished = self._finished, []
        return finished

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth == 2:
            self._current = self.parser.CurrentLineNumber, Element(tag, attributes, [])
        elif self._depth == 3:
            self._current[1].children.append((tag, []))
        elif self._depth > MAX_DEPTH:
            raise MusterError(f"{self._file.name} is nested more than {MAX_DEPTH} levels deep.")

    def _end(self, tag: str) -> None:
        if self._depth == 2:
            self._finished.append(self._current)
        self._depth -= 1

    def _text(self, text: str) -> None:
        if self._depth >= 3:
            self._current[1].children[-1][1].append(text)

    def _refuse_entity(self, name: str, *definition: object) -> None:
        raise MusterError(f"{self._file.name} declares the XML entity “{name}”, which no real export does.")
