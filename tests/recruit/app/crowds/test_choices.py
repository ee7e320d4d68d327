import json
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError

from collection.services.workers.workers import reasons_in
from muster.errors import MusterError
from recruit.models import Crowd, Pool
from recruit.services.crowds import comparing, crowds, evidence, steering
from recruit.services.crowds.choices import CrowdChoices
from recruit.services.crowds.staleness import changed_parts
from recruit.services.crowds.subjects import subject_of
from recruit.services.graphs import graphs
from recruit.services.imports import imports
from recruit.services.people import people
from tests.conftest import run_jobs
from tests.recruit.app.community import BIRDERS, found
from tests.recruit.app.crowds.department import ABSTRACT, import_department
from tests.recruit.app.crowds.test_crowds import authors
from tests.recruit.app.test_commands import muster


@pytest.fixture
def pool(actor, tmp_path):
    return import_department(actor, tmp_path)


def ids(pool, *names):
    return [people.find(pool, name).pk for name in names]


def test_filters_on_attributes(actor, pool):
    for choices, expected in [
        (CrowdChoices(only={"Lab": ["OXFORD"]}), {"ada", "ben"}),
        (CrowdChoices(only={"lab": ["Oxford", "Leeds"], "rank": ["senior"]}), {"ada", "cleo"}),
        (CrowdChoices(without={"lab": ["York"]}), {"ada", "ben"}),
        (CrowdChoices(without={"lab": ["York"]}, right=ids(pool, "dev")), {"ada", "ben"}),
    ]:
        assert set(found(actor, pool, "bird", choices=choices)) & BIRDERS == expected


def test_limits_count_each_of_a_persons_values_under_every_method(actor, pool):
    for method in ("wise", "pinopt", "kwm"):
        chosen = set(found(actor, pool, "bird", method=method, choices=CrowdChoices(at_most={"lab": 1})))
        assert (len(chosen & {"ada", "ben"}), len(chosen & {"cleo", "dev"})) == (1, 1), method
        both = CrowdChoices(at_most={"lab": 1, "rank": 1}, pinned=ids(pool, "ada"))
        assert set(found(actor, pool, "bird", method=method, choices=both)) & BIRDERS == {"ada", "dev"}
    pinned = CrowdChoices(at_most={"lab": 1}, pinned=ids(pool, "ada", "ben"))
    assert found(actor, pool, "bird", choices=pinned)[:2] == ["ada", "ben"]


def test_choices_that_the_pool_cannot_meet_are_refused(actor, pool):
    for choices, message in [
        (CrowdChoices(only={"party": ["Green"]}), "no attribute “party”. It has lab, rank"),
        (CrowdChoices(without={"lab": ["Oxfrod"]}), "Try “Oxford”"),
        (CrowdChoices(only={"lab": []}), "Give a value"),
        (CrowdChoices(at_most={"lab": 0}), "1 or more"),
        (CrowdChoices(examples=[10**9]), "Only somebody with posts"),
    ]:
        with pytest.raises(MusterError, match=message):
            crowds.form(actor, pool, "bird", choices=choices)
    assert not Crowd.objects.exists()


def test_marks_keep_and_take_seats_and_leave_with_their_person(actor, pool):
    crowd, (dev, ada) = crowds.form(actor, pool, "bird", 3), ids(pool, "dev", "ada")
    steering.change_people(actor, crowd, {"right": [dev], "wrong": [ada]})
    assert (authors(crowd)[0], set(authors(crowd))) == ("dev", BIRDERS - {"ada"})
    with pytest.raises(MusterError, match="both right and wrong"):
        steering.change_people(actor, crowd, {"right": [dev], "wrong": [dev]})
    (exported,) = json.loads(b"".join(people.export(actor, people.find(pool, "ada"), also=())))["pools"]
    assert exported["crowd_choices"] == [{"query": "bird", "choice": "wrong"}]
    people.erase(actor, people.find(pool, "ada"), also=())
    assert (Crowd.objects.get().choices["right"], Crowd.objects.get().choices["wrong"]) == ([dev], [])


def test_examples_can_be_the_whole_topic(actor, pool):
    crowd = crowds.form(actor, pool, "", 1, choices=CrowdChoices(examples=ids(pool, "gus")))
    assert (authors(crowd), str(crowd)) == (["hana"], "People like the examples")
    assert [each.method for each in comparing.compare(actor, crowd)] == ["wise"]
    assert steering.exclude_list(actor, crowd, "gus", with_coauthors=True).ids == ids(pool, "gus")
    assert authors(crowd) == ["hana"]


