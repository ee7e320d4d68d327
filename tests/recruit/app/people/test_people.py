import itertools
import json
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from muster.errors import MusterError
from muster.jobs.models import Job
from muster.workspaces.access import actor_for
from recruit.models import Exclusion, Person
from recruit.services import locks
from recruit.services.crowds import crowds, steering
from recruit.services.imports import imports
from recruit.services.people import addresses, people
from recruit.services.pools import pools, uploads
from recruit.services.pools.schedule import EMPTY_LOG
from recruit.signals import person_erased, person_opted_out
from tests.conftest import run_jobs
from tests.recruit.app.community import BIRDERS, POSTS, assert_consistent, found, post, write_posts

SECRETS = ("zyxwendra", "quuxleflap")
THEIRS = [
    post("zyxwendra7", f"A quuxleflap bird, {where}", name="Zyxwendra Q", email="zyxwendra@example.org")
    for where in ("at dawn", "by the mill", "over the marsh", "near the church")
]


def everything_stored(pool):
    rows = [list(model.objects.values()) for model in apps.get_models()]
    paths = (path for folder in (pool.folder, uploads.root()) for path in folder.rglob("*"))
    return (str(rows) + str([path.read_bytes() for path in paths if path.is_file()])).lower()


@pytest.mark.parametrize("leave", [people.erase, people.opt_out])
def test_somebody_who_leaves_is_out_at_once_and_stays_out(actor, pool, ingest, leave):
    other = ingest(POSTS, "Other").pool
    crowd, ada = crowds.form(actor, pool, "bird", 4), pool.people.get(author_id="ada")
    steering.change_people(actor, crowd, {"pin": [ada.pk]})
    leave(actor, ada)
    assert {seat.person.author_id for seat in crowd.seats.all()} == BIRDERS - {"ada"}
    assert all("ada" not in found(actor, each, "bird") for each in (pool, other))
    assert (pool.post_count, pool.person_count) == (42, 7)
    run_jobs()
    for name in ("Village", "A third"):
        origin = ingest(POSTS, name)
        assert {entry["reason"]: entry["count"] for entry in origin.report}["excluded"] == 6
        assert "ada" not in found(actor, origin.pool, "bird")
        assert_consistent(origin.pool)
    assert_consistent(other)
    crowd.refresh_from_db()
    assert crowd.choices["pinned"] == []


def test_another_workspace_is_left_alone(actor, outsider, pool, tmp_path):
    people.erase(actor, pool.people.get(author_id="ada"))
    origin = imports.import_files(actor_for(outsider, "elsewhere"), "V", [write_posts(tmp_path / "p", POSTS)])
    assert imports.wait(origin)["added"] == len(POSTS)


def test_erasure_leaves_no_trace(actor, pool, tmp_path):
    file = write_posts(tmp_path / "Zyxwendra Q.jsonl", [*THEIRS, post("zyxwendra7", "")])
    for _ in range(2):
        imports.import_files(actor, pool, [file])
    imports.import_uploads(actor, pool, [SimpleUploadedFile("odd.csv", b"Wer,Was\nzyxwendra7,quuxleflap\n")])
    run_jobs()
    person = pool.people.get(author_id="zyxwendra7")
    crowd = crowds.form(actor, pool, "bird")
    crowd.explanation["expansions"].append({"phrase": "quuxleflap", "weight": 1, "origin": "pool"})
    crowd.explanation["subtopics"].append(
        {"key": "k", "name": "quuxleflap", "phrases": ["quuxleflap", "owl"]}
    )
    crowd.save()
    list(people.export(actor, person))
    assert all(secret in everything_stored(pool) for secret in SECRETS)

    people.erase(actor, person)
    run_jobs()
    assert not [secret for secret in SECRETS if secret in everything_stored(pool)]
    assert actor.workspace.audit_events.filter(action="erased the person", subject=person.pseudonym).exists()


def test_erasure_reaches_the_databases_own_files(transactional_db, actor, ingest):
    pool = ingest([*POSTS, *THEIRS]).pool
    people.erase(actor, pool.people.get(author_id="zyxwendra7"))
    run_jobs()
    assert_consistent(pool)
    if connection.vendor == "sqlite":
        files = list(pool.folder.parent.parent.glob("test.sqlite3*"))
        assert files
        assert not any(b"quuxleflap" in path.read_bytes() for path in files)


