import pytest

from muster.errors import MusterError
from recruit.services.people import lists
from tests.recruit.app.community import empty_pool, stored


@pytest.fixture
def pool(actor):
    pool = empty_pool(actor, "Authors")
    stored(pool, "table", "1", name="José M. Núñez", email="jose@example.org")
    stored(pool, "table", "2", name="Wei Li", handle="@wei@birds.example", url="https://birds.example/@wei")
    stored(pool, "table", "3", name="Wei Li", email="li@example.org")
    stored(pool, "table", "Fen, Mira")
    stored(pool, "table", "mira", name="Søren Rye")
    stored(pool, "table", "5", name="李 明")
    return pool


def test_the_ways_in_which_people_are_listed(pool):
    for line, expected in {
        "2": [["2"]],
        "@Mira": [["mira"]],
        "- Dr. Jose Nunez": [["1"]],
        "3. Núñez, José (Oxford)": [["1"]],
        "Wei Li": [["2", "3"]],
        "Wei Li <LI@example.org>": [["3"]],
        "birds.example/@wei/": [["2"]],
        "Mira Fen\tOxford": [["Fen, Mira"]],
        '"Fen, Mira",': [["Fen, Mira"]],
        "Oak, Mira": [[]],
        "李 明": [["5"]],
        "Soren Rye, Mira Fen and Zed Nobody": [["mira"], ["Fen, Mira"], []],
        "A <jose@example.org>; B <li@example.org>": [["1"], ["3"]],
        "Soren Rye, José Núñez <jose@example.org>": [["mira"], ["1"]],
        "jose@example.org @mira\t@zed": [["1"], ["mira"], []],
        "Wei Li, Oxford, li@example.org": [["3"]],
        "Fen, Mira <fen@example.org>": [["Fen, Mira"]],
        "A <jose@example.org> B <li@example.org>": [["1"], ["3"]],
        "Wei Li\tli@example.org\thttps://lab.example/li": [["3"]],
        "li@example.org, https://birds.example/@wei": [["3"], ["2"]],
        "https://birds.example/@wei https://birds.example/@zed": [["2"], []],
        "1, 2, 9": [["1"], ["2"], []],
        "?\0": [[]],
        " \n": [],
    }.items():
        entries = lists.read_list(pool, line)
        assert [[person.author_id for person in entry.people] for entry in entries] == expected, line


def test_examples_must_each_mean_one_person(pool):
    with pytest.raises(MusterError, match=r"could be Wei Li \(2 on table\), Wei Li \(3 on table\)"):
        lists.exactly(pool, "1\nWei Li", "examples")
    with pytest.raises(MusterError, match="Nobody in Authors is called “Zed”"):
        lists.exactly(pool, "Zed", "examples")
