from importlib import import_module

import pytest
from django.apps import apps
from django.utils.crypto import salted_hmac

from recruit.models import Person, Pool
from recruit.services.imports import imports
from recruit.services.people import people
from recruit.services.people.exclusions import Author, excluded_among
from recruit.services.people.matches import matches_of
from recruit.sources.ids import fold_id
from tests.conftest import run_jobs
from tests.recruit.app.community import HERON, NEW, assert_consistent, is_out, post, stored


@pytest.fixture
def here(workspace):
    return Pool.objects.create(workspace=workspace, name="Here")


@pytest.fixture
def there(workspace):
    return Pool.objects.create(workspace=workspace, name="There")


def test_spellings_of_an_id_fold_to_one():
    assert {fold_id(text) for text in ("Straße_É", "@STRASSE_E\u0301", "\uff20strasse_é")} == {"strasse_é"}
    assert len(fold_id("ß" * 255)) == 255


def test_authors_are_not_read_while_nobody_has_left(here):
    authors = iter([Author("table", "ann")])
    assert excluded_among(here, authors) == set()
    assert next(authors)


@pytest.mark.parametrize("leave", [people.erase, people.opt_out])
def test_an_exclusion_matches_the_persons_posts_in_any_pool_and_nobody_elses(
    actor, here, there, leave, settings
):
    leave(
        actor,
        stored(here, "table", "2", f"> Seen any?\n<b>{HERON}</b> &amp; more", "Thanks!", name="Mira Fen"),
    )
    settings.SECRET_KEY = "another key"
    texts = [f"{HERON.upper()} & more", NEW]
    assert (is_out(here, "table", "2"), is_out(there, "table", "2")) == (True, False)
    for pool in (here, there):
        assert is_out(pool, "survey", "2", texts=["Thanks!"])
        assert not is_out(pool, "survey", "2", texts=["Thanks!", NEW])
        assert not is_out(pool, "table", "A co-author", texts=texts)
        assert is_out(pool, "forum", "2", texts=texts)
        assert is_out(pool, "table:b", "2", texts=texts)
        assert is_out(pool, "telegram", "user7001", name="mira fen", texts=texts)
    assert is_out(there, "telegram", "user7001")


@pytest.mark.parametrize("author_id", ["48213377", "ann_b", "ann@example.org"])
@pytest.mark.parametrize(("before", "after"), [("table", "table"), ("table", "forum"), ("forum", "table")])
def test_a_distinctive_id_holds_with_or_without_a_site(actor, here, there, author_id, before, after):
    people.erase(actor, stored(here, before, author_id, HERON))
    assert all(is_out(pool, after, author_id.upper()) for pool in (here, there))


def test_a_name_is_not_taken_for_one_on_another_site(actor, here, there):
    people.erase(actor, stored(here, "reddit", "ann", HERON, name="Ann Lee"))
    assert not is_out(here, "twitter", "77", name="Ann Lee", handle="ann")
    assert not is_out(there, "table", "Ann Lee")


def test_an_address_holds_under_any_id_unless_others_share_it(actor, here, there):
    people.erase(actor, stored(here, "table", "1", HERON, email="ann@x.org"))
    stored(here, "table", "3", NEW, email="office@x.org")
    people.erase(actor, stored(here, "table", "2", HERON, email="office@x.org"), also=[])
    assert is_out(there, "slack", "U1", email="Ann@x.org")
    assert not is_out(there, "slack", "U3", email="office@x.org")


def test_earlier_details_lead_to_their_own_rows_and_no_others(actor, ingest, there):
    ingest([post("7", HERON, email="old@x.org", name="Ann Lee")])
    ann = ingest([post("7", "Owls again", email="new@x.org", name="Ann Lee")]).pool.people.get()
    copy = stored(there, "table", "7", HERON)
    unsure = stored(there, "slack", "U1", email="old@x.org")
    assert {each.person: each.certain for each in matches_of(ann)} == {copy: True, unsure: False}
    people.erase(actor, ann, also=[unsure.pk])
    assert not Person.objects.exists()


def test_erasure_removes_an_earlier_name_from_file_names(actor, ingest):
    first = ingest([post("7", HERON, name="Ann Lee")])
    first.pool.imports.update(title="ann_lee.jsonl")
    people.erase(actor, ingest([post("7", HERON, name="Ann Roe")]).pool.people.get())
    first.refresh_from_db()
    assert first.title == "(erased).jsonl"


