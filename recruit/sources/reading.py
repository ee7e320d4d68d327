"""Recognise the files of one import, and read them in turn."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path

from muster.errors import MusterError
from muster.files.layouts import ColumnsNotFoundError, Layout, check_kept
from muster.files.streams import File, open_files
from muster.files.text import check_encoding
from recruit.sources.columns import COLUMNS
from recruit.sources.context import Export, PrivateFileError, ReadContext, opening_text
from recruit.sources.flag_columns import FLAGS, OPTIONAL_FLAGS, names_private_messages
from recruit.sources.formats import (
    bibliographies,
    dblp,
    json_posts,
    mastodon_archive,
    plain,
    sentiment140,
    slack,
    stackexchange,
    x_archive,
)
from recruit.sources.json_values import is_json_lines
from recruit.sources.records import PostRecord, ReadOptions, Reason, Record, Skipped, TableStart

FIELDS = (*COLUMNS, *FLAGS)
# Each takes the files that came together, and returns the exports that it recognises among them.
ARCHIVES = (x_archive.find, slack.find, mastodon_archive.find, stackexchange.find)
FAULT_REASONS = (
    Reason.BAD_ROW,
    Reason.CUT_OFF,
    Reason.ROUNDED_ID,
    Reason.NO_AUTHOR,
    Reason.NO_TEXT,
    Reason.TOO_LONG,
)
DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".xml", ".bib", ".ris")
MOST_FILES_PREVIEWED = 50

_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[\[\]{"]|$))')
_XML_ROOT = re.compile(r"<([A-Za-z][\w:.-]*)")


def read_sources(
    paths: Iterable[Path | str],
    options: ReadOptions | None = None,
    progress: Callable[[float], None] = lambda fraction: None,
    notify: Callable[[str], None] = lambda message: None,
) -> Iterator[Record]:
    """Stream the records in these files, zip archives and folders.

    `progress` is given the fraction of bytes read, a few times for each megabyte. `notify` is given notes
    on a file as a whole, which the user should see though nothing was skipped.
    """
    context = ReadContext(options or ReadOptions(), progress, notify)
    with ExitStack() as stack:
        exports = _open_exports(paths, context, stack)
        context.set_total_size([file for export in exports for file in export.files])
        for export in exports:
            try:
                yield from _require_usable_post(export)
            except PrivateFileError as error:
                if len(exports) == 1:
                    raise
                context.note(str(error))
    progress(1)


def preview_tables(paths: Iterable[Path | str], options: ReadOptions) -> list[Layout]:
    """How the first tables among these files would be read, going by their first rows alone."""
    context, layouts = ReadContext(options, is_preview=True), []
    with ExitStack() as stack:
        exports = _open_exports(paths, context, stack)
        for export in exports[:MOST_FILES_PREVIEWED]:
            try:
                starts = takewhile(lambda record: isinstance(record, TableStart), export.records)
                layouts += [start.layout for start in starts if isinstance(start, TableStart)]
            except ColumnsNotFoundError as error:
                layouts.append(error.layout)
            except PrivateFileError:
                if len(exports) == 1:
                    raise
    if len(exports) <= MOST_FILES_PREVIEWED:
        check_kept(options.all_kept, layouts)
    return layouts


def check_options(options: ReadOptions) -> None:
    for choices in (options, *map(options.choices_for, options.files)):
        check_encoding(choices.encoding)
        for field, heading in choices.columns.items():
            if field not in FIELDS:
                raise MusterError(f"There is no field “{field}”. Choose from {', '.join(FIELDS)}.")
            if not heading and field in FLAGS and field not in OPTIONAL_FLAGS:
                raise MusterError(f"Rows that are marked “{FLAGS[field]}” are never imported.")


def _open_exports(paths: Iterable[Path | str], context: ReadContext, stack: ExitStack) -> list[Export]:
    def as_chosen(file: File) -> File:
        note = f"{file.name} is cut off. Its whole lines were imported."
        encoding = context.options.choices_for(file.name).encoding
        return replace(file, encoding=encoding, on_cut_off=partial(context.note, note))

    check_options(context.options)
    groups = (list(map(as_chosen, files)) for files in _file_groups(paths, stack))
    return [export for files in groups for export in _exports(files, context)]


def _file_groups(paths: Iterable[Path | str], stack: ExitStack) -> Iterable[list[File]]:
    """Open the files, and group those that share an archive or a folder."""
    groups: dict[object, list[File]] = defaultdict(list)
    for path in dict.fromkeys(map(Path, paths)):
        members = _visible_files(path) if path.is_dir() else [path]
        files = [(member, file) for member in members for file in stack.enter_context(open_files(member))]
        if not files:
            raise MusterError(f"{path.name} is empty.")
        for member, file in files:
            if member != path and not file.archive:
                file = replace(file, name=member.relative_to(path).as_posix(), archive=str(path))
            groups[file.archive or path.absolute().parent].append(file)
    return groups.values()


def _visible_files(folder: Path) -> list[Path]:
    """List a folder's files, apart from hidden ones such as a repository's or a notebook's copies."""
    relative = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(folder / path for path in relative if not any(part[0] == "." for part in path.parts))


