"""No name is lost, and none is paid for twice."""

import pytest
from django.http import Http404

from collection.estimation import Tally
from collection.models import Entity
from collection.services.curating import confirmation, curation, known
from collection.services.paying import ledger, payouts
from collection.services.working import answering, comparing
from muster.errors import MusterError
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
    task_of,
)
from tests.conftest import run_jobs


@pytest.fixture
def campaign(actor):
    campaign = start(actor, size=40, reward=TEN_CENTS, extra_fields=[{"name": "Where", "required": False}])
    yield campaign
    assert_sound(campaign)


def reply(worker, turn, *, same):
    pair = turn.lookalikes[0]
    return comparing.compare(worker, pair.entity_id, pair.other_id if same else None)


def settle(actor, campaign, *, same):
    return curation.resolve_many(actor, campaign, {each.pk: same for each in campaign.reviews.all()})


def test_a_lookalike_that_the_worker_calls_the_same_is_a_mention(campaign):
    first, second = hire(campaign, 2)
    say(first, "Kensington")
    turn = reply(second, say(second, "Kensingtn"), same=True)
    assert "already have “Kensington”" in turn.receipt
    assert (named(campaign), entity(campaign, "Kensington").mentions) == (["Kensington"], 2)
    assert (fresh(second).earned, fresh(second).contributed, second.answers.get().outcome) == (
        0,
        0,
        "mention",
    )
    assert Tally.from_json(fresh(second).tally).repeats == {campaign.values.get(name="1950s").key: 1}
    assert not campaign.reviews.exists()


def test_misspelling_a_name_that_one_was_shown_does_not_confirm_it(campaign):
    first, second = hire(campaign, 2)
    say(first, "Kensington")
    reply(second, say(second, "Kensingtn"), same=True)
    assert confirmation.confirmations(campaign)[entity(campaign, "Kensington").pk] == "unconfirmed"


@pytest.mark.parametrize("replies", [True, False])
@pytest.mark.parametrize(("same", "earned"), [(True, 0), (False, TEN_CENTS)])
def test_a_lookalike_waits_for_review_unless_the_worker_calls_it_the_same(
    actor, campaign, replies, same, earned
):
    first, second = hire(campaign, 2)
    say(first, "Kingston")
    turn = say(second, "Kinston")
    if replies:
        reply(second, turn, same=False)
    edit(actor, campaign, size=42)
    assert (named(campaign), fresh(second).earned) == (["Kingston", "Kinston"], 0)
    assert campaign.reviews.get().worker_says_different == replies
    assert not ledger.waiting_for_credit(campaign).exists()
    assert payouts.pay_out(actor, campaign, "plain").total == TEN_CENTS
    settle(actor, campaign, same=same)
    assert (len(named(campaign)), fresh(second).earned) == (2 - same, earned)


def test_a_name_that_one_worker_merged_can_be_kept_apart_by_the_next(actor, campaign):
    first, careless, local = hire(campaign, 3)
    say(first, "Kingston")
    reply(careless, say(careless, "Kinston"), same=True)
    reply(local, say(local, "Kinston"), same=False)
    settle(actor, campaign, same=False)
    assert (named(campaign), fresh(local).earned) == (["Kingston", "Kinston"], TEN_CENTS)


def test_a_reload_asks_again_and_only_the_giver_can_reply(campaign):
    first, second = hire(campaign, 2)
    say(first, "Kingston")
    task = task_of(second)
    turn = say(second, "Kinston", task=task)
    assert say(second, "Kinston", task=task).lookalikes == turn.lookalikes
    with pytest.raises(Http404):
        reply(first, turn, same=True)
    with pytest.raises(MusterError, match="not one of"):
        comparing.compare(second, turn.lookalikes[0].entity_id, 0)
    reply(second, turn, same=False)
    reply(second, turn, same=True)
    assert named(campaign) == ["Kingston", "Kinston"]


def test_a_name_that_fits_two_entities_can_be_either(actor, campaign):
    first, second = hire(campaign, 2)
    say(first, "Dune (1984)")
    say(first, "Dune (2021)")
    _, later = say(second, "Dune").lookalikes
    comparing.compare(second, later.entity_id, later.other_id)
    assert entity(campaign, "Dune").root.name == "Dune (2021)"
    assert not campaign.reviews.exists()


def test_every_branch_of_a_chain_is_kept_and_paid(actor, campaign):
    worker = hire(campaign)
    streets = ["Broadway", "Fulton Street", "Madison Square"]
    for street in streets:
        say(worker, "Shake Shack", Where=street)
    assert campaign.entities.get(state="collected").details == {"Where": "Broadway"}
    settle(actor, campaign, same=False)
    assert sorted(each.details["Where"] for each in campaign.entities.filter(state="collected")) == streets
    assert fresh(worker).earned == 3 * TEN_CENTS


def test_a_namesake_that_its_worker_calls_different_has_no_vote(campaign):
    first, second, third = hire(campaign, 3)
    say(first, "Dune", "1980s")
    reply(second, say(second, "Dune", "1950s"), same=False)
    say(third, "Dune", "1950s")
    dune = campaign.entities.get(state="collected")
    assert (str(dune.combination), dune.mentions) == ("1980s", 1)


