"""What a requester watches: the mix, the funnel and the workers' models."""

import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from django.core.cache import cache
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from collection.estimation import estimate_mixes
from collection.models import Campaign, Consent, Entity, Message, Task, Worker
from collection.policies import MOST_DEPARTED
from collection.services.curating import curation
from collection.services.locked_campaign import LockedCampaign
from collection.services.working import planning
from collection.services.working.planning import profiles_of
from collection.target import ValueId, divergence

QUICK = 0.1  # Seconds. What takes less is always worked out afresh.

Result = TypeVar("Result")


@dataclass(frozen=True)
class ValueProgress:
    key: ValueId
    name: str
    weight: float
    quota: int
    collected: int
    room: int
    dry: bool


@dataclass(frozen=True)
class CampaignProgress:
    values: Sequence[ValueProgress]
    collected: int
    balance: float | None
    divergence: float
    all_finished: bool
    all_waiting: bool


def progress(campaign: Campaign) -> CampaignProgress:
    """Dryness is judged now, because the stored flags are set only while workers keep coming."""
    locked = LockedCampaign(campaign)
    seen = campaign.workers.filter(seen_at__isnull=False).exclude(state__in=Worker.DISTRUSTED)
    latest = seen.order_by("-seen_at")[:MOST_DEPARTED]
    supply = cached_if_slow("supply", locked, lambda: planning.assess_supply(locked, profiles_of(latest)))
    target, values = locked.target, []
    for each in locked.values.values():
        room = target.room(each.key)
        is_dry = room > 0 and each.key in supply.dry
        values.append(
            ValueProgress(each.key, each.name, each.weight, each.quota, each.collected, room, is_dry)
        )
    distance = divergence({value.key: value.weight for value in values}, target.collected)
    collected = sum(target.collected.values())
    return CampaignProgress(
        values, collected, target.balance, distance, supply.all_finished, supply.all_waiting
    )


def cached_if_slow(subject: str, locked: LockedCampaign, work_out: Callable[[], Result]) -> Result:
    """A result that depends on a campaign's whole crowd or log, cached for longer the slower it was."""
    campaign = locked.campaign
    terms = zlib.crc32(repr(locked.target.quotas).encode())
    key = f"{subject}:{campaign.pk}:{campaign.state}:{terms}:{campaign.created_at.timestamp()}"
    found: Result | None = cache.get(key)
    if found is None:
        started = time.thread_time()
        found = work_out()
        if (took := time.thread_time() - started) > QUICK:
            cache.set(key, found, int(planning.REUSE_FACTOR * took))
    return found


def funnel(campaign: Campaign) -> dict[str, int]:
    invited = Message.objects.filter(
        worker=OuterRef("pk"), state__in=[Message.State.SENT, Message.State.UNCERTAIN]
    )
    return campaign.workers.aggregate(
        linked=Count("pk"),
        invited=Count("pk", filter=Exists(invited)),
        agreed=Count("pk", filter=Exists(Consent.objects.filter(worker=OuterRef("pk")))),
        asked=Count("pk", filter=Exists(Task.objects.filter(worker=OuterRef("pk")))),
        contributing=Count("pk", filter=Exists(collected_by_worker())),
        absent=Count("pk", filter=Q(seen_at=None, state=Worker.State.ACTIVE)),
    )


def collected_by_worker() -> QuerySet[Entity]:
    return Entity.objects.filter(worker=OuterRef("pk"), state=Entity.State.COLLECTED)


def with_added(workers: QuerySet[Worker]) -> QuerySet[Worker]:
    """Give each worker's `added` in the one query, where it can also be sorted by."""
    count = collected_by_worker().values("worker").annotate(count=Count("pk")).values("count")
    return workers.annotate(added=Coalesce(Subquery(count), 0))  # type: ignore[no-redef]


def to_review(campaign: Campaign) -> int:
    return (
        curation.open_reviews(campaign).count()
        + campaign.entities.filter(state=Entity.State.FLAGGED).count()
        + campaign.workers.filter(state=Worker.State.PAUSED).count()
    )


def mixes(campaign: Campaign, workers: Sequence[Worker]) -> dict[int, dict[str, float]]:
    """Each of these workers' estimated mix, learned together with the crowd around them."""
    wanted = [worker.pk for worker in workers]
    others = campaign.workers.filter(seen_at__isnull=False).exclude(pk__in=wanted).order_by("-seen_at")
    crowd = profiles_of(campaign.workers.filter(pk__in=wanted)) + profiles_of(others[:MOST_DEPARTED])
    names = campaign.value_names
    estimates = estimate_mixes(list(names), crowd, campaign.estimator)
    return {pk: {names[value]: share for value, share in estimates[str(pk)].items()} for pk in wanted}
