import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from recruit.models import Import, Person, PersonAttribute, Pool
from recruit.services.imports import imports
from recruit.services.people import attributes, people
from recruit.sources import ReadOptions
from recruit.sources.attributes import values_by_author
from tests.conftest import run_jobs
from tests.recruit.app.test_commands import muster

TABLE = """author,text,Institution,Salary
ada,An owl in the barn,Oxford,100
ada,A heron by the mill,MIT,100
ben,A robin on the gate,mit,200
cleo,A duck on the pond,n/a,300
"""


@pytest.fixture
def load(actor, tmp_path):
    def run(content, *keep, name="posts.csv"):
        (tmp_path / name).write_text(content)
        origin = imports.import_files(actor, "Village", [tmp_path / name], ReadOptions(keep=list(keep)))
        run_jobs()
        return Import.objects.get(pk=origin.pk)

    return run


def held():
    pool = Pool.objects.get()
    authors = dict(pool.people.values_list("pk", "author_id"))
    return {authors[pk]: theirs for pk, theirs in attributes.of_people(pool, authors).items() if theirs}


def test_only_the_chosen_columns_are_kept(load):
    load(TABLE)
    assert not PersonAttribute.objects.exists()
    origin = load(TABLE, "institution")
    assert held() == {"ada": {"Institution": ["MIT", "Oxford"]}, "ben": {"Institution": ["mit"]}}
    assert attributes.values_in(origin.pool, "INSTITUTION").counts() == [("MIT", 2), ("Oxford", 1)]
    assert (origin.tables[0]["kept"], origin.tables[0]["ignored"]) == (["Institution"], ["Salary"])


def test_spellings_of_one_value_are_counted_together():
    people = [["King's"], ["King's"], ["KING’S."], ["C++"], ["C#"]]
    assert attributes.count_values(people) == [("King's", 3), ("C#", 1), ("C++", 1)]


def test_a_pools_values_follow_imports_undoing_and_erasure(actor, load):
    def counts():
        return dict(attributes.values_in(Pool.objects.get(), "Institution").counts())

    load(TABLE, "Institution")
    assert counts() == {"MIT": 2, "Oxford": 1}
    same_posts = load(TABLE.replace("Oxford", "Leeds"), "Institution")
    assert counts() == {"MIT": 2, "Leeds": 1}
    imports.undo(actor, same_posts)
    run_jobs()
    assert counts() == {"MIT": 2, "Oxford": 1}
    people.erase(actor, Person.objects.get(author_id="ada"))
    assert counts() == {"mit": 1}


def test_a_pools_values_lose_an_erased_person_who_had_no_posts(actor, load):
    pool = load(TABLE, "Institution").pool
    worker = pool.people.create(author_id="dev")
    worker.attributes.create(origin=pool.imports.get(), name="Institution", value="York")
    assert ("York", 1) in attributes.values_in(Pool.objects.get(), "Institution").counts()
    people.erase(actor, worker)
    run_jobs()
    assert ("York", 1) not in attributes.values_in(Pool.objects.get(), "Institution").counts()


def test_the_latest_import_counts_until_it_is_undone(actor, load):
    first = load(TABLE, "Institution")
    before = held()
    second = load("author,text,institution\nada,Owls,Leeds\nben,Robins,\ndev,Hawks,York\n", "institution")
    now = {author: list(theirs.values()) for author, theirs in held().items()}
    assert now == {"ada": [["Leeds"]], "ben": [["mit"]], "dev": [["York"]]}
    imports.undo(actor, second)
    run_jobs()
    assert held() == before
    imports.undo(actor, first)
    run_jobs()
    assert not PersonAttribute.objects.exists()
    assert not Person.objects.exists()


@pytest.mark.parametrize("leave", [people.erase, people.opt_out])
def test_attributes_are_exported_and_leave_with_their_person(actor, load, leave):
    ben = people.find(load(TABLE, "Salary").pool, "ben")
    (exported,) = json.loads(b"".join(people.export(actor, ben)))["pools"]
    assert exported["attributes"] == [{"name": "Salary", "value": "200"}]
    leave(actor, ben)
    load(TABLE, "Salary")
    assert not PersonAttribute.objects.filter(value="200").exists()


def test_rows_that_are_private_or_opted_out_give_no_attributes(load):
    rows = "ada,An owl,Red,false,false\nada,A secret,Blue,true,false\nben,A robin,Green,false,true\n"
    load("author,text,party,private,opted_out\n" + rows, "party")
    assert list(PersonAttribute.objects.values_list("value", flat=True)) == ["Red"]


def test_co_authors_get_only_values_that_are_surely_theirs(load):
    rows = "Ada Fen; Ben Rye,On owls,MIT; York\nCy Oak; Di Elm; Ed Ash,On rye,Hull; Bath\n"
    origin = load("authors,text,lab\n" + rows, "lab")
    assert held() == {"Ada Fen": {"lab": ["MIT"]}, "Ben Rye": {"lab": ["York"]}}
    assert "not one for each co-author" in origin.notes[0]


@pytest.mark.parametrize(
    ("cell", "authors", "expected"),
    [
        ("University of California, Davis", 1, [["University of California, Davis"]]),
        ("Texas A&amp;M | MIT;", 1, [["Texas A&M", "MIT"]]),
        ("['MIT', \"King's\"]", 2, [["MIT"], ["King's"]]),
        ("MIT;;York", 3, [["MIT"], [], ["York"]]),
        ("MIT", 2, [["MIT"], ["MIT"]]),
        ("NaN", 1, [[]]),
        ("[]", 1, [[]]),
    ],
)
def test_how_a_cell_is_split(cell, authors, expected):
    assert values_by_author(cell, authors) == expected


def test_nested_keys_of_json_can_be_kept(load):
    rows = [
        {"author": "ada", "text": "An owl", "job": {"labs": ["MIT", "Yo\0rk"]}},
        {"author": "ben", "text": "A robin"},
    ]
    load("\n".join(map(json.dumps, rows)), "job.labs", name="posts.jsonl")
    assert held() == {"ada": {"job.labs": ["MIT", "York"]}}


def test_the_command_keeps_a_column_and_refuses_one_that_is_not_there(db, tmp_path):
    (tmp_path / "posts.csv").write_text(TABLE)
    command = "ingest", tmp_path / "posts.csv", "--pool", "Village", "--keep"
    with pytest.raises(CommandError, match=r"no column “party” to keep.*“Institution”"):
        muster(*command, "party")
    assert not Pool.objects.exists()
    muster(*command, "Salary")
    assert held()["cleo"] == {"Salary": ["300"]}


def test_a_tick_on_the_page_holds_for_its_own_table_alone(actor, owner_client):
    other = "user,body,Salary\ndev,A hawk overhead,400\n"
    files = [SimpleUploadedFile(name, text.encode()) for name, text in (("a.csv", TABLE), ("b.csv", other))]
    address = imports.import_uploads(actor, "Village", files, preview=True).get_absolute_url()
    columns = {
        "table0-author": "author",
        "table0-text": "text",
        "table1-author": "user",
        "table1-text": "body",
    }
    owner_client.post(address, columns | {"table1-keep": "Salary"})
    run_jobs()
    assert held() == {"dev": {"Salary": ["400"]}}
