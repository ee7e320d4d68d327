"""The figures that a requester sees agree with each other, and with who is still there to answer."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from collection.models import Task
from collection.services.campaigns import attributes, exports, monitoring, outlook
from collection.services.curating import curation
from collection.services.workers import workers
from collection.services.working import answering, comparing
from muster.errors import MusterError
from tests.collection.campaigning import (
    TEN_CENTS,
    assert_sound,
    distinct_name,
    edit,
    fresh,
    hire,
    say,
    start,
    task_of,
)

NAMES = [
    "Kingston",
    "Kinston",
    "King Ston",
    "Puffin",
    "Pufin",
    "Puffins",
    "Eider",
    "Dune",
    "Ran",
    "Up",
    "Giant",
]


def work(campaign, rng):
    worker = rng.choice(campaign.workers.order_by("pk"))
    if not isinstance(task := task_of(worker), Task):
        return
    if task.entity_id:
        answering.pass_task(worker, task.pk)
        return
    for pair in say(worker, rng.choice(NAMES), rng.choice("ab"), task).lookalikes[: rng.randrange(2)]:
        comparing.compare(worker, pair.entity_id, rng.choice([pair.other_id, None]))


def curate(actor, campaign, rng):
    one, other = rng.choices(campaign.entities.order_by("pk"), k=2)
    decisions = {review.pk: rng.random() < 0.5 for review in campaign.reviews.order_by("pk")[:2]}
    edits = [
        lambda: curation.merge(actor, one, other),
        lambda: curation.unmerge(actor, one),
        lambda: curation.reject(actor, one),
        lambda: curation.restore(actor, one),
        lambda: curation.overrule(actor, one, rng.choice("ab")),
        lambda: curation.correct(actor, one, {"name": rng.choice(NAMES)}),
        lambda: curation.resolve_many(actor, campaign, decisions),
        lambda: rng.choice([workers.block, workers.reinstate])(actor, one.worker),
        lambda: edit(actor, campaign, size=rng.randrange(4, 20)),
    ]
    rng.choice(edits)()


def assert_figures_agree(campaign):
    campaign = fresh(campaign)
    listed = list(exports.entities(campaign)[1])
    standing, charted = monitoring.progress(campaign), outlook.history(campaign)[-1]
    added = [worker.added for worker in monitoring.with_added(campaign.workers.order_by("pk"))]
    assert added == [worker.added for worker in campaign.workers.order_by("pk")]
    assert len(listed) == standing.collected == charted.collected == sum(added)
    assert Counter(row[1] for row in listed) == Counter(
        {each.name: each.collected for each in standing.values}
    )
    assert monitoring.funnel(campaign)["contributing"] == sum(map(bool, added))
    assert (charted.balance, charted.spent) == (standing.balance, float(campaign.spent))


@pytest.mark.parametrize("seed", range(4))
def test_the_figures_agree_after_random_edits(actor, seed):
    rng = random.Random(seed)
    pay = {"reward": TEN_CENTS, "check_reward": Decimal("0.02"), "check_share": 1}
    campaign = start(actor, target={"a": 1, "b": 1}, size=14, **pay)
    say(hire(campaign, 5)[0], "Vertigo", "a")
    for step in range(60):
        with suppress(MusterError, PermissionDenied):
            if step < 15 or rng.random() < 0.4:
                work(campaign, rng)
            else:
                curate(actor, campaign, rng)
        if step % 5 == 4:
            assert_figures_agree(campaign)
    assert_sound(campaign)


def history_by_answer(campaign):
    """The entities collected and the money spent after each answer, by the number of answers."""
    named, spent, moments = set(), 0, {}
    for number, answer in enumerate(campaign.answers.order_by("pk"), 1):
        named |= {answer.entity_id} if answer.entity.state == "collected" else set()
        spent += answer.credit
        moments[number] = len(named), float(spent)
    return moments


def test_the_history_is_exact_and_evenly_spaced_while_another_campaign_is_busy(actor, monkeypatch):
    monkeypatch.setattr(outlook, "CURVE_POINTS", 8)
    campaign, other = (start(actor, size=200, reward=TEN_CENTS, check_share=0) for _ in range(2))
    (first, second), stranger = hire(campaign, 2), hire(other)
    for number in range(25):
        # A task that was given before a name was cannot ask to avoid it.
        earlier_task = task_of(second)
        say(first, distinct_name(number))
        if number % 5 == 0:
            say(second, distinct_name(number), task=earlier_task)
        if number > 15:
            say(stranger, distinct_name(number))
    curation.reject(actor, campaign.entities.order_by("pk")[7])
    history, expected = outlook.history(fresh(campaign)), history_by_answer(campaign)
    assert all((each.collected, each.spent) == expected[each.answers] for each in history)
    assert (history[-1].answers, history[-1].collected) == (30, 24)
    # Each four answers have one point, and the last answer has one.
    assert [each.answers // 4 for each in history if each.answers < 28] == [1, 2, 3, 4, 5, 6]


@pytest.fixture
def campaign(actor):
    """Thirty are invited, and twenty come and name one thing each."""
    campaign = start(actor, size=200)
    for number, worker in enumerate(hire(campaign, 30)[:20]):
        say(worker, distinct_name(number))
    return campaign


def pass_everything(worker):
    while isinstance(task := task_of(worker), Task):
        answering.pass_task(worker, task.pk)


def test_values_run_dry_and_forecasts_stop_once_every_worker_who_came_has_finished(
    actor, campaign, admin_client
):
    page = campaign.get_absolute_url()
    ahead = admin_client.get(f"{page}outlook/").text
    assert ("should take" in ahead, ahead.count("Move its share"), ahead.count(">Find new")) == (True, 2, 2)
    for worker in campaign.workers.filter(seen_at__isnull=False):
        pass_everything(worker)
    now = admin_client.get(page).text
    assert (now.count("is running dry"), "10 with a link have not come" in now) == (2, True)
    assert campaign.values.filter(dry=True).count() == 2
    assert "should take" not in admin_client.get(f"{page}outlook/").text
    attributes.move_share(actor, campaign, "1980s")
    assert campaign.values.get(name="1950s").quota == 200


def test_workers_who_left_without_passing_stop_counting_after_a_day(campaign):
    assert not monitoring.progress(campaign).all_finished
    campaign.workers.filter(seen_at__isnull=False).update(seen_at=timezone.now() - timedelta(days=2))
    standing = monitoring.progress(campaign)
    assert standing.all_finished
    assert all(value.dry for value in standing.values)


def test_a_forecast_from_the_latest_tasks_is_near_that_from_all(actor, monkeypatch):
    campaign, rng = start(actor, target={"a": 1}, size=220, policy="quota"), random.Random(0)
    for worker in hire(campaign, 30):
        for number in rng.sample(range(250), 5):
            say(worker, distinct_name(number), "a")
        answering.answer(worker, task_of(worker).pk, distinct_name((worker.pk, "own")), "a")
    whole = outlook.forecast(fresh(campaign))
    monkeypatch.setattr(outlook, "TASKS_READ", 80)
    log, earlier = outlook.latest_tasks(fresh(campaign))
    assert 0 < sum(earlier.counts.values()) == fresh(campaign).collected - sum(task.collected for task in log)
    assert outlook.forecast(fresh(campaign)).answers == pytest.approx(whole.answers, rel=0.15)
