"""Honest work is always paid in the end, and no trick earns more than it."""

from decimal import Decimal

import pytest

from collection.estimation import Tally
from collection.models import Entity, Task
from collection.services.campaigns import attributes
from collection.services.curating import curation
from collection.services.locked_campaign import lock_campaign
from collection.services.paying import ledger, payouts
from collection.services.workers import workers
from muster.errors import MusterError
from recruit.services.pools import pools
from tests.collection.campaigning import (
    TEN_CENTS,
    assert_sound,
    crowd_of,
    distinct_name,
    edit,
    entity,
    fresh,
    hire,
    named,
    say,
    start,
    task_of,
)

ALLOWANCE = ledger.SPARE_ALLOWANCE * TEN_CENTS


@pytest.fixture
def campaign(actor):
    campaign = start(actor, target={"1950s": 1, "1980s": 1, "Other": 0}, size=40, reward=TEN_CENTS)
    yield campaign
    assert_sound(campaign)


def test_a_false_value_earns_no_more_than_the_true_one(actor, campaign):
    honest, liar = hire(campaign, 2)
    for number in range(6):
        say(honest, distinct_name(number), "Other")
        say(liar, distinct_name(-1 - number), "1950s")
    for each in liar.entities.all():
        curation.overrule(actor, each, "Other")
    assert fresh(honest).earned == fresh(liar).earned == ALLOWANCE


@pytest.mark.parametrize("policy", ["steer", "quota"])
def test_unpaid_spares_count_towards_the_cap_and_are_paid_if_they_get_a_place(actor, campaign, policy):
    edit(actor, campaign, cap=5, policy=policy)
    worker = hire(campaign)
    for number in range(5):
        following = say(worker, distinct_name(number), "Other").next
    assert (following.final, fresh(worker).earned) == (True, ALLOWANCE)
    edit(actor, campaign, target={"1950s": 1, "Other": 1})
    assert fresh(worker).earned == 5 * TEN_CENTS


def test_a_rejected_name_is_not_accepted_under_another_value(actor, campaign):
    worker = hire(campaign)
    say(worker, "Made Up")
    curation.reject(actor, entity(campaign, "Made Up"))
    assert "not accepted" in say(worker, "Made Up", "1980s").receipt
    assert not say(hire(campaign), "Made Up", "1980s").accepted
    assert (named(campaign), fresh(campaign).spent) == ([], 0)


def test_an_entity_is_withdrawn_when_everyone_who_named_it_is_blocked(actor, campaign):
    first, second = hire(campaign, 2)
    task = task_of(second)
    say(first, "Made Up")
    say(second, "made-up", task=task)
    for worker in (first, second):
        workers.block(actor, worker)
    assert (named(campaign), fresh(campaign).spent) == ([], 0)


def test_credit_that_the_budget_holds_up_comes_when_it_is_raised(actor, campaign):
    wronged, other = hire(campaign, 2)
    edit(actor, campaign, budget=TEN_CENTS)
    say(wronged, "Vertigo")
    curation.reject(actor, entity(campaign, "Vertigo"))
    say(other, "Giant")
    curation.restore(actor, entity(campaign, "Vertigo"))
    assert (fresh(wronged).earned, ledger.waiting_for_credit(campaign).count()) == (0, 1)
    edit(actor, campaign, budget=Decimal(1))
    assert (fresh(wronged).earned, ledger.waiting_for_credit(campaign).count()) == (TEN_CENTS, 0)


def test_one_worker_cannot_flood_the_review_queue(actor):
    campaign = start(actor, cap=3, extra_fields=[{"name": "Star", "required": True}])
    worker = hire(campaign)
    for number in range(3):
        say(worker, "Vertigo", Star=distinct_name(number))
    with pytest.raises(MusterError, match="not recorded"):
        say(worker, "Vertigo", Star="Novak")


@pytest.mark.parametrize(
    "name",
    [
        "?",
        "- -",
        "N/A",
        "I dont know",
        "none",
        "Nothing.",
        "No sé",
        "can't think of any more",
        "\u3164",
        "\u2800",
    ],
)
def test_placeholders_and_invisible_names_are_refused(campaign, name):
    with pytest.raises(MusterError) as refusal:
        say(hire(campaign), name)
    assert (refusal.value.field, campaign.entities.count()) == ("name", 0)


def test_a_payout_omits_flagged_credit_and_a_later_rejection_does_not_reduce_it(actor, campaign):
    worker = hire(campaign)
    for name in ("Vertigo", "Doubted"):
        say(worker, name)
    with lock_campaign(campaign.pk) as locked:
        campaign.entities.filter(name="Doubted").update(state=Entity.State.FLAGGED)
        locked.update_list()
    assert payouts.pay_out(actor, campaign, "plain").total == TEN_CENTS
    say(worker, "Giant")
    for name in ("Vertigo", "Doubted"):
        curation.reject(actor, entity(campaign, name))
    assert payouts.pay_out(actor, campaign, "plain").total == TEN_CENTS


def test_a_pool_stays_while_its_people_are_owed_money(actor):
    crowd = crowd_of(actor.workspace, 1)
    campaign = start(actor, crowd, reward=TEN_CENTS)
    campaign.workers.update(consented=True)
    say(campaign.workers.get(), "Vertigo")
    with pytest.raises(MusterError, match="still owed"):
        pools.delete(actor, crowd.pool)
    payouts.pay_out(actor, campaign, "plain")
    pools.delete(actor, crowd.pool)


def test_a_renamed_value_keeps_its_entities_tallies_and_live_tasks(actor, campaign):
    worker = hire(campaign)
    say(worker, "Vertigo")
    attributes.rename_value(actor, campaign, "1950s", "Fifties")
    assert "Fifties" in fresh(worker).tasks.get(state=Task.State.OPEN).asked_for
    say(worker, "Giant", "Fifties")
    assert Tally.from_json(fresh(worker).tally).answers == {campaign.values.get(name="Fifties").key: 2}
    assert [entity.values for entity in campaign.entities.all()] == [{"decade": "Fifties"}] * 2
    with pytest.raises(MusterError, match="already a value"):
        attributes.rename_value(actor, campaign, "Fifties", "other")
