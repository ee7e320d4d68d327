"""Time points: every few seconds, one request works out what depends on the whole crowd."""

import time
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from django.db.models import Q, QuerySet
from django.utils import timezone

from collection import estimation
from collection.forecasting import dry_values
from collection.models import Campaign, Value, Worker
from collection.policies import MOST_DEPARTED, wanted_from
from collection.services.locked_campaign import LockedCampaign
from collection.target import ValueId
from muster.webhooks.services import announce

TIME_POINT = timedelta(seconds=5)
# Short, because others may be kept waiting for an active worker who has in fact gone.
ACTIVE_FOR = timedelta(seconds=90)
GONE_AFTER = timedelta(days=1)
# A slow result is reused for this many times as long as it took, so that a large campaign stays quick.
REUSE_FACTOR = 20


def profiles_of(workers: QuerySet[Worker]) -> list[estimation.WorkerProfile]:
    return [
        estimation.WorkerProfile(str(pk), estimation.Tally.from_json(tally), affinities)
        for pk, tally, affinities in workers.values_list("pk", "tally", "affinities")
    ]


def seeded_rng(campaign: Campaign) -> np.random.Generator:
    """The same draws each time, so that a forecast changes only when the answers do."""
    return np.random.default_rng(campaign.pk)


def finished_worker_ids(campaign: Campaign) -> set[str]:
    """The workers who will not answer again."""
    finished = campaign.workers.filter(seen_at__isnull=False).exclude(
        state=Worker.State.ACTIVE,
        contributed__lt=campaign.worker_cap,
        seen_at__gt=timezone.now() - GONE_AFTER,
    )
    return set(map(str, finished.values_list("pk", flat=True)))


def plan_if_due(campaign: Campaign) -> None:
    now = timezone.now()
    if campaign.state != Campaign.State.RUNNING or campaign.plan_due_at > now:
        return
    unclaimed = Campaign.objects.filter(pk=campaign.pk, plan_due_at=campaign.plan_due_at)
    if unclaimed.update(plan_due_at=now + TIME_POINT):
        make_plan(campaign)


def make_plan(campaign: Campaign) -> None:
    """Needs no lock: a policy copes with a plan that is a little out of date."""
    started, locked = time.thread_time(), LockedCampaign(campaign)
    seen = campaign.workers.filter(seen_at__isnull=False).exclude(state__in=Worker.DISTRUSTED)
    here = Q(
        state=Worker.State.ACTIVE,
        seen_at__gt=timezone.now() - ACTIVE_FOR,
        contributed__lt=campaign.worker_cap,
        at_limit=False,
    )
    active = profiles_of(seen.filter(here))
    departed = profiles_of(seen.exclude(here).order_by("-seen_at")[:MOST_DEPARTED])[::-1]
    fresh = locked.policy.plan(locked.target, active, np.random.default_rng(), departed, campaign.plan)
    flag_dry_values(campaign, [*active, *departed])
    lasts = max(TIME_POINT, timedelta(seconds=REUSE_FACTOR * (time.thread_time() - started)))
    Campaign.objects.filter(pk=campaign.pk).update(plan=fresh, plan_due_at=timezone.now() + lasts)


class Supply(NamedTuple):
    dry: list[ValueId]
    """The values that those who have come will very likely fail to fill."""
    all_finished: bool
    """Whether somebody has come, and nobody who has can be asked for more."""
    all_waiting: bool = False
    """Whether all who could be asked for more wait for somebody to confirm their names."""


def assess_supply(campaign: Campaign, crowd: list[estimation.WorkerProfile]) -> Supply:
    target, left = campaign.target, finished_worker_ids(campaign)
    unfilled = [] if target.is_complete else [value for value, room in target.rooms.items() if room]
    can_answer = {each.id for each in crowd if each.id not in left and wanted_from(target, each).any()}
    if not unfilled or not (crowd or left):
        return Supply([], all_finished=False)
    if not can_answer:
        return Supply(unfilled, all_finished=True)
    dry = dry_values(target, crowd, seeded_rng(campaign), left)
    waiting = set(map(str, campaign.waiting_workers.values_list("pk", flat=True)))
    return Supply(dry, all_finished=False, all_waiting=can_answer <= waiting)


def flag_dry_values(campaign: Campaign, crowd: list[estimation.WorkerProfile]) -> None:
    """Announce each value once, when it runs dry."""
    scheme = campaign.scheme
    dry = [int(value) for value in assess_supply(campaign, crowd).dry if value in scheme.values]
    flagged = set(campaign.values.filter(dry=True).values_list("pk", flat=True))
    Value.objects.filter(pk__in=flagged.difference(dry)).update(dry=False)
    for pk in dry:
        is_news = pk not in flagged and Value.objects.filter(pk=pk, dry=False).update(dry=True)
        if is_news and not campaign.trial_of_id:
            missing = campaign.target.rooms[str(pk)]
            announce(
                campaign.workspace,
                "value.dry",
                {"campaign": campaign.pk, "value": scheme.labels[str(pk)], "missing": missing},
            )
