import gzip
import json

import pytest

from muster.errors import MusterError
from muster.files.exports import write_xlsx
from recruit.graph.providers import GraphReading
from tests.recruit.graph_providers.helpers import outline, read

DRINKS = {
    "espresso": ({"short black", "caffè"}, {"coffee"}),
    "coffee": (set(), {"drink", "crop"}),
    "drink": (set(), set()),
    "crop": (set(), set()),
}
OBJECTS = [
    {"id": 1, "Label": "espresso", "aliases": ["short black", "caffè"], "types": [2]},
    {"id": 2, "Label": "coffee", "aliases": None, "types": [{"id": "d", "label": "drink"}, "crop"]},
]
CLEAN = "name,aliases,types\nespresso,short black|caffè,coffee\ncoffee,,drink|crop\n"
SPELLINGS = {
    "clean": CLEAN.encode(),
    "compressed": gzip.compress(CLEAN.encode()),
    "fenced": f"```csv\n{CLEAN}```\n",
    "decomposed": CLEAN.replace("è", "e\u0300"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "commas": "Drinks\n\nTerm;Synonyms;Category\nespresso;short black, caffè;Coffee\ncoffee;;drink,crop",
    "a row each": "name,alias,type\nespresso,short black,coffee\nEspresso,caffè,\ncoffee,,drink\n"
    "coffee,,crop",
    "lists": "name\taliases\ttypes\nespresso\t['short black', 'caffè']\tcoffee\n"
    "coffee\t[]\t['drink', 'crop']",
    "statements": "espresso\talias\tshort_black\nespresso\talias\tcaffè\nespresso\ttype\tcoffee\n\n"
    "coffee\ttype\tdrink\ncoffee\tis_a\tcrop\n",
    "json lines": "\n".join(map(json.dumps, OBJECTS)).encode(),
    "json": json.dumps(OBJECTS, indent=2).encode(),
}


@pytest.fixture
def table(tmp_path):
    def write(content):
        (tmp_path / "table").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "table"

    return write


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_reads_the_same_however_it_is_saved(table, spelling):
    assert outline(read(table(SPELLINGS[spelling]))) == DRINKS


def test_a_workbook_can_have_one_alias_a_line(table):
    rows = [("espresso", "short black\ncaffè", "coffee"), ("coffee", "", "drink; crop")]
    assert outline(read(table(b"".join(write_xlsx(["Name", "Aliases", "Types"], rows))))) == DRINKS


def test_commas_stay_in_names_where_the_column_has_another_separator(table):
    found = outline(read(table('name,aliases\nParis,"Paris, Texas"\nRome,Roma|Rom\n')))
    assert found["Paris"][0] == {"Paris, Texas"}


def test_namesakes_stay_apart_and_share_the_name(table):
    concepts = read(table("name,description\nMercury,a planet\nMercury,a metal\nMercury,a metal\n"))
    assert [(each.gloss, each.aliases) for each in concepts] == [
        ("a planet", {"Mercury": 0.5}),
        ("a metal", {"Mercury": 0.5}),
    ]


def test_a_name_is_known_without_its_qualifier(table):
    assert outline(read(table("Mercury (planet)\nVenus\n")))["Mercury (planet)"][0] == {"Mercury"}


def test_rows_without_a_name_are_counted(table):
    reading = GraphReading()
    assert len(read(table("name,types\ntea,\n,drink\n"), reading=reading)) == 1
    assert reading.notes == ["Rows left out for want of a name: 1."]


def test_names_hold_nothing_that_a_database_refuses(table):
    assert read(table('{"name": "a\\u0000b\\ud83d"}\n{"name": NaN}\n'))[0].name == "a b"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("name,types\n", "names no concept"),
        ("author,text\nann,hello\n", "no column for name. Its columns are “author”, “text”"),
        ('{"author": "ann"}\n', "no column for name. Its columns are “author”"),
        ('{"name": "a"}\n{"name": "b"}\n[1]\n', "line 3: this is not a JSON object"),
        ('# Drinks\n{"name": "a"}\n{"name": "b"}\n', "line 1: this is not a JSON object"),
        ("name,types\ntea,drink,hot\n", "line 2: there are 3 cells"),
        ("a\ttype\tb\n" * 5 + "c\td\n", "line 6: there are 2 cells"),
        ("name,types\na,b\nc,d\n", "more than the limit of 3 concepts"),
    ],
)
def test_a_fault_is_named(table, content, message):
    with pytest.raises(MusterError, match=message):
        read(table(content), reading=GraphReading(limit=3))


def test_a_databases_empty_cells_and_decimal_ids_make_no_concepts(tmp_path):
    (tmp_path / "drinks.csv").write_text("id,name,parent,aliases\n1,drink,NULL,N/A\n2,coffee,1.0,java\n")
    assert outline(read(tmp_path / "drinks.csv")) == {
        "drink": (set(), set()),
        "coffee": ({"java"}, {"drink"}),
    }
