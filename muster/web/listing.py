"""Searching, sorting and paging, the same for every list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest

PAGE_SIZE = 50
MOST_IDS = 5000


@dataclass(frozen=True)
class Listing:
    page: Page[Any]
    search: str
    sort: str


class LongListPaginator(Paginator):  # type: ignore[type-arg]
    """A database passes over all the rows that it skips, so later pages are counted back from the end."""

    def page(self, number: int | str) -> Page[Any]:
        page = super().page(number)
        rows: Any = self.object_list
        start, end = max(page.start_index() - 1, 0), page.end_index()
        if page.number > (self.num_pages + 1) // 2:
            page.object_list = _sliced(rows.reverse(), self.count - end, self.count - start)[::-1]
        else:
            page.object_list = _sliced(rows, start, end)
        return page


def _sliced(rows: QuerySet[Any], start: int, end: int) -> list[Any]:
    """Return these rows. Far down a plain list their ids are found first, which an index can do alone."""
    if start < MOST_IDS or rows.query.annotations:
        return list(rows[start:end])
    ids = list(rows.values_list("pk", flat=True)[start:end])
    # If asked for an order, SQLite would walk the whole index again.
    found = rows.order_by().in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def searched(rows: QuerySet[Any], fields: Sequence[str], text: str) -> QuerySet[Any]:
    """Return the rows that hold the text in any of the fields."""
    # PostgreSQL refuses NUL in a query, and no stored text holds one.
    if not (text := text.replace("\0", "").strip()) or not fields:
        return rows
    # SQLite ignores the case of ASCII letters only.
    spellings = (
        {text} if text.isascii() else {text, text.lower(), text.upper(), text.title(), text.capitalize()}
    )
    tests = [(f"{field}__icontains", spelling) for field in fields for spelling in spellings]
    return by_id_if_few(rows, rows.filter(Q(*tests, _connector=Q.OR)))


def by_id_if_few(rows: QuerySet[Any], matches: QuerySet[Any]) -> QuerySet[Any]:
    """Return the matches, selected by id if they are few, so that counting and paging need no second scan."""
    ids = list(matches.order_by().values_list("pk", flat=True)[: MOST_IDS + 1])
    return matches if len(ids) > MOST_IDS else rows.filter(pk__in=ids)


def listing(
    request: HttpRequest,
    rows: QuerySet[Any],
    *,
    search: Sequence[str],
    sorts: Mapping[str, str],
    default: str,
) -> Listing:
    """Apply ?q=, ?sort= and ?page=. `sorts` maps names in addresses to fields; a leading minus reverses."""
    text = request.GET.get("q", "")
    sort = request.GET.get("sort", "")
    if sort.removeprefix("-") not in sorts:
        sort = default
    direction = "-" if sort.startswith("-") else ""
    rows = searched(rows, search, text).order_by(direction + sorts[sort.removeprefix("-")], direction + "pk")
    return Listing(LongListPaginator(rows, PAGE_SIZE).get_page(request.GET.get("page")), text, sort)
