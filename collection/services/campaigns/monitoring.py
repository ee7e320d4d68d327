"""What a requester watches: the mix, the funnel and the workers' models."""

import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from django.core.cache import cache
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from collection.estimation import estimate_mixes
from collection.matching import name_key
from collection.models import Campaign, Consent, Entity, Message, Task, Worker
from collection.policies import MOST_DEPARTED
from collection.services.curating import curation
from collection.services.working import planning
from collection.services.working.planning import profiles_of
from collection.target import Target, ValueId, divergence, joined

MOST_OBSTACLES = 12
SHADES = 4
QUICK = 0.1  # Seconds. What takes less is always worked out afresh.

Result = TypeVar("Result")


@dataclass(frozen=True)
class ValueProgress:
    id: ValueId
    attribute: str
    name: str
    label: str
    quota: int
    collected: int
    room: int
    dry: bool


@dataclass(frozen=True)
class CampaignProgress:
    values: Sequence[ValueProgress]
    """The values of the attributes that have quotas."""
    collected: int
    balance: float | None
    divergence: float
    all_finished: bool
    all_waiting: bool


def progress(campaign: Campaign) -> CampaignProgress:
    """Dryness is judged now, because the stored flags are set only while workers keep coming."""
    scheme, target = campaign.scheme, campaign.target
    seen = campaign.workers.filter(seen_at__isnull=False).exclude(state__in=Worker.DISTRUSTED)
    latest = seen.order_by("-seen_at")[:MOST_DEPARTED]
    supply = cached_if_slow("supply", campaign, lambda: planning.assess_supply(campaign, profiles_of(latest)))
    values = [
        ValueProgress(
            value.id,
            attribute.name,
            value.name,
            scheme.labels[value.id],
            value.quota,
            collected=target.collected[value.id],
            room=target.rooms[value.id],
            dry=target.rooms[value.id] > 0 and value.id in supply.dry,
        )
        for attribute in scheme.balanced
        for value in attribute.values
    ]
    weights = [{value.id: value.weight for value in attribute.values} for attribute in scheme.balanced]
    distance = divergence(weights, target.collected) if weights else 0
    return CampaignProgress(
        values, campaign.collected, target.balance, distance, supply.all_finished, supply.all_waiting
    )


class GridCell(NamedTuple):
    collected: int
    spare: int
    is_needed: bool
    shade: int
    """From 0 to `SHADES`, in proportion to the fullest cell."""


class PairGrid(NamedTuple):
    columns: list[str]
    rows: list[tuple[str, list[GridCell]]]


def pair_grid(campaign: Campaign, first: int, second: int) -> PairGrid:
    """The list by two of its attributes. The one with more values gives the rows."""
    target, balanced = campaign.target, campaign.scheme.balanced
    axes = sorted([first, second], key=lambda axis: -target.mix.shape[axis])
    grids = target.mix.grid(target.listed), target.mix.grid(target.found), target.useful
    listed, found, useful = (np.einsum(grid.astype(int), range(grid.ndim), axes) for grid in grids)
    shades = np.ceil(SHADES * listed / max(listed.max(), 1)).astype(int)
    cells = np.stack([listed, found - listed, useful > 0, shades], axis=-1).tolist()
    rows, columns = ([value.name for value in balanced[axis].values] for axis in axes)
    return PairGrid(
        columns, [(name, [GridCell(*cell) for cell in row]) for name, row in zip(rows, cells, strict=True)]
    )


def obstacles(campaign: Campaign) -> list[str]:
    """The scarcest of the combinations of which one more entity would make the list longer."""
    scheme = campaign.scheme
    scarcest = campaign.target.obstacles[:MOST_OBSTACLES] if scheme.balanced else []
    return [joined(scheme.values[value] for value in each) for each in scarcest]


@dataclass(frozen=True)
class WriteIn:
    attribute: str
    name: str
    label: str
    collected: int
    spare: int
    promoted: bool


def write_ins(campaign: Campaign) -> list[WriteIn]:
    """The values of open attributes, in alphabetical order so that spellings of one stand together."""
    scheme, target = campaign.scheme, campaign.target
    listed, found = target.collected, Target(target.mix, listed=target.found).collected
    rows = [
        WriteIn(
            attribute.name,
            each.name,
            scheme.labels[each.id],
            listed[each.id],
            found[each.id] - listed[each.id],
            each.promoted,
        )
        for attribute in scheme.attributes
        for each in attribute.values
        if attribute.is_open and not each.merged_into
    ]
    return sorted(rows, key=lambda row: (row.attribute, name_key(row.name)))


def cached_if_slow(subject: str, campaign: Campaign, work_out: Callable[[], Result]) -> Result:
    """A result that depends on a campaign's whole crowd or log, cached for longer the slower it was."""
    terms = zlib.crc32(repr(campaign.scheme.mix).encode())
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
        + campaign.held_workers.count()
    )


def mixes(campaign: Campaign, workers: Sequence[Worker]) -> dict[int, dict[str, float]]:
    """Each of these workers' estimated mix, learned together with the crowd around them."""
    wanted = [worker.pk for worker in workers]
    others = campaign.workers.filter(seen_at__isnull=False).exclude(pk__in=wanted).order_by("-seen_at")
    crowd = profiles_of(campaign.workers.filter(pk__in=wanted)) + profiles_of(others[:MOST_DEPARTED])
    scheme = campaign.scheme
    estimates = estimate_mixes(scheme.mix.attributes, crowd, campaign.estimator)
    labelled = [value for value in scheme.mix.values if value in scheme.labels]
    return {pk: {scheme.labels[value]: estimates[str(pk)][value] for value in labelled} for pk in wanted}
