"""A Stack Exchange site's Posts.xml, with its Users.xml for names."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from muster.files.streams import File
from recruit.sources.context import Export, ReadContext, folder_of, opening_text
from recruit.sources.items import Converted, Skip, convert_items, dated_post, opts_out
from recruit.sources.markup import html_to_text
from recruit.sources.records import AuthorDetails, PostRecord, Reason, Record
from recruit.sources.xml_records import Element, xml_records

QUESTION, ANSWER = "1", "2"


def find(files: Sequence[File], context: ReadContext) -> Iterator[Export]:
    users = {folder_of(file): file for file in files if _is_dump_of(file, "users")}
    for file in files:
        if _is_dump_of(file, "posts"):
            names = users.get(folder_of(file))
            yield Export([file, names] if names else [file], read(file, names, context))


def read(posts: File, users: File | None, context: ReadContext) -> Iterator[Record]:
    rows = xml_records(posts, context.progress_for(posts))
    if (first := next(rows, None)) is None:
        return
    source = f"stackexchange:{context.options.site or _site_id(first[1])}"
    authors = set()
    for record in convert_items(posts.name, chain([first], rows), lambda row: [_post(source, row)]):
        if users and isinstance(record, PostRecord):
            authors.add(record.author)
        yield record
    if users:
        rows = xml_records(users, context.progress_for(users))
        known = ((line, row) for line, row in rows if row.attributes.get("Id") in authors)
        yield from convert_items(users.name, known, lambda row: [_profile(source, row)])


def _is_dump_of(file: File, root: str) -> bool:
    has_name = re.search(rf"{root}.*\.xml$", file.basename)
    return bool(has_name and re.search(rf"<{root}[\s>]", opening_text(file)[:2000]))


def _site_id(first_post: Element) -> str:
    """Identify the site by the time of its first post, since a dump does not name it."""
    return hashlib.sha256(first_post.attributes.get("CreationDate", "").encode()).hexdigest()[:8]


def _post(source: str, row: Element) -> Converted:
    post = row.attributes
    author = post.get("OwnerUserId", "")
    if post["PostTypeId"] not in (QUESTION, ANSWER):
        return Skip(Reason.NOT_A_POST)
    if not author or "DeletionDate" in post:
        return Skip(Reason.DELETED)
    if author.startswith("-"):
        return Skip(Reason.BOT)
    text = f"{post.get('Title', '')}\n{html_to_text(post.get('Body', ''))}"
    return dated_post(source, author, post["Id"], text, post.get("CreationDate"))


def _profile(source: str, row: Element) -> AuthorDetails:
    user = row.attributes
    link = f"https://stackexchange.com/users/{user['AccountId']}" if "AccountId" in user else ""
    opted_out = opts_out(user.get("AboutMe"))
    return AuthorDetails(source, user["Id"], user.get("DisplayName", ""), link=link, opted_out=opted_out)
