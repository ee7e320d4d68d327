import random

import pytest

from collection.models import Task, Worker
from collection.services import answering, payouts, workers
from muster.errors import MusterError
from tests.collection.campaigning import (
    TEN_CENTS,
    assert_sound,
    distinct_name,
    fresh,
    hire,
    named,
    say,
    start,
    task_of,
)


@pytest.fixture
def campaign(actor):
    """Filled by one liar and seven honest simulated workers, who can judge all that they are shown."""
    campaign = start(actor, size=90, check_share=0.3, reward=TEN_CENTS, check_reward=TEN_CENTS / 2)
    crowd, rng = hire(campaign, 8), random.Random(1)
    for number in range(1000):
        worker = fresh(rng.choice(crowd))
        if worker.state != "active" or not isinstance(task := task_of(worker), Task):
            continue
        if task.entity:
            assert task.entity.worker != worker
            answering.judge(worker, task.pk, right=task.entity.worker != crowd[0])
        else:
            say(worker, distinct_name(number), rng.choice(task.values), task)
        if fresh(campaign).state == "complete":
            break
    return campaign


def test_a_liar_is_paused_within_the_check_budget_and_can_be_reinstated(actor, campaign):
    liar = campaign.workers.get(state=Worker.State.PAUSED)
    assert liar == campaign.workers.earliest("pk")
    assert len(named(campaign)) == 90
    assert not campaign.entities.filter(worker=liar, state="collected").exists()
    assert 0 < campaign.tasks.exclude(entity=None).count() == fresh(campaign).checks_given <= 27

    assert liar.earned > 0
    assert liar not in [
        payment.worker for payment in payouts.pay_out(actor, campaign, "plain").payments.all()
    ]
    with pytest.raises(MusterError, match="Nothing is owed"):
        payouts.pay_out(actor, campaign, "plain")

    withdrawn = named(campaign, "withdrawn")
    workers.reinstate(actor, liar)
    assert set(withdrawn) <= set(named(campaign, "spare"))
    assert payouts.pay_out(actor, campaign, "plain").total == liar.earned
    assert_sound(campaign)
