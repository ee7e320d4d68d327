"""Attaching, replacing and removing reference lists."""

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from collection.models import ReferenceList, ReferenceName, ReferenceRow
from collection.services.campaigns import campaigns, reference_loading, references
from collection.services.curating import confirmation, curation, reference_links
from muster.errors import MusterError
from muster.jobs.execution import execute
from muster.jobs.models import Job
from muster.jobs.services import restart
from recruit.services.graphs import graphs
from tests.collection.campaigning import (
    TEN_CENTS,
    assert_sound,
    edit,
    entity,
    fresh,
    hire,
    named,
    say,
    start,
)
from tests.collection.references import FILMS, attach, film_campaign, send
from tests.conftest import run_jobs
from tests.recruit.app.test_large_pools import plan_of


def ids(campaign):
    return dict(campaign.entities.exclude(state="merged").values_list("name", "reference_id"))


def test_earlier_entities_are_linked_where_one_row_fits(actor):
    campaign = film_campaign(actor)
    first, second = hire(campaign, 2)
    send(first, "Sueurs froides", decade="1957", genre="Thriller", director="Hitch")
    send(second, "Vertigo", decade="1958", genre="Thriller", director="Hitch")
    send(first, "the fly", decade="1986", genre="Horror", director="Cronenberg")
    send(first, "Aliens", decade="1956", genre="Horror", director="Somebody")
    send(first, "Them!", decade="1954", genre="Horror", director="Douglas")
    attach(actor, campaign, other_names="refuse")
    assert ids(campaign) == {"Vertigo": "f1", "The Fly": "f3", "Aliens": None, "Them!": None}
    assert (len(named(campaign)), fresh(second).earned) == (4, 0)
    assert entity(campaign, "Aliens").values["decade"] == "1950s"

    reference_links.link(actor, entity(campaign, "Aliens"), "f4")
    assert entity(campaign, "Aliens").values == {"decade": "1980s", "genre": "Horror"}
    for wrong in ("f99", "f6"):
        with pytest.raises(MusterError):
            reference_links.link(actor, entity(campaign, "Them!"), wrong)
    assert_sound(campaign)


if connection.vendor == "sqlite":

    def test_linking_finds_namesakes_without_reading_all_the_entities(actor):
        campaign = start(actor)
        say(hire(campaign), "Kensington")
        with CaptureQueriesContext(connection) as queries:
            attach(actor, campaign, "Kensington\nKennington\n")
        [by_key] = [each["sql"] for each in queries if '"collection_entity"."key" =' in each["sql"]]
        assert "key=?" in plan_of(by_key)


def test_lookalikes_with_two_ids_need_no_review(actor):
    campaign = start(actor, reward=TEN_CENTS)
    worker = hire(campaign)
    for name in ("Kensington", "Kennington"):
        say(worker, name)
    assert (campaign.reviews.count(), fresh(worker).earned) == (1, TEN_CENTS)
    attach(actor, campaign, "Kensington\nKennington\n")
    assert (campaign.reviews.count(), fresh(worker).earned) == (0, 2 * TEN_CENTS)


def test_a_replacement_corrects_values_frees_held_names_and_trusts_no_old_id(actor):
    campaign = film_campaign(actor)
    attach(actor, campaign)
    worker = hire(campaign)
    send(worker, "Vertigo")
    send(worker, "Aliens")
    send(worker, "Them!", decade="1954", genre="Horror", director="Douglas")
    attach(actor, campaign, "id,name,year,genre\nf1,Vertigo,1988,Horror\nf4,Them!,1954,Horror\n")
    assert ids(campaign) == {"Vertigo": "f1", "Aliens": None, "Them!": "f4"}
    assert entity(campaign, "Vertigo").values == {"decade": "1980s", "genre": "Horror"}
    assert (fresh(worker).earned, ReferenceRow.objects.count()) == (3 * TEN_CENTS, 2)
    assert_sound(campaign)

    references.remove(actor, campaign)
    run_jobs()
    assert (set(ids(campaign).values()), len(named(campaign))) == ({None}, 3)
    assert not confirmation.confirmations(fresh(campaign))
    assert not ReferenceList.objects.exists()
    assert not ReferenceName.objects.exists()


def test_a_fault_far_down_a_replacement_leaves_the_list_in_use(actor, monkeypatch):
    monkeypatch.setattr(references, "ROWS_CHECKED_AT_ONCE", 1)
    monkeypatch.setattr(reference_loading, "BATCH", 2)
    campaign = film_campaign(actor)
    first = attach(actor, campaign)
    second = attach(actor, campaign, FILMS + "f1,Tron,,1982,Thriller,,\n")
    assert ("line 9" in second.job.error, campaign.reference_list) == (True, first)
    assert send(hire(campaign), "Vertigo").accepted


