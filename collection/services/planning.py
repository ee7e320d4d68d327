"""Time points: every few seconds, one request works out what depends on the whole crowd."""

from datetime import timedelta

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from collection import estimation
from collection.forecasting import dry_values
from collection.models import Campaign, Value, Worker
from collection.policies import MOST_DEPARTED
from collection.policies.base import NOTHING_LEFT
from collection.services.desk import Desk
from muster.webhooks.services import announce

TIME_POINT = timedelta(seconds=5)
# Short, because others may be kept waiting for an active worker who has in fact gone.
ACTIVE_FOR = timedelta(seconds=90)
EXHAUSTED = NOTHING_LEFT.reason


def models_of(workers: QuerySet[Worker]) -> list[estimation.Worker]:
    return [
        estimation.Worker(str(pk), estimation.Tally.from_json(tally), affinities)
        for pk, tally, affinities in workers.values_list("pk", "tally", "affinities")
    ]


def newcomers(campaign: Campaign) -> QuerySet[Worker]:
    return campaign.workers.filter(state=Worker.State.ACTIVE, seen_at=None)


def steady(campaign: Campaign) -> np.random.Generator:
    """The same draws each time, so that a forecast changes only when the answers do."""
    return np.random.default_rng(campaign.pk)


def plan_if_due(campaign: Campaign) -> None:
    now = timezone.now()
    if campaign.state != Campaign.State.RUNNING or campaign.planned_at > now - TIME_POINT:
        return
    if Campaign.objects.filter(pk=campaign.pk, planned_at=campaign.planned_at).update(planned_at=now):
        plan(campaign)


def plan(campaign: Campaign) -> None:
    """Needs no lock: a policy copes with a plan that is a little out of date."""
    desk = Desk(campaign)
    progress, rng = desk.progress, np.random.default_rng()
    seen = campaign.workers.filter(seen_at__isnull=False).exclude(state__in=Worker.DISTRUSTED)
    here = {
        "state": Worker.State.ACTIVE,
        "seen_at__gt": timezone.now() - ACTIVE_FOR,
        "contributed__lt": campaign.worker_cap,
    }
    active = models_of(seen.filter(**here))
    departed = models_of(seen.exclude(**here).order_by("-seen_at")[:MOST_DEPARTED])[::-1]
    fresh = desk.policy.plan(progress, active, rng, departed)
    Campaign.objects.filter(pk=campaign.pk).update(plan=fresh)

    expected = models_of(newcomers(campaign)[:MOST_DEPARTED])
    dry = dry_values(progress.quotas, progress.collected, [*active, *departed, *expected], steady(campaign))
    for value in desk.values.values():
        is_dry = value.name in dry
        changed = value.dry != is_dry and Value.objects.filter(pk=value.pk, dry=value.dry).update(dry=is_dry)
        if changed and is_dry:
            payload = {"campaign": campaign.pk, "value": value.name, "missing": value.room}
            announce(campaign.workspace, "value.dry", payload)