def test_a_list_leaves_people_out_with_or_without_their_co_authors(actor, pool):
    crowd = crowds.form(actor, pool, "bird", 4, choices=CrowdChoices(pinned=ids(pool, "ben")))
    added = crowd.explanation["expansions"]
    report = steering.exclude_list(actor, crowd, "Finch, Ada\nZed Nobody", with_coauthors=False)
    assert (set(authors(crowd)) & BIRDERS, report.unmatched) == (BIRDERS - {"ada"}, ["Zed Nobody"])
    assert crowd.explanation["expansions"] == added
    steering.exclude_list(actor, crowd, "ada", with_coauthors=True)
    assert (set(authors(crowd)) & BIRDERS, crowd.explanation["excluded_coauthors"]) == ({"cleo", "dev"}, 1)
    steering.change_people(actor, crowd, {"release": ids(pool, "ada")})
    assert set(authors(crowd)) == BIRDERS


def test_an_added_phrase_can_be_removed_and_brought_back(actor, pool):
    crowd = crowds.form(actor, pool, "bird")
    before = crowd.explanation["expansions"]
    phrase = before[0]["phrase"]
    steering.remove_phrase(actor, crowd, phrase)
    assert phrase not in [each["phrase"] for each in crowd.explanation["expansions"]]
    assert steering.restore_phrase(actor, crowd, phrase).explanation["expansions"] == before


def test_an_abstract_is_a_topic_but_is_never_sent_to_the_people_chosen(actor, pool):
    crowd = crowds.form(actor, pool, ABSTRACT, 4)
    assert (set(authors(crowd)), crowd.query) == (BIRDERS, ABSTRACT)
    assert len(str(crowd)) < 100
    for seat in crowd.seats.all():
        seat.evidence["subtopics"] = []
        seat.save()
    assert all(0 < len(reason) < 100 and "survey" not in reason for reason in reasons_in(crowd).values())
    assert subject_of('"tree grammar" OR parsing -dialogue') == "tree grammar or parsing"


def test_an_export_has_the_attributes(actor, pool):
    header, rows = evidence.table(actor, crowds.form(actor, pool, "bird", 4))
    by_author = {row[2]: dict(zip(header, row, strict=True)) for row in rows}
    assert (by_author["cleo"]["attribute_lab"], by_author["cleo"]["attribute_rank"]) == (
        "Leeds; York",
        "senior",
    )


def test_a_crowd_says_what_has_changed_and_can_still_be_formed_again(actor, pool, ingest):
    crowd = crowds.form(actor, pool, "bird", choices=CrowdChoices(without={"lab": ["York"]}))
    assert changed_parts(crowd) == []
    graphs.choose(actor, pool, wordnet=False, graphs=[])
    run_jobs()
    assert changed_parts(Crowd.objects.get()) == ["graphs"]
    first = pool.imports.get()
    ingest([{"author": "zoe", "text": "A bird"}], "Department")
    imports.undo(actor, first)
    run_jobs()
    assert changed_parts(Crowd.objects.get()) == ["posts", "graphs", "attributes"]
    assert changed_parts(crowds.revise(actor, Crowd.objects.get())) == []


def test_a_crowd_stored_by_the_first_release_opens_and_notices_new_graphs(actor, pool, owner_client):
    crowd = crowds.form(actor, pool, "bird", 4)
    migration = import_module("recruit.migrations.0009_note_graphs_of_crowds")
    migration.drop_new_choices(apps, None)
    old = ("query", "method", "phrases", "expansions", "subtopics", "shortfall", "seated", "pool_posts")
    Crowd.objects.update(explanation={name: crowd.explanation[name] for name in old})
    migration.note_graphs(apps, None)
    page = owner_client.get(crowd.get_absolute_url()).text
    assert ("Ada Finch" in page, "badge score" in page, "have changed" in page) == (True, False, False)
    Pool.objects.update(manifest=pool.manifest | {"linking": pool.manifest["linking"] | {"graphs": []}})
    assert "graphs have changed" in owner_client.get(crowd.get_absolute_url()).text


def test_the_command_takes_the_same_choices(pool, tmp_path):
    def crowd(*flags):
        return json.loads(muster("crowd", *flags, "--pool", "Department", "--json"))

    (tmp_path / "conflicts.txt").write_text("Ada Finch\r\nZed\r\n", encoding="utf-16")
    result = crowd("bird", "--exclude-file", tmp_path / "conflicts.txt", "--exclude-coauthors")
    assert (set(result["crowd"]) & BIRDERS, result["unmatched"]) == ({"cleo", "dev"}, ["Zed"])
    assert crowd("--example", "Gus Moreau", "-k", 1)["crowd"] == ["hana"]
    assert crowd("bird", "--right", "dev", "--wrong", "ada", "--only", "rank=junior")["crowd"] == [
        "dev",
        "ben",
    ]
    assert len(set(crowd("bird", "--at-most", "rank=1")["crowd"]) & BIRDERS) == 2
    assert set(crowd("bird", "--value", "heron", "--without", "lab=York")["crowd"]) & BIRDERS == {
        "ada",
        "ben",
    }
    for flag, text in (
        ("--at-most", "lab=two"),
        ("--only", "lab"),
        ("--example", "Zed"),
        ("--only", "lab=Bath"),
    ):
        with pytest.raises(CommandError):
            crowd("bird", flag, text)