def test_an_earlier_address_counts_only_with_their_name_or_posts(actor, ingest, there):
    ingest([post("7", HERON, email="old@x.org", name="Ann Lee")])
    people.erase(actor, ingest([post("7", "Owls", email="new@x.org", name="Ann Lee")]).pool.people.get())
    assert is_out(there, "table", "old@x.org", texts=[HERON])
    assert is_out(there, "slack", "U1", name="Ann Lee", email="old@x.org")
    assert not is_out(there, "slack", "U2", name="Ben", email="old@x.org")


@pytest.mark.parametrize(
    "spellings",
    [
        ("007", "7"),
        ("u/ann", "ann"),
        ("Lee, Ann", "Ann  Lee"),
        ("Ann <ann@x.org>", "ann@x.org"),
        (r"\u00c9mile Tern", "Émile Tern"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_respelt_id_is_excluded_only_if_it_comes_with_the_persons_posts(
    actor, here, there, spellings, order
):
    before, after = spellings[::order]
    people.erase(actor, stored(here, "table", before, HERON))
    assert is_out(there, "table", after, texts=[HERON])
    assert not is_out(there, "table", after)


def test_a_stock_phrase_does_not_make_two_respondents_one(actor, here, there):
    stock = "I would rather not answer that"
    ann = stored(here, "table", "2", stock, HERON, "Owls call from the old barn")
    texts = [stock, NEW, "Rye needs a longer rest"]
    stranger = stored(there, "table", "2", *texts)
    people.erase(actor, ann, also=[])
    assert Person.objects.get() == stranger
    assert not is_out(there, "table", "2", texts=texts)
    assert is_out(there, "table", "2", texts=[stock, HERON])


@pytest.mark.parametrize("author", ["heronfan", "heronfan77"])
def test_their_rows_stay_out_when_a_fuller_export_adds_an_id(actor, here, tmp_path, author):
    people.erase(actor, stored(here, "table", author, HERON))
    path = tmp_path / "full.csv"
    path.write_text(f"author_id,author,name,text\n77,{author},Ann Lee,{HERON}\n78,owlfan,Ben,{NEW}\n")
    imports.import_files(actor, "Again", [path])
    run_jobs()
    assert Person.objects.get().author_id == "78"


def test_somebody_who_was_erased_under_an_unread_list_stays_out(actor, here, tmp_path):
    people.erase(actor, stored(here, "table", r"['Jos\xe9 Tern']", HERON))
    path = tmp_path / "lists.csv"
    path.write_text(f"author,text\n['Jos\\xe9 Tern'],{HERON}\n['Ben Owl'],An owl called.\n")
    imports.import_files(actor, "Again", [path])
    run_jobs()
    assert Person.objects.get().author_id == "Ben Owl"


def test_a_recognisable_row_may_come_in_a_later_batch(actor, ingest, small_batches):
    people.erase(actor, ingest([post("2", HERON), post("9", "Hi")]).pool.people.get(author_id="2"))
    news = [post(who, f"Bird number {n}") for n in range(30) for who in ("2", "9")]
    origin = ingest([*news[:30], post("2", HERON), *news[30:]], "Other")
    assert (origin.added, origin.skipped) == (30, 31)
    assert not Person.objects.filter(author_id="2").exists()
    assert_consistent(origin.pool)


def test_those_whom_the_first_release_excluded_stay_out(here, there, settings):
    marks = [f"table\0{author}\0pool {here.pk}" for author in ("2", "48213377")]
    for mark in (*marks, "table\0mira fen\0anywhere", "reddit\0straße"):
        digest = salted_hmac("recruit.exclusions", f"{here.workspace_id}\0{mark}", algorithm="sha256")
        here.workspace.exclusions.create(digest=digest.hexdigest(), reason="erased")
    import_module("recruit.migrations.0003_recognise_people").keep_exclusion_keys(apps, None)
    settings.SECRET_KEY = "another key"
    assert is_out(there, "telegram", "user7001", name="Mira Fen")
    assert is_out(there, "reddit", "t2_abc", handle="Straße")
    assert is_out(there, "table", "48213377")
    assert is_out(here, "forum", "2")
    assert not is_out(there, "table", "2")
    assert not is_out(here, "table:b", "2")
