"""Real threads on the real database, whichever it is."""

import random
import threading
from contextlib import contextmanager
from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test import Client

from collection.models import Task
from collection.services import locked_campaign
from collection.services.curating import combinations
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
from tests.processes import PATIENCE
from tests.threads import at_once

pytestmark = pytest.mark.django_db(transaction=True)


def race_for_the_last_place(actor, monkeypatch, seconds_for_a_rival):
    campaign = start(actor, target={"1950s": 1}, size=20)
    tasks = [task_of(worker) for worker in hire(campaign, 20)]
    edit(actor, campaign, size=1)
    combinations.id_of(campaign, campaign.scheme.attributes[0].values)  # Or they would race to store it.
    take_place, counted, rival_has_counted = locked_campaign.LockedCampaign.take_place, [], threading.Event()

    def dawdle(self, value):
        """Between counting and writing, the first worker waits for a second to count."""
        counted.append(self)
        if len(counted) > 1:
            rival_has_counted.set()
        rival_has_counted.wait(seconds_for_a_rival)
        return take_place(self, value)

    monkeypatch.setattr(locked_campaign.LockedCampaign, "take_place", dawdle)
    at_once(lambda task: say(task.worker, distinct_name(task.pk), task=task), tasks)
    return campaign


def test_twenty_workers_fill_the_last_place_once(actor, monkeypatch):
    campaign = race_for_the_last_place(actor, monkeypatch, seconds_for_a_rival=0.5)
    assert (len(named(campaign)), len(named(campaign, "spare"))) == (1, 19)
    assert_sound(campaign)


def test_without_the_lock_the_race_overfills_it(actor, monkeypatch):
    @contextmanager
    def unlocked(model, pk):
        yield model.objects.get(pk=pk)

    monkeypatch.setattr(locked_campaign, "locking", SimpleNamespace(locked=unlocked))
    assert len(named(race_for_the_last_place(actor, monkeypatch, seconds_for_a_rival=PATIENCE))) > 1


@pytest.mark.parametrize(("budget", "state"), [(Decimal("20.00"), "complete"), (Decimal("3.05"), "running")])
def test_fifty_workers_who_double_submit_and_abandon(actor, budget, state):
    campaign = start(actor, target={"a": 3, "b": 2, "c": 1}, size=60, reward=TEN_CENTS, budget=budget)
    crowd = hire(campaign, 50)
    leavers = crowd[:15]

    def work(worker):
        rng, client, statuses = random.Random(worker.pk), Client(), []
        for turn in range(3):
            statuses.append(client.post(worker.path).status_code)
            task = worker.tasks.filter(state=Task.State.OPEN).first()
            if task is None:
                break
            if worker in leavers:
                expire(task)
                break
            name, value = distinct_name((worker.pk, turn)), rng.choice(task.asked_for)
            sent = {"action": "answer", "task": task.pk, "name": name, "value": value}
            connection.close()  # PostgreSQL allows a hundred at once.
            statuses += at_once(lambda _, sent=sent: Client().post(worker.path, sent).status_code, range(2))
        return statuses

    assert {status for statuses in at_once(work, crowd) for status in statuses} == {200}
    for worker in crowd[15:]:
        while isinstance(task := task_of(worker), Task):
            say(worker, distinct_name(task.pk), task.asked_for[0], task)
    assert fresh(campaign).state == state
    assert fresh(campaign).spent == campaign.answers.count() * TEN_CENTS
    assert state == "complete" or fresh(campaign).spent == Decimal("3.00")
    assert_sound(campaign)
