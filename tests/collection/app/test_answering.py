from decimal import Decimal

import pytest
from django.http import Http404

from collection.estimation import Tally
from collection.models import Entity, Task
from collection.policies import POLICIES
from collection.services.campaigns import campaigns
from collection.services.paying import ledger
from collection.services.working import answering, assigning, planning
from collection.statuses import Wait
from muster.errors import MusterError
from tests.collection.campaigning import (
    TEN_CENTS,
    assert_sound,
    distinct_name,
    edit,
    expire,
    fresh,
    hire,
    named,
    say,
    start,
    task_of,
)


@pytest.fixture
def campaign(actor):
    campaign = start(actor, reward=TEN_CENTS)
    yield campaign
    assert_sound(campaign)


def test_a_new_entity_is_collected_and_credited(campaign):
    worker = hire(campaign)
    turn = say(worker, "  Rear \t Window ")
    assert turn.accepted
    assert named(campaign) == ["Rear Window"]
    assert fresh(worker).earned == TEN_CENTS
    assert isinstance(turn.next, Task)


def test_only_values_with_room_are_asked_for_and_the_campaign_stops_at_its_target(campaign):
    worker = hire(campaign)
    say(worker, "Vertigo")
    assert say(worker, "Rashomon").next.asked_for == ["1980s"]
    say(worker, "Aliens", "1980s")
    assert say(worker, "Brazil", "1980s").next.final
    assert fresh(campaign).state == "complete"


def test_an_entity_whose_value_filled_meanwhile_is_a_paid_spare(campaign):
    slow, quick = hire(campaign, 2)
    task = task_of(slow)
    say(quick, "Vertigo")
    say(quick, "Rashomon")
    say(slow, "Giant", task=task)
    assert named(campaign, "spare") == ["Giant"]
    assert (fresh(slow).earned, fresh(slow).unasked_spares) == (TEN_CENTS, 0)


def test_spares_that_were_not_asked_for_are_paid_up_to_the_allowance(campaign):
    filler, stubborn = hire(campaign, 2)
    say(filler, "Vertigo")
    say(filler, "Rashomon")
    receipts = [say(stubborn, distinct_name(n)).receipt for n in range(ledger.SPARE_ALLOWANCE + 1)]
    assert len(named(campaign, "spare")) == ledger.SPARE_ALLOWANCE + 1
    assert fresh(stubborn).earned == ledger.SPARE_ALLOWANCE * TEN_CENTS
    assert ["earns nothing" in receipt for receipt in receipts] == [False, False, False, True]


@pytest.mark.parametrize("spelling", ["Rear Window", "rear  window", "REAR-WINDOW.", "R\u0435ar Wind\u043ew"])
def test_a_repeat_is_a_mention_and_the_task_stays_open(campaign, spelling):
    first, second = hire(campaign, 2)
    task = task_of(second)
    say(first, "Rear Window")
    turn = say(second, spelling, task=task)
    assert "already have “Rear Window”" in turn.receipt
    assert turn.next == task
    assert campaign.entities.get(state="collected").mentions == 2
    assert fresh(second).earned == 0
    assert Tally.from_json(fresh(second).tally).repeats == {campaign.values.get(name="1950s").key: 1}


def test_a_name_on_the_avoid_list_is_no_mention(campaign):
    first, second = hire(campaign, 2)
    say(first, "Vertigo")
    assert task_of(second).avoid == ["Vertigo"]
    assert "already have" in say(second, "Vertigo").receipt
    assert not second.answers.exists()


@pytest.mark.parametrize("value", ["1950s", "1980s"])
def test_sending_a_repeat_again_and_again_records_it_once(campaign, value):
    first, second = hire(campaign, 2)
    task = task_of(second)
    say(first, "Vertigo")
    for _ in range(3):
        say(second, "vertigo.", value, task=task)
    assert second.answers.count() == 1


def test_a_refresh_makes_one_answer_and_one_credit(campaign):
    worker = hire(campaign)
    task = task_of(worker)
    first, again = say(worker, "Vertigo", task=task), say(worker, "Vertigo", task=task)
    assert first.next == again.next
    assert (worker.answers.count(), fresh(worker).earned) == (1, TEN_CENTS)
    with pytest.raises(MusterError, match="not recorded"):
        say(worker, "Rashomon", task=task)


def test_reloading_reserves_one_task(campaign):
    worker = hire(campaign)
    assert len({task_of(worker).pk for _ in range(5)}) == 1


