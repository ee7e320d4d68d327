"""The places that live tasks are about to fill, so that few more are given out than there is room for."""

from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

import orjson
from django.db import connection
from django.utils import timezone

from collection.policies import Progress
from collection.services.locked_campaign import LockedCampaign
from muster import queries

TASK_LIFETIME = timedelta(minutes=10)
# Everyone who leaves abandons a task, so a task stops keeping others waiting long before it expires.
CLAIM_LIFETIME = timedelta(minutes=2)

CLAIMING = "collection_task WHERE campaign_id = %s AND state = 'open' AND expires_at > %s"


def cutoff() -> object:
    """For SQL: an open task that expires later than this is taken to be in somebody's hands."""
    return connection.ops.adapt_datetimefield_value(timezone.now() + TASK_LIFETIME - CLAIM_LIFETIME)


def progress_after(locked: LockedCampaign, progress: Progress) -> Progress:
    """The progress, with a value shown as full if live tasks claim more than its room."""
    campaign = locked.campaign
    rooms = {value: room for value in progress.quotas if (room := progress.room(value))}
    [(count,)] = queries.fetch(f"SELECT COUNT(*) FROM {CLAIMING}", campaign.pk, cutoff())
    if count <= min(rooms.values(), default=0) and not locked.policy.keeps_surplus:
        return progress

    menus = f'SELECT CAST("values" AS TEXT) FROM {CLAIMING} AND entity_id IS NULL'
    tasks = queries.fetch(menus, campaign.pk, cutoff())
    if len(tasks) > campaign.size - sum(progress.collected.values()):
        return replace(progress, collected=progress.quotas)
    if locked.policy.keeps_surplus:
        return progress
    # A task that asks for several values claims an equal part of a place in each.
    claimed: defaultdict[str, float] = defaultdict(float)
    for (menu,) in tasks:
        asked = [value for value in (orjson.loads(menu) if menu else rooms) if value in rooms]
        for value in asked:
            claimed[value] += 1 / len(asked)
    full = {value: progress.quotas[value] for value in claimed if claimed[value] > rooms[value]}
    return replace(progress, collected={**progress.collected, **full})
