"""The ready-made SQL against the ORM, which is its reference."""

from decimal import Decimal

from django.forms import model_to_dict
from django.utils import timezone

from collection.models import Task
from muster import queries
from tests.collection.campaigning import fresh, hire, start


def test_rows_read_and_written_either_way_are_the_same(actor):
    campaign = start(actor)
    fields = {
        "values": ["'; --", "%s", "Amélie 🎬"],
        "verdict": False,
        "reward": Decimal("0.10"),
        "state": "answered",
    }
    fields |= {
        "campaign": campaign,
        "worker": hire(campaign),
        "created_at": timezone.now(),
        "expires_at": timezone.now(),
    }
    ours, theirs = queries.insert(Task(**fields)), Task.objects.create(**fields)
    assert model_to_dict(fresh(ours), exclude=["id"]) == model_to_dict(fresh(theirs), exclude=["id"])

    ours.values, ours.reward = None, Decimal("7.00")
    queries.update(ours, "values", "reward")
    assert Task.objects.get(values__isnull=True, reward=7) == ours
    selected = queries.select(Task, "campaign_id = %s ORDER BY id", campaign.pk)
    assert [repr(model_to_dict(task)) for task in selected] == [
        repr(model_to_dict(fresh(t))) for t in (ours, theirs)
    ]
    assert queries.select(Task, f"id IN ({queries.marks(0)})") == []
