"""What the readers of one import share."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from muster.errors import MusterError
from muster.files.streams import BLOCK, File, ProgressCallback, as_stream
from muster.files.text import utf8_blocks
from recruit.sources.records import ReadOptions, Record


class PrivateFileError(MusterError):
    def __init__(self, file_name: str, kind: str) -> None:
        super().__init__(f"{file_name} is {kind}. Private messages are never imported.")


class UnknownAudienceError(MusterError):
    """The file holds a conversation, and does not say who could read it."""


class ReadContext:
    def __init__(
        self,
        options: ReadOptions,
        progress: Callable[[float], None] = lambda fraction: None,
        notify: Callable[[str], None] = lambda message: None,
        *,
        is_preview: bool = False,
    ) -> None:
        self.options = options
        self.is_preview = is_preview
        self.author_columns: dict[tuple[str, ...], str] = {}  # By header, so that like tables agree.
        self._progress = progress
        self._notify = notify
        self._notes: set[str] = set()
        self._total = 1
        self._finished = 0

    def require_public(self, file: File) -> None:
        if not self.options.public:
            raise UnknownAudienceError(
                f"{file.name} holds a conversation, and does not show whether it was public. "
                "Private messages are never imported."
            )

    def set_total_size(self, files: Sequence[File]) -> None:
        self._total = max(1, sum(file.size for file in files))

    def progress_for(self, file: File) -> ProgressCallback:
        """Return the progress callback for the next file to be read. Call this once for each file."""
        before = self._finished
        self._finished += file.size
        return lambda fraction: self._progress(min(1, (before + fraction * file.size) / self._total))

    def note(self, message: str) -> None:
        if message not in self._notes:
            self._notes.add(message)
            self._notify(message)


class Export(NamedTuple):
    """Files that are read together. `records` is lazy."""

    files: Sequence[File]
    records: Iterator[Record]


def opening_text(file: File) -> str:
    """The start of a file, by which its format is recognised."""
    if file.is_workbook:
        return ""
    with as_stream(utf8_blocks(file)) as stream:
        return stream.read(BLOCK).decode(errors="ignore")


def folder_of(file: File) -> str:
    return file.name.rpartition("/")[0]
