"""Finding the people in a pasted list, which may give ids, handles, addresses, profile links or names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

from muster.errors import MusterError
from muster.text import storable, without_accents
from recruit.models import Person, Pool
from recruit.services import bulk
from recruit.sources.authors import AuthorLists
from recruit.sources.ids import fold_id

LONGEST_LIST = 200_000
LONGEST_LINE = 2000
TITLES = {"dr", "prof", "professor", "mr", "mrs", "ms", "jr", "sr", "phd"}
NAMESAKES_NAMED = 5

_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_CONTACT = re.compile(r"""https?://[^\s<>()"]+|[^\s<>(),;"]*@[^\s<>(),;"]+""")
_BRACKETS = re.compile(r"\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]")
_LINK_START = re.compile(r"^https?://(?:www\.)?")
_WORD = re.compile(r"[^\W_]+")
# These letters have no decomposition, and are often typed without their stroke.
_STROKED = str.maketrans("łøđħı", "lodhi")


class ListEntry(NamedTuple):
    text: str
    people: list[Person]  # Everybody whom it could mean.

    @property
    def candidates(self) -> str:
        named = [f"{each} ({each.author_id} on {each.source})" for each in self.people[:NAMESAKES_NAMED]]
        more = len(self.people) - len(named)
        return ", ".join(named) + (f" and {more:,} more" if more else "")


def read_list(pool: Pool, text: str, field: str = "people") -> list[ListEntry]:
    """Return an entry for each line, or for each person of a line that lists several."""
    lines = [_BULLET.sub("", line.strip()).strip('",;\t ') for line in storable(text).splitlines()]
    if len(text) > LONGEST_LIST or any(len(line) > LONGEST_LINE for line in lines):
        limits = f"{LONGEST_LIST:,} characters, and {LONGEST_LINE:,} on a line"
        raise MusterError(f"A list of people can have at most {limits}.", field=field)
    found = _find(pool, list(dict.fromkeys(filter(None, lines))))
    # A line is read whole first, because a name can hold a comma.
    unsure = (line for line, ids in found.items() if not ids or _CONTACT.search(line))
    parts = {line: each for line in unsure if len(each := _parts_of(line)) > 1}
    found_parts = _find(pool, [*chain(*parts.values()), *(_CONTACT.sub("", line) for line in parts)])
    entries: dict[str, list[int]] = {}
    for line, ids in found.items():
        if line in parts and _lists_several(line, set(ids), parts[line], found_parts):
            entries |= {part: found_parts[part] for part in parts[line]}
        else:
            entries[line] = ids
    people = pool.people.in_bulk({pk for ids in entries.values() for pk in ids})
    return [ListEntry(text, [people[pk] for pk in ids if pk in people]) for text, ids in entries.items()]


def exactly(pool: Pool, text: str, field: str) -> list[int]:
    """Return the ids of the people in a list whose every entry must mean one person."""
    entries = read_list(pool, text, field)
    for entry in entries:
        if not entry.people:
            raise MusterError(f"Nobody in {pool} is called “{entry.text}”.", field=field)
        if len(entry.people) > 1:
            advice = "Give an author id or an address."
            raise MusterError(f"“{entry.text}” could be {entry.candidates}. {advice}", field=field)
    return list(dict.fromkeys(entry.people[0].pk for entry in entries))


def _parts_of(line: str) -> list[str]:
    """Split a line into the people whom it may list. Addresses and handles need no comma between them."""
    parts: list[str] = []
    for part in AuthorLists(True, [line]).split(line):
        parts += contacts if len(contacts := _CONTACT.findall(part)) > 1 else [part]
    return parts


def _lists_several(line: str, ids: set[int], parts: list[str], found: dict[str, list[int]]) -> bool:
    """Whether to read a line by its parts. `ids` are the people whom it fits as a whole."""
    contacts = _CONTACT.findall(line)
    # A link beside one address or handle is usually the same person's page.
    accounts = [each for each in contacts if not _LINK_START.match(each)] or contacts
    if not ids or len(accounts) > 1:
        return any(found[part] for part in parts)
    # The rest of the line may describe the owner of its one address, as in “Lee, Ann <ann@x.org>”.
    rest_is_their_name = not ids.isdisjoint(found[_CONTACT.sub("", line)])
    return not rest_is_their_name and any(found[part] and ids.isdisjoint(found[part]) for part in parts)


def _find(pool: Pool, texts: list[str]) -> dict[str, list[int]]:
    """Return the ids of the people whom each text fits best. An author id as imported fits best of all."""
    by_id = defaultdict(list)
    for some in bulk.slices(texts):
        people = pool.people.filter(author_id__in=some, post_count__gt=0)
        for pk, author_id in people.values_list("pk", "author_id"):
            by_id[author_id].append(pk)
    keys = {text: list(_keys_of_text(text)) for text in texts if text not in by_id}
    holders = _holders(pool, {key for each in keys.values() for key in each}) if keys else {}
    best = {text: next(filter(None, map(holders.get, each)), []) for text, each in keys.items()}
    return {text: sorted(by_id.get(text) or best[text]) for text in texts}


def _keys_of_text(text: str) -> Iterator[str]:
    """Yield the keys under which the text is looked up, the surest first."""
    for reading in (text, *_CONTACT.findall(text), _BRACKETS.sub("", text), *text.split("\t")):
        yield from filter(None, (_exact_key(reading), _name_key(reading)))


def _holders(pool: Pool, keys: Collection[str]) -> dict[str, list[int]]:
    """Return the people who have each key. No index covers names, so everybody's row is read."""
    holders = defaultdict(list)
    rows = pool.people.filter(post_count__gt=0).values_list(
        "pk", "author_id", "name", "handle", "email", "url"
    )
    for pk, author_id, name, *contacts in rows.iterator(bulk.BATCH):
        theirs = {_exact_key(each) for each in (author_id, name, *contacts) if each}
        theirs.update(_name_key(each) for each in (author_id, name) if each and not each.isdecimal())
        for key in theirs:
            if key in keys:
                holders[key].append(pk)
    return holders


def _exact_key(text: str) -> str:
    return _LINK_START.sub("", fold_id(" ".join(text.split()))).rstrip("/")


def _name_key(text: str) -> str:
    """Return a name's words in sorted order, without accents, titles or middle initials."""
    if "@" in text or "/" in text:
        return ""
    plain = text.casefold()
    if not plain.isascii():
        plain = without_accents(plain).translate(_STROKED)
    words = [word for word in _WORD.findall(plain) if word not in TITLES]
    whole = [word for word in words if len(word) > 1 or word.isdigit()]
    # The line break keeps these keys apart from exact ones.
    return "\n" + " ".join(sorted(whole if len(whole) > 1 else words)) if words else ""
