"""Reading reference tables and their cells."""

import pytest

from collection.reference import TableEntries, readings_of
from collection.target import AttributeValue, ListAttribute
from collection.target.bins import Bin
from muster.errors import MusterError


@pytest.fixture
def read(tmp_path):
    def entries(text, encoding="utf-8", **chosen):
        (path := tmp_path / "list.csv").write_text(text, encoding=encoding)
        return list(TableEntries(path, "a bird", [], chosen))

    return entries


@pytest.mark.parametrize(
    "text",
    [
        "id,name,aliases\n007,Grébe,Podiceps|Dabchick",
        'id,name,synonyms\n007,Grébe,"Podiceps, Dabchick"',
        "id,name,aka\n007,Grébe,\"['Podiceps', 'Dabchick']\"",
        "Birds\n\nspeciesId;Common Name;Scientific name;Alias 1;Alias 2\n007; Grébe ;Podiceps;Dabchick;N/A",
        "Bird code\tBird\tOther names\n007\tGrébe\tPodiceps\n007\tGrébe\tDabchick",
        "id,name\n007,Grébe\n007,Podiceps\n007,Dabchick",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_tables_as_people_save_them(read, text, encoding):
    entries = read(text, encoding)
    assert ({each.identifier for each in entries}, entries[0].name) == ({"007"}, "Grébe")
    assert {key for each in entries for key in each.keys} - {"podicepsdabchick"} == {
        "grebe",
        "podiceps",
        "dabchick",
    }


def test_commas_stay_in_aliases_that_something_else_separates(read):
    entries = read('name,aliases\nParis,"Paris, Texas"\nNew York,NYC|Gotham')
    assert entries[0].keys == {"paris", "paristexas"}


def test_commas_stay_in_a_column_of_single_names(read):
    [entry] = read('title,original title\nYo robot,"I, Robot"')
    assert entry.keys == {"yorobot", "irobot"}


def test_a_catalogues_title_is_found_without_its_brackets(read):
    [entry] = read('movieId,title\n1,"Birds, The (Les Oiseaux) (1963)"')
    assert "birds" in entry.keys


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (["1,600", "2,479,000"], "1600"),
        (["1.600", "15.000,25"], "1600"),
        (["1.600", "2.5"], "1.600"),
        (["04/05/2001", "25/12/1999"], "2001-05-04"),
        (["04/05/2001", "12/25/1999"], "2001-04-05"),
        (["04/05/2001", "01/02/1999"], "04/05/2001"),
    ],
)
def test_a_column_shows_how_its_cells_are_written(read, column, expected):
    assert read(f"name;x\nWren;{column[0]}\nRook;{column[1]}")[0].cells == [expected]


def test_chosen_headings_are_used(read):
    [entry] = read("nr,Vogel,auch\n4,Star,Sprehe", name="Vogel", id="nr", aliases="auch")
    assert entry == ("4", "Star", ["Sprehe"], [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name\n1.2E+18,Wren", "rounded"),
        ("id,name,size\n1,Wren,9\n1,Rook,45", "line 3"),
        ("nr,Vogel\n1,Star", "no column for name"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(read, text, cause):
    with pytest.raises(MusterError, match=cause):
        read(text)


VALUES = [
    AttributeValue(name, name, bin=Bin(int(name[:4]), int(name[:4]) + 9)) for name in ("1950s", "1980s")
]


@pytest.mark.parametrize("kind", ["number", "choice"])
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(
            (cell, ["1950s"])
            for cell in ("1958", "1958.0", "1.958E+03", "1950S", "1958-05-09", "05/09/1958", "9 May 1958")
        ),
        ("1958|1986", ["1950s", "1980s"]),
        ("1975", []),
        ("", None),
        ("\\N", None),
    ],
)
def test_cells(kind, cell, expected):
    readings = readings_of(ListAttribute("decade", kind, "Year", values=VALUES), cell)
    assert (readings and [value.name for value, _ in readings]) == expected
