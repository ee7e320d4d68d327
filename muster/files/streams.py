"""Open a file as a stream of bytes, however it is packed. Nothing is ever unpacked to disk."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from muster.errors import MusterError
from muster.files import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 1 << 18
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    # Reddit's dumps are written with a 2 GB window.
    b"\x28\xb5\x2f\xfd": partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}),
}
UNREADABLE = {
    b"7z\xbc\xaf": "a 7z archive. Unpack it, and use the files inside",
    b"Rar!\x1a": "a RAR archive. Unpack it, and use the files inside",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"%PDF-": "a PDF document. Export the data as CSV",
}
CORRUPTION_ERRORS = (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)

ProgressCallback = Callable[[float], None]


class BlockStream(io.RawIOBase):
    """A readable stream over an iterator of blocks, none of them empty."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


def as_stream(blocks: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(BlockStream(filter(None, blocks)), BLOCK)


@dataclass(frozen=True)
class File:
    """A file on disk or in a zip archive. It can be read any number of times."""

    name: str
    size: int  # As stored, before any unpacking.
    open_stored: Callable[[], IO[bytes]]
    archive: str = ""
    is_workbook: bool = False
    encoding: str = ""  # As the user gave it. Otherwise it is detected.
    # If set, a compressed stream that ends too early gives its whole lines and calls this, and is no error.
    on_cut_off: Callable[[], None] | None = None

    @property
    def basename(self) -> str:
        """The name in lower case, without folders or a compression suffix."""
        name = PurePosixPath(self.name.lower())
        return name.stem if name.suffix in {".gz", ".bz2", ".zst", ".xz"} else name.name

    def blocks(self, on_progress: ProgressCallback | None = None) -> Iterator[bytes]:
        """Yield the unpacked bytes, and call `on_progress` with the fraction read so far."""
        with _explaining_errors(self.name), self.open_stored() as stored:
            # A trial run refuses a decompression bomb early, since unpacking is far quicker than parsing.
            if (trial := self._unpacked(stored)) is not stored:
                for _ in self._checked_blocks(trial, stored):
                    if stored.tell() >= BLOCK:
                        break
            for block in self._checked_blocks(self._unpacked(stored), stored):
                if on_progress:
                    on_progress(min(1, stored.tell() / max(1, self.size)))
                yield block

    def _checked_blocks(self, stream: IO[bytes], stored: IO[bytes]) -> Iterator[bytes]:
        unpacked = 0
        for block in self._read(stream):
            unpacked += len(block)
            check_size(self.name, stored.tell(), unpacked)
            yield block

    def _read(self, stream: Any) -> Iterator[bytes]:
        """Yield blocks of BLOCK bytes. `read` would lose the last one if the stream ended too early."""
        block = b""
        try:
            while part := stream.read1(BLOCK - len(block)):
                block += part
                if len(block) == BLOCK:
                    yield block
                    block = b""
        except EOFError:
            if self.on_cut_off is None:
                raise
            self.on_cut_off()
            block = block[: block.rfind(b"\n") + 1]
        if block:
            yield block

    def _unpacked(self, stored: IO[bytes]) -> IO[bytes]:
        stored.seek(0)
        start = stored.read(8)
        stored.seek(0)
        for magic, kind in UNREADABLE.items():
            if start.startswith(magic):
                raise MusterError(f"{self.name} is {kind}.")
        opener = next((opener for magic, opener in DECOMPRESSORS.items() if start.startswith(magic)), None)
        return opener(stored) if opener else stored


@contextmanager
def open_files(path: Path | str) -> Iterator[list[File]]:
    """Yield the files of a zip archive, sorted by name, or else the one file at the path."""
    path = Path(path)
    with ExitStack() as stack:
        with _explaining_errors(path.name):
            with path.open("rb") as stored:
                is_zip = stored.read(4) in ZIP_MAGIC
            archive = stack.enter_context(zipfile.ZipFile(path)) if is_zip else None
            files = _contents(path, archive)
        yield files


@contextmanager
def open_file(path: Path | str) -> Iterator[File]:
    """Yield the file at the path, or the only file of the zip archive there."""
    with open_files(path) as files:
        if len(files) != 1:
            raise MusterError(f"{Path(path).name} holds {len(files)} files, where one is needed.")
        yield files[0]


def _contents(path: Path, archive: zipfile.ZipFile | None) -> list[File]:
    size = path.stat().st_size
    if archive is None:
        return [File(path.name, size, lambda: path.open("rb"))]
    members = archive.infolist()
    unpacked = sum(member.file_size for member in members)  # zipfile never reads past a stated size.
    check_size(path.name, size, unpacked)
    if len(members) > limits.MAX_ARCHIVE_FILES:
        raise MusterError(f"{path.name} holds more than {limits.MAX_ARCHIVE_FILES:,} files. Split it.")
    if any(member.flag_bits & 1 for member in members):
        raise MusterError(f"{path.name} is protected by a password. Unpack it, and use the files inside.")
    if any(member.filename == "xl/workbook.xml" for member in members):
        return [File(path.name, size, lambda: path.open("rb"), is_workbook=True)]
    return [
        File(
            member.filename.replace("\\", "/"),
            member.file_size,
            partial(archive.open, member),
            archive=str(path),
            is_workbook=member.filename.lower().endswith(".xlsx"),
        )
        for member in sorted(members, key=lambda member: member.filename)
        if not member.is_dir() and not _is_hidden(member.filename)
    ]


def _is_hidden(name: str) -> bool:
    parts = (part for part in PurePosixPath(name).parts if part != "..")
    return any(part.startswith((".", "__MACOSX", "Thumbs.db")) for part in parts)


def check_size(name: str, stored: int, unpacked: int) -> None:
    if unpacked > limits.MAX_UNPACKED_BYTES:
        limit = limits.MAX_UNPACKED_BYTES // limits.MB
        raise MusterError(f"{name} unpacks to more than the limit of {limit:,} MB. Split it.")
    if unpacked > limits.EXPANSION_ALLOWANCE + limits.MAX_EXPANSION * stored:
        raise MusterError(
            f"{name} unpacks to more than {limits.MAX_EXPANSION} times its size, which is the limit. "
            "If it is sound, unpack it and use the result."
        )


@contextmanager
def _explaining_errors(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise MusterError(f"There is no file {name}.") from None
    except (IsADirectoryError, PermissionError) as error:
        raise MusterError(f"{name} cannot be read: {str(error.strerror).lower()}.") from None
    except EOFError:
        raise MusterError(f"{name} is cut off: it ends too early. Download or copy it again.") from None
    except NotImplementedError:
        raise MusterError(f"{name} is zipped by an unusual method. Unpack it first.") from None
    except CORRUPTION_ERRORS as error:
        raise MusterError(f"{name} is cut off or damaged ({error}). Download or copy it again.") from None