@pytest.mark.one_database
def test_sqlites_log_is_emptied_of_erased_text_once_a_long_read_ends(transactional_db, actor, ingest):
    pool = ingest([*POSTS, *THEIRS]).pool
    if connection.vendor == "sqlite":
        path = Path(connection.settings_dict["NAME"])
        with closing(sqlite3.connect(path)) as reader:
            reader.executescript("BEGIN; SELECT count(*) FROM recruit_post")
            people.erase(actor, pool.people.get(author_id="zyxwendra7"))
            run_jobs()
        assert Job.objects.filter(kind=EMPTY_LOG, state="queued").update(due_at=timezone.now()) == 1
        run_jobs()
        assert not any(b"quuxleflap" in each.read_bytes() for each in path.parent.glob(f"{path.name}*"))


@pytest.mark.parametrize("moment", range(5))
def test_an_erasure_during_an_import_holds(actor, pool, ingest, monkeypatch, small_batches, moment):
    writing, transactions = locks.pool_transaction, itertools.count()

    def erasing(*arguments):
        if next(transactions) == moment:
            people.erase(actor, pool.people.get(author_id="ada"))
        return writing(*arguments)

    monkeypatch.setattr(locks, "pool_transaction", erasing)
    origin = ingest([post(who, f"Bird {n}") for n in range(20) for who in ("ada", "ben")])
    assert (origin.added, origin.skipped) == (20, 20)
    assert not pool.people.filter(author_id="ada").exists()
    assert_consistent(pool)


def test_an_erasure_of_a_whole_segments_author_indexes_no_post_twice(
    actor, ingest, monkeypatch, small_batches
):
    writing = locks.pool_transaction

    @contextmanager
    def erasing(*arguments):
        with writing(*arguments) as pool:
            yield pool
        if ada := pool.people.filter(author_id="ada", posts__isnull=False).first():
            people.erase(actor, ada)

    monkeypatch.setattr(locks, "pool_transaction", erasing)
    origin = ingest([*(post("ben", f"Bird {n}") for n in range(15)), post("ada", "An owl")])
    assert (origin.added, origin.skipped) == (15, 1)
    assert_consistent(origin.pool)


def test_an_opt_out_flag_covers_earlier_posts_and_later_imports(pool, ingest, small_batches):
    earlier = [post("shy", f"Bird {n}", name="Shy") for n in range(20)]
    origin = ingest([*earlier, post("shy", "Bye", bio="#noindex"), post("ada", "Bye", opted_out="yes")])
    assert (origin.added, origin.skipped) == (0, 22)
    assert not Person.objects.filter(author_id="shy").exists()
    assert pool.people.get(author_id="ada").opted_out
    assert ingest(earlier).added == 0
    assert_consistent(pool)


@pytest.mark.parametrize(
    ("leave", "signal"), [(people.erase, person_erased), (people.opt_out, person_opted_out)]
)
def test_an_error_in_a_signal_receiver_rolls_back_the_erasure_or_opt_out(actor, pool, leave, signal):
    def refuse(person, **kwargs):
        assert Person.objects.filter(pk=person.pk).exists()
        raise MusterError("Not now.")

    signal.connect(refuse)
    with pytest.raises(MusterError):
        leave(actor, pool.people.get(author_id="ada"))
    signal.disconnect(refuse)
    assert not Exclusion.objects.exists()
    assert "ada" in found(actor, pool, "bird")


def test_an_export_has_everything_from_every_pool(actor, pool, ingest):
    ingest([post("ada", "Elsewhere")], "Other")
    crowds.form(actor, pool, "bird")
    village, other = json.loads(b"".join(people.export(actor, people.find(pool, "ada"))))["pools"]
    assert (village["name"], village["crowds"][0]["query"]) == ("Ada Finch", "bird")
    assert [each["text"] for each in village["posts"]] == [each["text"] for each in POSTS[:6]]
    assert other["posts"] == [{"id": "", "date": None, "text": "Elsewhere"}]


def test_addresses_are_matched_by_id_or_handle_and_never_guessed(actor, pool, ingest, tmp_path):
    ingest([post("7", "Hi", handle="@Seven"), post("ben", "Another Ben", network="elsewhere")])
    people.opt_out(actor, people.find(pool, "gus"))
    table = tmp_path / "addresses.csv"
    rows = ["E-mail;User", "a@x.org;ada", "s@x.org;seven", "b@x.org;ben", "g@x.org;gus", "oops;eli", ";fay"]
    table.write_text("\n".join(rows))
    loaded = addresses.load_addresses(actor, pool, table)
    assert (loaded.updated, loaded.unmatched, loaded.invalid) == (2, [4, 5], [6])
    assert dict(pool.people.exclude(email="").values_list("author_id", "email")) == {
        "ada": "a@x.org",
        "7": "s@x.org",
    }
    with pytest.raises(MusterError, match="several people"):
        people.find(pool, "ben")