def test_a_load_that_is_cut_short_can_run_again(actor, monkeypatch):
    campaign = film_campaign(actor)
    with monkeypatch.context() as patch:
        patch.setattr(references, "put_in_use", lambda *_: int("stop here"))
        reference = references.attach_table(
            actor, campaign, ContentFile(FILMS.encode(), "f.csv"), "review", {}
        )
        execute(reference.job_id)
    assert fresh(campaign).reference_list is None
    for _ in range(2):
        restart(Job.objects.filter(pk=reference.job_id))
        run_jobs()
        assert fresh(reference.job).state == "done"
        assert fresh(campaign).reference_list.row_count == ReferenceRow.objects.count() == 7
    assert not (references.folder(actor.workspace.pk) / reference.source["upload"]).exists()


def test_deleting_the_campaign_deletes_its_lists(actor):
    campaign = start(actor)
    attach(actor, campaign)
    waiting = references.attach_table(actor, campaign, ContentFile(b"Rope", "f.csv"), "review", {})
    campaigns.delete(actor, campaign)
    run_jobs()
    assert not ReferenceList.objects.exists()
    assert not ReferenceRow.objects.exists()
    assert not (references.folder(actor.workspace.pk) / waiting.source["upload"]).exists()


def test_a_column_can_be_chosen_and_outlasts_renaming_its_attribute(actor):
    campaign = start(actor)
    reference = attach(actor, campaign, "name,decade,made\nVertigo,5,1958\nJaws,7,1975\n")
    assert reference.columns == {}
    references.change(actor, campaign, None, {"decade": "made"})
    edit(actor, campaign, attribute="era")
    assert send(hire(campaign), "Vertigo").accepted
    [fit] = references.column_fits(campaign, fresh(reference))
    assert (fit.filled, fit.refused, fit.refused_examples) == (0.5, 0.5, ["1975"])
    with pytest.raises(MusterError, match="No column"):
        references.change(actor, campaign, None, {"era": "nothing"})


def test_wordnet_under_a_concept_merges_latin_names_and_gives_kinds(actor):
    campaign = start(actor, attribute="kind", target={"bird of prey": 1, "seabird": 1, "Other": 1}, size=30)
    references.attach_graph(actor, campaign, None, "refuse", "bird")
    run_jobs()
    worker = hire(campaign)
    assert send(worker, "Pandion haliaetus").accepted
    assert entity(campaign, "osprey").values == {"kind": "bird of prey"}
    assert "already have" in send(worker, "Osprey").receipt
    assert "not one that" in send(worker, "badger").receipt
    assert send(worker, "ostrich").follow_up.attributes == ["kind"]
    with pytest.raises(MusterError, match="Nothing in that graph"):
        references.attach_graph(actor, campaign, None, "refuse", "zzyzx")


def test_a_list_outlasts_its_graph(actor):
    table = b"id,name,aliases,type\nQ60,New York City,NYC,city\nQ1,Hudson,,river\n"
    graph = graphs.add_upload(actor, ContentFile(table, "places.csv"))
    run_jobs()
    campaign, late = start(actor), start(actor)
    references.attach_graph(actor, campaign, fresh(graph), "refuse", "city")
    run_jobs()
    unloaded = references.attach_graph(actor, late, fresh(graph), "refuse")
    graphs.delete(actor, fresh(graph))
    run_jobs()
    for name in ("NYC", "Hudson"):
        say(hire(campaign), name)
    assert ids(campaign) == {"New York City": "Q60"}
    assert "deleted" in fresh(unloaded.job).error


@pytest.mark.parametrize(("table", "reference_id"), [(FILMS, "f1"), ("id,name\nf1,Vertigo", None)])
def test_namesakes_that_were_kept_apart_are_not_merged_into_one_row(actor, table, reference_id):
    campaign = film_campaign(actor)
    first, second = hire(campaign, 2)
    send(first, "Vertigo", decade="1951", genre="Thriller", director="Somebody")
    send(second, "Vertigo", decade="1958", genre="Thriller", director="Alfred Hitchcock")
    curation.resolve(actor, curation.open_reviews(campaign).get(), same=False)
    attach(actor, campaign, table)
    collected = campaign.entities.filter(state="collected")
    assert {each.details["Year"]: each.reference_id for each in collected} == {
        "1951": None,
        "1958": reference_id,
    }
    assert fresh(first).earned == fresh(second).earned == TEN_CENTS


def test_a_row_whose_value_is_no_longer_collected_confirms_nothing(actor):
    campaign = film_campaign(actor)
    attach(actor, campaign)
    send(hire(campaign), "Vertigo")
    attach(actor, campaign, FILMS.replace("1958,Thriller", "1975,Thriller"))
    assert ids(campaign) == {"Vertigo": None}


def test_a_name_from_a_removed_list_is_not_outvoted_by_the_alias_that_was_typed(actor):
    campaign = film_campaign(actor)
    attach(actor, campaign)
    send(hire(campaign), "sueurs froides")
    references.remove(actor, campaign)
    curation.overrule(actor, entity(campaign, "Vertigo"), {"genre": "Horror"})
    assert named(campaign) == ["Vertigo"]
