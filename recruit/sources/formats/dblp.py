"""DBLP's bibliography. A paper's title is a post by each of its authors."""

from collections.abc import Iterator

from muster.files.streams import File
from recruit.sources.context import ReadContext
from recruit.sources.items import Converted, Skip, convert_items, dated_post
from recruit.sources.records import Reason, Record
from recruit.sources.xml_records import Element, xml_records

SOURCE = "dblp"
NOT_PAPERS = ("www", "person", "proceedings")


def read(file: File, context: ReadContext) -> Iterator[Record]:
    return convert_items(file.name, xml_records(file, context.progress_for(file)), _convert)


def _convert(paper: Element) -> Iterator[Converted]:
    if paper.tag in NOT_PAPERS:
        yield Skip(Reason.NOT_A_POST)
    elif paper.attributes.get("publtype") == "withdrawn":
        yield Skip(Reason.DELETED)
    else:
        title, year = " ".join(paper.texts("title")), next(iter(paper.texts("year")), None)
        # DBLP tells namesakes apart by a number after the name, so the name is an id.
        for author in paper.texts("author") or [""]:
            yield dated_post(SOURCE, author, f"{paper.attributes['key']}#{author}", title, year)
