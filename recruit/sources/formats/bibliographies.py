"""BibTeX and RIS. A paper's title and abstract are a post by each of its authors."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from muster.errors import MusterError
from muster.files import limits
from muster.files.streams import File
from muster.files.text import text_lines
from recruit.sources.authors import is_nobody
from recruit.sources.context import ReadContext
from recruit.sources.items import Converted, Skip, convert_items, dated_post
from recruit.sources.markup import any_to_text
from recruit.sources.records import Reason, Record

SOURCE = "bibliography"

_BIBTEX = re.compile(r"^[ \t]*@[a-z]+[ \t]*[{(][^\n,]{0,300},\s*[\w-]+\s*=", re.IGNORECASE | re.MULTILINE)
_RIS = re.compile(r"^TY  - \w+[ \t]*\r?\n[A-Z][A-Z\d]  -", re.MULTILINE)
_YEAR = re.compile(r"\d{4}")

# bibtexparser would log the text of each entry that it cannot parse. The import reports those itself.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)


class Paper(NamedTuple):
    authors: list[str]
    title: str
    abstract: str
    date: str


def recognises(start: str) -> bool:
    """Whether the text starts a bibliography. An entry inside a table's quoted cell does not count."""
    entry = _BIBTEX.search(start) or _RIS.search(start)
    return entry is not None and start.count('"', 0, entry.start()) % 2 == 0


def read(file: File, context: ReadContext, start: str) -> Iterator[Record]:
    text = start if context.is_preview else _whole_text(file, context)
    papers = _ris_papers(text) if _RIS.search(start) else _bibtex_papers(text)
    source = context.options.site or SOURCE
    return convert_items(file.name, papers, lambda paper: _posts(source, paper))


def _whole_text(file: File, context: ReadContext) -> str:
    lines, size = [], 0
    for line in text_lines(file, context.progress_for(file)):
        lines.append(line.rstrip("\r\n"))
        if (size := size + len(line)) > limits.MAX_BIBLIOGRAPHY_BYTES:
            limit = limits.MAX_BIBLIOGRAPHY_BYTES // limits.MB
            raise MusterError(f"{file.name} is over the limit of {limit} MB for a bibliography. Split it.")
    return "\n".join(lines)


def _bibtex_papers(text: str) -> Iterator[tuple[int, Paper | Skip]]:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.middlewares.names import split_multiple_persons_names
    from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry, ParsingFailedBlock

    for block in parse_string(text).blocks:
        line = (block.start_line or 0) + 1
        is_repeated = isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock)
        entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) and is_repeated else block
        if isinstance(entry, ParsingFailedBlock):
            yield line, Skip(Reason.BAD_ROW, "The entry is not valid BibTeX.")
        elif isinstance(entry, Entry):
            # The library leaves the braces or quotation marks on the fields of a repeated entry.
            ends = slice(1, -1) if is_repeated else slice(None)
            fields = {
                field.key.lower(): value[ends] if value[:1] in '{"' else value
                for field in entry.fields
                if (value := str(field.value))
            }
            authors = list(map(_from_latex, split_multiple_persons_names(fields.get("author", ""))))
            title, abstract = (_from_latex(fields.get(name, "")) for name in ("title", "abstract"))
            yield line, Paper(authors, title, abstract, fields.get("year") or fields.get("date", ""))


def _from_latex(text: str) -> str:
    if "\\" in text or "{" in text:
        from pylatexenc.latex2text import LatexNodes2Text

        # In an abstract, a bare % or & is meant as written, not as a comment or a table's cell.
        text = LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", text))
    return " ".join(text.split())


def _ris_papers(text: str) -> Iterator[tuple[int, Paper | Skip]]:
    import rispy

    # The library would drop an unfinished last record in silence, so each is given to it alone.
    line = 1
    for record in re.split(r"^(?=TY  -)", text, flags=re.MULTILINE):
        if record.startswith("TY  -"):
            entries = rispy.loads(record, skip_unknown_tags=True)
            yield line, _ris_paper(entries[0]) if entries else Skip(Reason.CUT_OFF)
        line += record.count("\n")


def _ris_paper(entry: dict[str, Any]) -> Paper:
    def first(*names: str) -> Any:
        return next((entry[name] for name in names if entry.get(name)), "")

    return Paper(
        list(first("authors", "first_authors")),
        first("title", "primary_title"),
        first("abstract", "notes_abstract"),
        first("year", "publication_year", "date"),
    )


def _posts(source: str, paper: Paper) -> Iterator[Converted]:
    text = any_to_text(f"{paper.title}\n{paper.abstract}")
    year = _YEAR.search(paper.date)
    for author in [_first_name_first(name) for name in paper.authors if not is_nobody(name)] or [""]:
        yield dated_post(source, author, None, text, year and year[0])


def _first_name_first(name: str) -> str:
    """Makes one person of “Fen, Mira” and “Mira Fen”."""
    surname, *rest = (part.strip() for part in name.split(","))
    return " ".join(filter(None, (*rest[-1:], surname, *rest[:-1])))