def _exports(files: list[File], context: ReadContext) -> list[Export]:
    """Divide files that came together into the platforms' archives among them, and single files."""
    archive = Path(files[0].archive).name
    exports = [export for find in ARCHIVES for export in find(files, context)]
    if exports and archive:
        return exports  # The rest of a platform's archive is media, likes and private messages.
    claimed = {file for export in exports for file in export.files}
    rest = [file for file in files if file not in claimed]
    wanted = [file for file in rest if not _is_auxiliary(file, bool(archive) and len(files) > 1)]
    if not exports and not wanted:
        raise MusterError(f"{archive or files[0].name} holds no public posts in a format that Muster reads.")
    if ignored := [file.name for file in rest if file not in wanted]:
        context.note(f"Not read, as no posts are expected there: {', '.join(ignored[:10])}.")
    return exports + [Export([file], _read_file(file, context)) for file in wanted]


def _is_auxiliary(file: File, packed_with_others: bool) -> bool:
    if file.basename.endswith((".dtd", ".js")):
        return file.basename.endswith(".dtd") or opening_text(file).lstrip().startswith("window.")
    if not packed_with_others or file.basename.endswith(DATA_SUFFIXES):
        return False
    return file.basename.startswith(("readme", "licen")) or Path(file.basename).suffix not in ("", ".txt")


def _read_file(file: File, context: ReadContext) -> Iterator[Record]:
    """Recognise one file's format by its start, and read it."""
    start = opening_text(file)
    if x_archive.part_name(start):
        raise MusterError(f"{file.name} is part of an X archive. Give it back its name, or use the zip.")
    if names_private_messages(file.basename.partition(".")[0]):
        raise PrivateFileError(file.name, "a private conversation")
    if _JSON.match(start) or is_json_lines(start):
        try:
            yield from json_posts.read(file, context, is_json_lines(start))
        except RecursionError:
            raise MusterError(f"{file.name} is nested too deeply.") from None
    elif start.lstrip().startswith("<") and (root := _XML_ROOT.search(start)):
        if root[1] == "dblp":
            yield from dblp.read(file, context)
        elif root[1] == "posts":
            yield from stackexchange.read(file, None, context)
        else:
            kind = "a web page" if root[1].lower() == "html" else f"XML of another kind (<{root[1]}>)"
            raise MusterError(f"{file.name} is {kind}. Muster reads Stack Exchange's Posts.xml and DBLP.")
    elif bibliographies.recognises(start):
        yield from bibliographies.read(file, context, start)
    elif separator := sentiment140.separator(start):
        yield from sentiment140.read(file, context, separator)
    else:
        yield from plain.read_table(file, context)


def _require_usable_post(export: Export) -> Iterator[Record]:
    """Yield an export's records, and raise if every item was faulty, since the file is then at fault."""
    first: Skipped | None = None
    for record in export.records:
        yield record
        if isinstance(record, Skipped) and record.reason in FAULT_REASONS:
            first = first or record
        elif isinstance(record, PostRecord | Skipped):
            yield from export.records
            return
    if first:
        fault = first.detail or f"It {'is' if first.reason == Reason.CUT_OFF else 'has'} {first.reason}."
        raise MusterError(f"{first.file} has no usable post. Line {first.line}: {fault}")
    raise MusterError(f"{export.files[0].name} holds no posts.")