@pytest.mark.parametrize("typed", ["Émile", "émile", "@ÉMILE"])
def test_a_handle_with_accents_is_matched_in_any_letter_case(actor, ingest, tmp_path, typed):
    pool = ingest([post("1", "Hi", handle="Émile"), post("2", "Hi", handle="Édith")]).pool
    table = tmp_path / "addresses.csv"
    table.write_text(f"author,email\n{typed},e@x.org", encoding="utf-8")
    addresses.load_addresses(actor, pool, table)
    assert dict(pool.people.values_list("author_id", "email")) == {"1": "e@x.org", "2": ""}


def has_posts(pool, author):
    return pool.people.filter(author_id=author, posts__isnull=False).exists()


@pytest.mark.parametrize("author", ["2", "ann"])
def test_an_opt_out_flag_in_a_table_with_no_network_leaves_other_pools_alone(ingest, author):
    first = ingest([post(author, "An owl")], "First").pool
    second = ingest([post(author, "go", opted_out="yes"), post("9", "Hi")], "Second").pool
    assert has_posts(first, author)
    assert [ingest([post(author, "A wren")], name).added for name in ("First", "Third", second)] == [1, 1, 0]


@pytest.mark.parametrize(
    "who", [{"author": "a@x.org"}, {"author": "2", "email": "a@x.org"}, {"author": "2", "network": "forum"}]
)
def test_an_opt_out_flag_reaches_other_pools_by_email_or_network(ingest, who):
    first = ingest([{**who, "text": "An owl"}], "First").pool
    ingest([{**who, "text": "Bye", "opted_out": "yes"}, post("9", "Hi")], "Second")
    assert not has_posts(first, who["author"])
    assert ingest([{**who, "text": "A wren"}, post("9", "Hi")], "Third").added == 1


@pytest.mark.parametrize("between", [0, 7, 20])
def test_an_opt_out_flag_covers_an_email_address_given_in_an_earlier_row(ingest, small_batches, between):
    theirs, others = post("2", "A wren", email="a@x.org"), [post("9", f"Bird {n}") for n in range(between)]
    origin = ingest([theirs, *others, post("2", "Bye", opted_out="yes"), post("9", "Hi")], "First")
    assert (origin.added, origin.skipped) == (between + 1, 2)
    assert not Person.objects.filter(author_id="2").exists()
    assert_consistent(origin.pool)
    assert ingest([theirs, post("9", "Hi")], "Second").added == 1


def test_an_opt_out_flag_reaches_other_pools_by_a_stored_email_address(ingest):
    theirs = post("2", "A wren", email="a@x.org")
    same = ingest([theirs, post("9", "Hi")], "Same").pool
    namesake = ingest([post("2", "A jay", email="b@x.org")], "Namesake").pool
    ingest([theirs, post("9", "Hi")], "Flagged")
    ingest([post("2", "Bye", opted_out="yes"), post("9", "Again")], "Flagged")
    assert not has_posts(same, "2")
    assert has_posts(namesake, "2")
    assert_consistent(same)


@pytest.mark.parametrize(("leave", "author"), [(people.erase, "2"), (people.opt_out, "user_2")])
def test_erasing_a_serial_id_does_not_affect_the_same_id_in_another_pool(actor, ingest, leave, author):
    theirs, strangers = ([post(author, text), post("9", "Hi")] for text in ("An owl", "A jay"))
    first, second = ingest(theirs, "First").pool, ingest(strangers, "Second").pool
    leave(actor, first.people.get(author_id=author))
    assert (has_posts(first, author), has_posts(second, author)) == (False, True)
    pools.delete(actor, first)
    run_jobs()
    assert [ingest(strangers, name).added for name in ("First", "Third")] == [1, 2]


@pytest.mark.parametrize(
    "ids", [("Ann@X.org", "ann@x.org", "ANN@X.ORG"), ("Ann_B", "@ann_b", "ann_b"), ("Éva", "@ÉVA", "éva")]
)
def test_erasure_holds_however_the_id_is_written(actor, ingest, ids):
    first, second = (ingest([post(author, "An owl")], f"Pool {n}").pool for n, author in enumerate(ids[:2]))
    people.erase(actor, first.people.get())
    assert not second.people.exists()
    assert ingest([post(ids[2], "A wren"), post("ben", "Hi")]).added == 1