def test_passes_are_unpaid_and_end_the_tasks_until_the_worker_asks_for_more(campaign):
    worker = hire(campaign)
    following = task_of(worker)
    while isinstance(following, Task):
        following = answering.pass_task(worker, following.pk).next
    assert following.final
    assert fresh(worker).earned == 0
    assert isinstance(assigning.next_task(worker, remembered_more=True).next, Task)


@pytest.mark.parametrize(
    ("name", "value", "field"),
    [
        (" ", "1950s", "name"),
        ("\u200b\0", "1950s", "name"),
        ("x" * 301, "1950s", "name"),
        ("Up", "2000s", "value"),
        ("Up", "", "value"),
    ],
)
def test_blank_names_and_invented_values_are_refused(campaign, name, value, field):
    with pytest.raises(MusterError) as refusal:
        say(hire(campaign), name, value)
    assert refusal.value.field == field
    assert not campaign.entities.exists()


def test_extra_fields_are_required_and_kept(actor):
    fields = [{"name": "Director", "required": True}, {"name": "Star", "required": False}]
    worker = hire(start(actor, extra_fields=fields))
    with pytest.raises(MusterError, match="Director"):
        say(worker, "Vertigo", Star="Novak")
    say(worker, "Vertigo", Director="Hitchcock", Star=" ")
    assert Entity.objects.get().details == {"Director": "Hitchcock"}


def test_nobody_can_answer_another_workers_task(campaign):
    holder, other = hire(campaign, 2)
    with pytest.raises(Http404):
        say(other, "Vertigo", task=task_of(holder))


def test_a_reservation_holds_the_budget_until_it_expires_and_only_the_finisher_is_paid(actor, campaign):
    edit(actor, campaign, budget=TEN_CENTS)
    leaver, finisher = hire(campaign, 2)
    abandoned = task_of(leaver)
    assert task_of(finisher) == Wait.BUDGET_HELD
    expire(abandoned)
    taken = task_of(finisher)
    with pytest.raises(MusterError, match="gone to someone else"):
        say(leaver, "Giant", task=abandoned)
    assert say(finisher, "Vertigo", task=taken).next == Wait.BUDGET_SPENT
    assert (fresh(leaver).earned, fresh(finisher).earned) == (0, TEN_CENTS)


def test_an_expired_task_counts_while_there_is_room_for_it(campaign):
    worker = hire(campaign)
    task = task_of(worker)
    expire(task)
    assert say(worker, "Vertigo", task=task).accepted


def test_closing_honours_live_tasks_and_refuses_expired_ones(actor, campaign):
    prompt, late = hire(campaign, 2)
    live, stale = task_of(prompt), task_of(late)
    expire(stale)
    campaigns.set_state(actor, campaign, "closed")
    turn = say(prompt, "Vertigo", task=live)
    assert turn.accepted
    assert isinstance(turn.next, Wait)
    with pytest.raises(MusterError, match="This list has closed"):
        say(late, "Giant", task=stale)


def test_the_cap_holds_even_through_old_tasks(actor, campaign):
    edit(actor, campaign, cap=1)
    worker = hire(campaign)
    old = task_of(worker)
    expire(old)
    assert say(worker, "Vertigo").next == Wait.AT_CAP
    assert "not recorded" in say(worker, "Giant", task=old).receipt
    assert named(campaign) == ["Vertigo"]


def test_the_default_cap_per_worker_is_half_of_a_long_list(actor):
    assert start(actor, size=200).worker_cap == 100


def test_a_live_task_keeps_its_reward_and_new_pay_needs_new_consent(actor, campaign):
    worker = hire(campaign)
    task = task_of(worker)
    edit(actor, campaign, reward=Decimal("0.01"))
    assert say(worker, "Vertigo", task=task).next is Wait.CONSENT_FIRST
    assert fresh(worker).earned == TEN_CENTS


@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_fills_a_live_campaign(actor, policy):
    campaign = start(actor, policy=policy, size=16)
    workers = hire(campaign, 3)
    for number in range(200):
        planning.make_plan(fresh(campaign))
        worker = workers[number % 3]
        if isinstance(task := task_of(worker), Task):
            say(worker, distinct_name(number), (task.asked_for or ["1950s", "1980s"][number % 2 :])[0], task)
        if fresh(campaign).state == "complete":
            break
    assert len(named(campaign)) == 16
    assert bool(fresh(campaign).plan) == (policy in ("steer", "crowddec", "random"))
    assert_sound(campaign)
