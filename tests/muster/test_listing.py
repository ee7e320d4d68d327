import pytest

from muster.web import listing
from muster.workspaces.models import Workspace


@pytest.fixture
def rows(db):
    names = ["Émile Zola", "émile", "Иван Петров", "50%", *(f"Twin {number % 3}" for number in range(7))]
    made = Workspace.objects.bulk_create(Workspace(name=name, slug=f"w{n}") for n, name in enumerate(names))
    return Workspace.objects.filter(pk__in=[each.pk for each in made]).order_by("name", "pk")


@pytest.mark.parametrize("size", [1, 2, 3, 4, 11, 12])
def test_pages_from_either_end_hold_every_row_once_and_in_order(rows, size, monkeypatch):
    monkeypatch.setattr(listing, "MOST_IDS", 2)
    for ordered in (rows, rows.reverse(), rows.none()):
        whole = list(ordered.all())
        pages = [list(page) for page in listing.LongListPaginator(ordered, size)]
        assert pages == [whole[start : start + size] for start in range(0, len(whole) or 1, size)]


@pytest.mark.parametrize(
    ("text", "found"),
    [("ÉMILE", 2), ("émile zola", 1), ("иван петров", 1), ("%", 1), ("twin", 7), ("absent", 0), (" \0", 11)],
)
def test_a_search_finds_few_or_many_in_any_letter_case(rows, monkeypatch, text, found):
    monkeypatch.setattr(listing, "MOST_IDS", 2)
    assert listing.searched(rows, ["name", "slug"], text).count() == found
