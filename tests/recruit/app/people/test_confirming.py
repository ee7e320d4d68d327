"""Before somebody leaves, their matches in other pools and what else will go are shown."""

import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils.html import strip_tags

from collection.services.workers import workers
from muster.api import keys
from muster.errors import MusterError
from recruit.models import Import, Person, Pool
from recruit.services.people import erasure, people
from recruit.services.people.matches import matches_of
from recruit.services.people.redaction import redact_text
from tests.collection.campaigning import TEN_CENTS, hire, say, start
from tests.recruit.app.community import HERON, is_out, stored


def pool_named(workspace, name):
    return Pool.objects.get_or_create(workspace=workspace, name=name, manifest={"segments": []})[0]


@pytest.fixture
def anns(workspace):
    """Ann, her rows under another site, Ann with other posts, and a stranger."""
    rows = [
        ("Birds", "table", HERON),
        ("Copy", "forum", HERON),
        ("Films", "table", "Vertigo is the best of them"),
        ("Bread", "table", "Rye needs a longer rest"),
    ]
    return [stored(pool_named(workspace, pool), source, "ann", text) for pool, source, text in rows]


def with_posts():
    return set(Person.objects.filter(posts__isnull=False).values_list("pool__name", flat=True))


@pytest.mark.parametrize(
    ("theirs", "others", "certain"),
    [
        (("table", "48213377", {}), ("table", "48213377", {}), [True]),
        (("table", "48213377", {"name": "Ann"}), ("table", "48213377", {"name": "Bo"}), [False]),
        (("reddit", "Ann", {}), ("reddit", "ann", {}), [True]),
        (("reddit", "ann", {}), ("twitter", "ann", {}), []),
        (("table", "2", {}), ("table", "2", {}), []),
        (("table", "2", {"email": "a@x.org"}), ("slack", "2", {"email": "A@x.org"}), [True]),
        (("table", "2", {"email": "a@x.org"}), ("slack", "U7", {"email": "a@x.org"}), [False]),
        (("table", "a@x.org", {}), ("slack", "U7", {"email": "a@x.org"}), [True]),
        (("table", "Éva Fen", {}), ("telegram", "user7", {"name": "ÉVA FEN"}), [False]),
    ],
)
def test_matches_without_a_shared_post_are_graded_by_id_name_and_email(workspace, theirs, others, certain):
    person = stored(pool_named(workspace, "A"), *theirs[:2], HERON, **theirs[2])
    stored(pool_named(workspace, "B"), *others[:2], "Other words", **others[2])
    assert [match.certain for match in matches_of(person)] == certain


def test_a_numeric_id_matches_for_certain_only_with_a_distinctive_shared_post(actor, workspace):
    person = stored(pool_named(workspace, "A"), "table", "2", HERON, "Yes")
    stored(pool_named(workspace, "Copy"), "table", "2", HERON, "More")
    stored(pool_named(workspace, "Copy"), "table", "3", HERON)
    stored(pool_named(workspace, "Survey"), "table", "2", "Yes")
    assert [(each.person.pool.name, each.certain) for each in matches_of(person)] == [
        ("Copy", True),
        ("Survey", False),
    ]


def test_a_shared_name_and_text_do_not_make_two_accounts_one(workspace):
    places = [("A", "1"), ("A", "2"), ("B", "2")]
    person, *_ = [
        stored(pool_named(workspace, pool), "table", author, HERON, name="Anonymous")
        for pool, author in places
    ]
    assert [(each.person.pool.name, each.certain) for each in matches_of(person)] == [("B", False)]


@pytest.mark.parametrize("leave", [people.erase, people.opt_out])
def test_nothing_is_done_until_uncertain_matches_are_decided(actor, anns, leave, workspace):
    with pytest.raises(MusterError, match="ann in Bread"):
        leave(actor, anns[0])
    with pytest.raises(MusterError, match="not among"):
        leave(actor, anns[0], [stored(anns[0].pool, "table", "ben", "Hi").pk])
    assert len(with_posts()) == 4
    leave(actor, anns[0], [anns[2].pk])
    later = pool_named(workspace, "Later")
    assert is_out(later, "table", "ann", texts=["Vertigo is the best of them"])
    assert not is_out(later, "table", "ann", texts=["Rye needs a longer rest"])


def test_a_workers_opt_out_covers_namesakes_unless_their_details_differ(actor, anns):
    for ann, email in ((anns[0], "ann@x.org"), (anns[3], "baker@x.org")):
        ann.email = email
        ann.save()
    workers.opt_out(hire(start(actor), person=anns[0]))
    assert with_posts() == {"Bread"}