@pytest.mark.parametrize("name", ["Eider", "Eiders"])
@pytest.mark.parametrize("same", [True, False])
def test_a_rejected_name_comes_back_only_through_review(actor, campaign, name, same):
    first, second = hire(campaign, 2)
    say(first, "Eider")
    curation.reject(actor, entity(campaign, "Eider"))
    say(second, name, "1980s")
    assert (fresh(campaign).spent, curation.open_reviews(campaign).count()) == (0, 1)
    settle(actor, campaign, same=same)
    assert (named(campaign), fresh(campaign).spent) == (([], 0) if same else ([name], TEN_CENTS))


def test_a_misspelling_of_a_loaded_name_is_never_paid(actor, campaign):
    known.load(actor, campaign, [("Puffin", ""), ("Kingston", ""), ("Kinston", "")])
    run_jobs()
    say(hire(campaign), "Pufin")
    settle(actor, campaign, same=True)
    assert (named(campaign), fresh(campaign).spent) == ([], 0)
    assert named(campaign, "known") == ["Kingston", "Kinston", "Puffin"]


@pytest.mark.parametrize("pair", [("Puma", "Cougar"), ("Cougar", "Puma")])
def test_a_merge_pays_the_first_alone_and_undoing_it_pays_both(actor, campaign, pair):
    first, second = hire(campaign, 2)
    say(first, "Puma")
    say(second, "Cougar")
    merged, into = (entity(campaign, name) for name in pair)
    curation.merge(actor, merged, into)
    curation.reject(actor, into)
    curation.restore(actor, into)
    assert (fresh(first).earned, fresh(second).earned) == (TEN_CENTS, 0)
    curation.unmerge(actor, merged)
    assert (named(campaign), fresh(campaign).spent) == (["Cougar", "Puma"], 2 * TEN_CENTS)


def test_the_most_given_spelling_and_field_are_shown(campaign):
    first, *others = hire(campaign, 3)
    say(first, "Kittywake", Where="Clifs")
    for worker, shown in zip(others, ["Kittywake", "Kittiwake"], strict=True):
        reply(worker, say(worker, "Kittiwake", Where="Cliffs"), same=True)
        assert named(campaign) == [shown]
    assert campaign.entities.get(state="collected").details == {"Where": "Cliffs"}
    assert task_of(hire(campaign)).avoid == ["Kittiwake"]
    assert not say(hire(campaign), "Kittywake").accepted


def test_a_correction_outlasts_later_answers_until_it_is_undone(actor, campaign):
    first, second = hire(campaign, 2)
    say(first, "Kittywake", Where="Clifs")
    bird = entity(campaign, "Kittywake")
    curation.correct(actor, bird, {"name": " Rissa  tridactyla", "details": {"Where": "Cliffs"}})
    assert not say(second, "Kittywake").accepted
    assert say(second, "Rissa tridactila").lookalikes[0].other == bird
    assert (fresh(bird).name, fresh(bird).details) == ("Rissa tridactyla", {"Where": "Cliffs"})
    curation.correct(actor, bird, {"name": None, "details": {"Where": None}})
    assert (fresh(bird).name, fresh(bird).details) == ("Kittywake", {"Where": "Clifs"})


def test_a_correction_is_checked_and_one_that_makes_a_twin_is_reviewed(actor, campaign):
    worker = hire(campaign)
    say(worker, "Puma")
    say(worker, "Cougar")
    cougar = entity(campaign, "Cougar")
    for bad in ({"name": " "}, {"details": {"When": "Now"}}):
        with pytest.raises(MusterError):
            curation.correct(actor, cougar, bad)
    assert (fresh(cougar).name, fresh(cougar).details) == ("Cougar", {})
    curation.correct(actor, cougar, {"name": "Puma"})
    settle(actor, campaign, same=True)
    assert (named(campaign), fresh(worker).earned) == (["Puma"], TEN_CENTS)


def test_quotation_marks_allow_a_name_that_looks_like_a_placeholder(campaign):
    worker = hire(campaign)
    with pytest.raises(MusterError, match="quotation marks"):
        say(worker, "Nope")
    answering.answer(worker, task_of(worker).pk, "“Nope”", "1950s")
    assert named(campaign) == ["Nope"]


def test_one_form_resolves_several_reviews_and_leaves_those_it_did_not_show(campaign, admin_client):
    worker = hire(campaign)
    for name in ("Kingston", "Kinston", "Stratford", "Stretford", "Puffin", "Pufin"):
        say(worker, name)
    *towns, bird = campaign.reviews.order_by("pk").values_list("pk", flat=True)
    sent = {"pair": [towns[0], bird], f"pair.{bird}": "same", "rest": "different"}
    admin_client.post(f"{campaign.get_absolute_url()}review/many/", sent)
    assert named(campaign, Entity.State.MERGED) == ["Pufin"]
    assert campaign.reviews.get().entity.name == "Stretford"
