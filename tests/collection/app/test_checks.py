"""Earned trust, with simulated workers."""

import random
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps

from collection.checking import NEWCOMER_NAME_LIMIT
from collection.models import Task, Worker
from collection.services.campaigns import exports
from collection.services.curating import confirmation, curation
from collection.services.paying import payouts
from collection.services.workers import workers
from collection.services.working import answering, checks, comparing
from collection.statuses import Wait
from muster.errors import MusterError
from tests.collection.campaigning import (
    TEN_CENTS,
    assert_sound,
    distinct_name,
    edit,
    entity,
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
    campaign = start(actor, target={"1950s": 1, "1980s": 0}, size=60, check_share=0.3, reward=TEN_CENTS)
    yield campaign
    assert_sound(campaign)


def add_until_stopped(worker):
    """Skip any check, and return why they stopped."""
    while isinstance(task := task_of(worker), Task):
        if task.entity:
            answering.pass_task(worker, task.pk)
        else:
            say(worker, distinct_name(task.pk), task=task)
    return task


def trusted(actor, campaign, count):
    found = hire(campaign, count)
    workers.vouch(actor, campaign, [worker.pk for worker in found])
    return found


def fail_to_recognise(actor, campaign, contributor):
    """Have trusted workers say that they cannot tell, until the contributor is held."""
    for checker in trusted(actor, campaign, 25):
        if fresh(contributor).state == "active":
            answering.pass_task(checker, task_of(checker).pk)
            checker.tasks.filter(state="open").update(state="lapsed")


def test_a_newcomer_waits_at_their_limit_until_somebody_confirms_any_name_shown(campaign, client):
    author, checker = hire(campaign, 2)
    assert add_until_stopped(author) == Wait.UNCONFIRMED
    assert fresh(author).contributed == NEWCOMER_NAME_LIMIT
    check = task_of(checker)
    chosen = checks.alternatives_of(check)[2]
    assert chosen.name in client.get(checker.path).text
    assert client.post(checker.path, {"task": check.pk, "right": 10**6}).status_code == 400
    client.post(checker.path, {"task": check.pk, "right": chosen.pk})
    assert checks.verdict_counts(chosen) == (1, 0, 0)
    assert checks.verdict_counts(check.entity) == (0, 0, 0)
    assert isinstance(task_of(author), Task)


def test_an_expired_task_cannot_exceed_the_newcomer_limit_or_record_a_verdict(campaign):
    author, checker = hire(campaign, 2)
    expire(kept := task_of(author))
    add_until_stopped(author)
    with pytest.raises(MusterError, match="once some of your names are confirmed"):
        say(author, "One More", task=kept)
    expire(check := task_of(checker))
    assert "expired" in answering.judge(checker, check.pk, right=True).receipt
    assert task_of(author) == Wait.UNCONFIRMED


def test_there_is_no_limit_when_checks_are_off(actor, campaign):
    worker = hire(campaign)
    add_until_stopped(worker)
    edit(actor, campaign, check_share=0)
    assert not fresh(campaign).waiting_workers
    assert isinstance(task_of(worker), Task)


def test_one_network_shares_a_limit_and_the_requester_is_shown_how_to_lift_it(campaign, owner_client):
    classroom = hire(campaign, 5, address="school")
    for worker in classroom:
        assert add_until_stopped(worker) == Wait.UNCONFIRMED
    assert [fresh(worker).contributed for worker in classroom] == [
        NEWCOMER_NAME_LIMIT,
        NEWCOMER_NAME_LIMIT,
        1,
        1,
        1,
    ]
    assert not campaign.tasks.exclude(entity=None)

    base = campaign.get_absolute_url()
    for tab in ("", "workers/", "review/"):
        assert "5 workers can add no more" in owner_client.get(base + tab).text
    assert named(campaign)[0] in owner_client.get(f"{base}workers/waiting/").text
    owner_client.post(f"{base}workers/vouch/", {"worker": [worker.pk for worker in classroom]})
    for worker in classroom:
        add_until_stopped(worker)
    assert fresh(campaign).state == "complete"


def test_workers_on_one_network_are_held_together_and_cannot_confirm_each_other(actor, campaign):
    accounts = hire(campaign, 3, address="home")
    early = task_of(accounts[1])
    say(accounts[0], "Made Up")
    say(accounts[1], "Made Up", task=early)
    for account in accounts:
        add_until_stopped(account)
    fail_to_recognise(actor, campaign, accounts[0])
    assert set(campaign.held_workers) == set(accounts)
    assert not named(campaign)


def test_a_network_has_one_vote_on_a_value(campaign):
    say(hire(campaign), "Vertigo")
    for account in hire(campaign, 3, address="home"):
        while (task := task_of(account)).entity:
            answering.pass_task(account, task.pk)
        say(account, "Vertigo", "1980s")
    assert named(campaign) == ["Vertigo"]


def test_unrecognised_work_is_held_and_frees_its_budget_until_it_is_accepted(actor, campaign):
    edit(actor, campaign, budget=NEWCOMER_NAME_LIMIT * TEN_CENTS)
    expert = hire(campaign)
    add_until_stopped(expert)
    fail_to_recognise(actor, campaign, expert)
    assert (fresh(expert).state, fresh(campaign).spent, named(campaign)) == ("paused", 0, [])
    say(other := hire(campaign), "Vertigo")
    expire(task_of(other))

    workers.reinstate(actor, expert)
    assert (len(named(campaign)), fresh(expert).earned) == (
        NEWCOMER_NAME_LIMIT + 1,
        (NEWCOMER_NAME_LIMIT - 1) * TEN_CENTS,
    )
    edit(actor, campaign, budget=Decimal(10))
    assert fresh(expert).earned == NEWCOMER_NAME_LIMIT * TEN_CENTS
    assert not fresh(expert).at_limit


def test_a_liar_among_workers_who_know_everything_is_held(actor, campaign):
    edit(actor, campaign, size=90)
    crowd, rng = hire(campaign, 8), random.Random(1)
    while fresh(campaign).state == "running" and campaign.tasks.count() < 200:
        worker = fresh(rng.choice(crowd))
        if worker.state != "active" or not isinstance(task := task_of(worker), Task):
            continue
        if task.entity:
            assert task.entity.worker != worker
            answering.judge(worker, task.pk, right=task.entity.worker != crowd[0])
        else:
            say(worker, distinct_name(task.pk), task=task)
    assert list(campaign.held_workers) == crowd[:1]
    assert len(named(campaign)) == 90
    assert crowd[0] not in payouts.owed(campaign, "plain", include_doubtful=True)


def test_two_who_approve_everything_cannot_keep_each_other_going(campaign):
    pair = hire(campaign, 2)
    for worker in pair * 30:
        if isinstance(task := task_of(worker), Task) and task.entity:
            answering.judge(worker, task.pk, right=True)
        elif isinstance(task, Task):
            say(worker, distinct_name(task.pk), task=task)
    assert set(campaign.waiting_workers) == set(pair)
    assert len(named(campaign)) <= 3 * NEWCOMER_NAME_LIMIT


def test_each_entity_says_how_it_is_confirmed(actor, campaign, owner_client):
    author, neighbour = hire(campaign, 2, address="home")
    stranger, approver, objector = hire(campaign, 3)
    early = {worker: task_of(worker) for worker in (neighbour, stranger)}
    for name in ("Alone", "Echoed", "Seconded", "Restored", "Checked", "Disputed"):
        say(author, name)
    say(neighbour, "Echoed", task=early[neighbour])
    for checker, name in [(approver, "Checked"), (objector, "Disputed")]:
        Task.objects.filter(pk=task_of(checker).pk).update(entity=entity(campaign, name))
        answering.judge(checker, task_of(checker).pk, right=checker == approver)
    say(stranger, "Seconded", task=early[stranger])
    curation.reject(actor, entity(campaign, "Restored"))
    curation.restore(actor, entity(campaign, "Restored"))

    header, rows = exports.entities(campaign)
    assert {row[0]: row[header.index("confirmed")] for row in rows} == {
        "Alone": "unconfirmed",
        "Echoed": "unconfirmed",
        "Seconded": "named",
        "Restored": "requester",
        "Checked": "checked",
        "Disputed": "disputed",
    }
    seconded = entity(campaign, "Seconded")
    for page in (seconded.get_absolute_url(), f"{campaign.get_absolute_url()}entities/"):
        assert "Named by another worker" in owner_client.get(page).text
    workers.block(actor, stranger)
    assert confirmation.confirmations(campaign)[seconded.pk] == "unconfirmed"


def test_a_payout_shows_doubtful_credit_and_lists_it_only_when_told_to(actor, campaign, owner_client):
    brief, unconfirmed = hire(campaign, 2)
    say(brief, "Vertigo")
    add_until_stopped(unconfirmed)
    path = f"{campaign.get_absolute_url()}payments/"
    shown = [(due.worker, due.is_left_out) for due in owner_client.get(path).context["doubts"]]
    assert shown == [(unconfirmed, True), (brief, False)]
    assert payouts.pay_out(actor, campaign, "plain").total == TEN_CENTS
    with pytest.raises(MusterError, match="doubtful"):
        payouts.pay_out(actor, campaign, "plain")
    owner_client.post(f"{path}pay-out/", {"with_doubtful": "plain"})
    assert fresh(unconfirmed).paid == NEWCOMER_NAME_LIMIT * TEN_CENTS


def test_an_erased_prolific_worker_leaves_no_broken_line(actor, campaign, owner_client):
    erased, kept = (hire(campaign, prolific_id=pid, origin=Worker.Origin.PROLIFIC) for pid in ("a1", "b2"))
    say(erased, "Vertigo")
    say(kept, "Giant")
    payout = payouts.pay_out(actor, campaign, "prolific")
    workers.forget(actor, erased)
    assert b"".join(exports.payout_file(actor, payout)) == b"b2,0.10\n"
    page = owner_client.get(f"{campaign.get_absolute_url()}payments/").text
    assert "Prolific account's currency" in page
    assert "It leaves out 0.10" in page


@pytest.mark.parametrize("policy", ["steer", "quota", "none"])
def test_open_tasks_are_limited_when_the_list_is_nearly_full(actor, policy):
    campaign = start(actor, target={"1950s": 1}, size=1, policy=policy)
    crowd = hire(campaign, 12)
    given = [task_of(worker) for worker in crowd]
    assert given[2:] == [Wait.PLACES_CLAIMED] * 10
    campaign.tasks.update(expires_at=given[0].expires_at - Task.LIFETIME / 2)
    assert isinstance(task_of(crowd[-1]), Task)


def test_few_workers_are_asked_for_a_nearly_full_value(actor):
    campaign = start(actor, target={"1950s": 1, "1980s": 29}, size=30)
    menus = [task_of(worker).asked_for for worker in hire(campaign, 12)]
    assert 0 < sum("1950s" in menu for menu in menus) <= 3


def test_trust_that_was_earned_before_the_limit_existed_is_kept(campaign):
    checked, unchecked = (hire(campaign, contributed=20, suspicion=level) for level in (0.05, 0.2))
    import_module("collection.migrations.0006_earned_trust").keep_earned_trust(apps, None)
    assert isinstance(task_of(checked), Task)
    assert task_of(unchecked) == Wait.UNCONFIRMED


@pytest.mark.parametrize("says_different", [False, True])
def test_blocking_a_worker_withdraws_their_entity_but_not_its_namesake(actor, campaign, says_different):
    cheat, honest, another = hire(campaign, 3)
    say(cheat, "Dune")
    edit(actor, campaign, check_share=0, target={"1950s": 1, "1980s": 1})
    [pair] = say(honest, "Dune", "1980s").lookalikes
    say(another, "DUNE", "1980s")
    if says_different:
        comparing.compare(honest, pair.entity_id, None)
    workers.block(actor, cheat)
    assert list(campaign.entities.filter(state="collected").values_list("combination__name")) == [("1980s",)]
    assert [fresh(each).earned for each in (cheat, honest, another)] == [0, TEN_CENTS, 0]


def test_a_blocked_workers_namesake_is_listed_and_paid_only_if_they_are_reinstated(actor, campaign):
    edit(actor, campaign, check_share=0, target={"1950s": 1, "1980s": 1})
    first, second = hire(campaign, 2)
    say(first, "Dune")
    say(second, "Dune", "1980s")
    workers.block(actor, second)
    curation.resolve(actor, campaign.reviews.get(), same=False)
    assert (named(campaign), fresh(second).earned) == (["Dune"], 0)
    workers.reinstate(actor, second)
    curation.resolve(actor, campaign.reviews.get(), same=False)
    assert (named(campaign), fresh(second).earned) == (["Dune", "Dune"], TEN_CENTS)


@pytest.mark.parametrize("reinstated", [False, True])
def test_an_entity_that_was_named_afresh_while_it_was_out_is_paid_for_once(actor, campaign, reinstated):
    first, second = hire(campaign, 2)
    say(first, "Vertigo")
    workers.block(actor, first)
    say(second, "Vertigo")
    if reinstated:
        workers.reinstate(actor, first)
    else:
        curation.restore(actor, first.entities.get())
    paid = first if reinstated else second
    assert (named(campaign), fresh(paid).earned, fresh(campaign).spent) == (["Vertigo"], TEN_CENTS, TEN_CENTS)


def test_an_erased_prolific_workers_credit_stays_out_of_the_plain_payout(actor, campaign):
    worker = hire(campaign, prolific_id="a1", origin=Worker.Origin.PROLIFIC)
    say(worker, "Vertigo")
    workers.forget(actor, worker)
    assert payouts.totals_by_kind(payouts.dues(campaign)) == {"plain": 0, "prolific": TEN_CENTS}


def test_nothing_is_forecast_while_everybody_waits_to_be_confirmed(actor, campaign, owner_client):
    strangers, path = hire(campaign, 2), campaign.get_absolute_url()
    for worker in strangers:
        add_until_stopped(worker)
    assert "the list has stopped" in owner_client.get(path).text
    assert "should take" not in owner_client.get(f"{path}outlook/").text
    workers.vouch(actor, campaign, [strangers[0].pk])
    assert "should take" in owner_client.get(f"{path}outlook/").text


def test_payments_says_what_waits_for_a_review(actor, campaign, owner_client):
    worker, path = hire(campaign), f"{campaign.get_absolute_url()}payments/"
    say(worker, "Kingston")
    say(worker, "Kinston")
    assert "The credit for 1 name waits" in owner_client.get(path).text
    curation.resolve(actor, campaign.reviews.get(), same=False)
    assert "The credit for" not in owner_client.get(path).text


def test_work_that_the_first_release_held_frees_its_budget(actor, campaign):
    worker = hire(campaign)
    for name in ("Vertigo", "Giant"):
        say(worker, name)
    campaign.entities.filter(name="Giant").update(state="flagged")
    import_module("collection.migrations.0008_free_held_credit").free_held_credit(apps, None)
    assert (fresh(campaign).spent, fresh(worker).earned) == (TEN_CENTS, TEN_CENTS)
    curation.restore(actor, entity(campaign, "Giant"))
    assert fresh(worker).earned == 2 * TEN_CENTS


@pytest.mark.parametrize("outcome", ["different", "same", "blocked"])
def test_the_reward_for_a_name_in_review_is_not_offered_to_others(actor, campaign, owner_client, outcome):
    edit(actor, campaign, budget=2 * TEN_CENTS, check_share=0)
    first, second = hire(campaign, 2)
    task = task_of(second)
    say(first, "Kingston")
    say(second, "Kinston", task=task)
    assert task_of(first) == Wait.BUDGET_HELD
    assert "budget is set aside" in owner_client.get(campaign.get_absolute_url()).text
    if outcome == "blocked":
        workers.block(actor, second)
    else:
        curation.resolve(actor, campaign.reviews.get(), same=outcome == "same")
    paid = outcome == "different"
    assert (fresh(second).earned, isinstance(task_of(first), Task)) == (paid * TEN_CENTS, not paid)