def test_the_page_shows_what_will_go(actor, owner_client, anns):
    say(hire(start(actor, reward=TEN_CENTS), person=anns[0]), "Vertigo")
    actor.workspace.imports.create(title="odd.csv", state=Import.State.WAITING)
    address = reverse("recruit:erase", args=["default", anns[0].pk])
    page = owner_client.get(address).text
    for text in ("ann in Copy", "Rye needs", "odd.csv", "owed 0.10"):
        assert text in " ".join(strip_tags(page).split())
    owner_client.post(address)
    assert len(with_posts()) == 4
    owner_client.post(address, {"confirmed": "yes", "also": anns[2].pk})
    assert with_posts() == {"Bread"}


def test_an_export_asks_before_it_hands_over_a_namesakes_posts(owner_client, anns):
    address = reverse("recruit:export-person", args=["default", anns[0].pk])
    assert owner_client.post(address).url == address
    document = json.loads(b"".join(owner_client.post(address, {"confirmed": "yes"})))
    assert [each["pool"] for each in document["pools"]] == ["Birds", "Copy"]


def test_the_admin_console_shows_the_matches(admin_client, anns):
    address = reverse("admin:recruit_person_changelist")
    action = {"action": "erase", "_selected_action": [anns[0].pk, anns[1].pk]}
    assert "Rye needs" in admin_client.post(address, action).text
    admin_client.post(address, action | {"confirmed": "yes", "also": anns[2].pk})
    assert with_posts() == {"Bread"}


@pytest.mark.parametrize(("query", "left"), [("also={}", {"Bread"}), ("no_others=true", {"Bread", "Films"})])
def test_the_api_lists_the_matches_and_takes_a_choice(actor, client, anns, query, left):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {keys.create(actor, 'Test', 'editor')[1]}"
    address = f"/api/people/{anns[0].pk}"
    listed = client.get(f"{address}/matches").json()["people"]
    assert [each["person"]["id"] for each in listed if not each["certain"]] == [anns[3].pk, anns[2].pk]
    assert client.delete(address).json()["field"] == "also"
    assert client.delete(f"{address}?{query.format(anns[2].pk)}").status_code == 204
    assert with_posts() == left


def test_the_command_lists_the_matches_and_takes_a_choice(anns, monkeypatch):
    monkeypatch.setattr(erasure, "request_upkeep", lambda pool: None)
    output, command = io.StringIO(), ["person", "erase", "ann", "--pool", "Birds"]
    with pytest.raises(CommandError, match="--no-others"):
        call_command(*command, "--yes", stdout=output)
    assert f"Match {anns[3].pk}: ann in Bread" in output.getvalue()
    answers = iter(["n", "y", "y"])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda question: next(answers))
    call_command(*command, stdout=output)
    assert with_posts() == {"Bread"}


def test_somebody_erased_between_an_imports_question_and_its_write_is_removed(actor, workspace):
    pool = pool_named(workspace, "Importing")
    pool.imports.create(workspace=workspace)
    people.erase(actor, stored(pool_named(workspace, "A"), "table", "2", HERON))
    stored(pool, "table", "2", HERON)
    pool.people.update(post_count=0)
    erasure.remove_unlisted(pool, [])
    assert not pool.people.exists()


@pytest.mark.parametrize(
    ("label", "left"),
    [
        ("annual_report_posts.csv, planning_forum.csv, Joann.csv", None),
        ("ann_posts.csv, other.csv", "(erased)_posts.csv, other.csv"),
        ("exportAnnPosts2.zip", "export(erased)Posts2.zip"),
        ("twitter-ANN2024.zip", "twitter-(erased)2024.zip"),
        ("e\u0301va-fen.json, évafen.json", "(erased).json, (erased).json"),
        ("王伟的微博.csv", "(erased)的微博.csv"),
    ],
)
def test_a_name_is_removed_only_as_whole_words(label, left):
    assert redact_text(label, ["Éva Fen", "ann", "王伟"]) == (left or label)


def test_erasure_renames_only_files_that_are_named_after_the_person(actor, workspace):
    pool = pool_named(workspace, "A")
    ann = stored(pool, "table", "ann", HERON, name="Ann Lee")
    pool.imports.update(title="ann.csv, annual_report_posts.csv", notes=["ann.csv was cut short."], added=1)
    for title in ("ann_arbor.csv", "replies to Ann Lee.csv"):
        pool.imports.create(workspace=workspace, title=title, state="done", added=1)
    people.erase(actor, ann)
    assert list(pool.imports.order_by("pk").values_list("title", "notes")) == [
        ("(erased).csv, annual_report_posts.csv", ["(erased).csv was cut short."]),
        ("ann_arbor.csv", []),
        ("replies to (erased).csv", []),
    ]
