"""A campaign's course so far, and the forecast for the rest. Both read its whole log."""

import math
from collections import Counter, deque
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter

import orjson
from django.db.models import FloatField
from django.db.models.functions import Cast

from collection import forecasting
from collection.models import Answer, Campaign, Entity, Task
from collection.services.campaigns.monitoring import CampaignProgress, cached_if_slow
from collection.services.curating import names
from collection.services.locked_campaign import LockedCampaign
from collection.services.working import planning
from muster.queries import undecoded

CURVE_POINTS = 120


@dataclass(frozen=True)
class Moment:
    answers: int
    collected: int
    balance: float | None
    spent: float


@dataclass(frozen=True)
class Outlook:
    history: list[Moment]
    forecast: forecasting.Forecast | None


def outlook(campaign: Campaign, standing: CampaignProgress) -> Outlook:
    """The history ends at the figures of this moment, even if the rest of it was worked out a while ago."""
    locked = LockedCampaign(campaign)
    found = cached_if_slow("outlook", locked, lambda: Outlook(history(campaign), forecast(locked)))
    now = Moment(campaign.answers.count(), standing.collected, standing.balance, float(campaign.spent))
    moments = [moment for moment in found.history if moment.answers < now.answers]
    stalled = standing.all_finished or standing.all_waiting
    has_future = not stalled and campaign.state != Campaign.State.CLOSED
    return Outlook([*moments, now] if now.answers else [], found.forecast if has_future else None)


def history(campaign: Campaign) -> list[Moment]:
    """The campaign after every so many answers, counting each entity and credit as it stands today.

    An entity enters with its first answer, and the pay for a check among the answers of its time.
    """
    values = {value.pk: value for value in campaign.values.all()}
    unnamed = dict(campaign.entities.filter(state=Entity.State.COLLECTED).values_list("pk", "value"))
    for_checks = campaign.ledger.filter(task__entity__isnull=False).order_by("task")
    entries = deque(for_checks.values_list("task", Cast("amount", FloatField())))
    total = campaign.answers.count()
    answers = campaign.answers.order_by("pk").values_list("entity", "task", Cast("credit", FloatField()))
    rows = answers[:total].iterator()
    counts: Counter[int | None] = Counter()
    moments, spent = [], 0.0
    while stretch := list(islice(rows, total // CURVE_POINTS + 1)):
        entities, tasks, credits = zip(*stretch, strict=True)
        spent += sum(credits)
        counts.update(unnamed.pop(entity, None) for entity in entities)
        last_task = max(tasks) if counts.total() < total else math.inf
        while entries and entries[0][0] <= last_task:
            spent += entries.popleft()[1]
        for pk, value in values.items():
            value.collected = counts[pk]
        standing = CampaignProgress(list(values.values()))
        moments.append(Moment(counts.total(), standing.collected, standing.balance, round(spent, 2)))
    return moments


def forecast(locked: LockedCampaign) -> forecasting.Forecast | None:
    progress = locked.progress
    if locked.policy.is_complete(progress):
        return None
    return forecasting.forecast(
        turns(locked.campaign),
        progress.quotas,
        progress.collected,
        planning.seeded_rng(locked.campaign),
        keeps_surplus=locked.policy.keeps_surplus,
    )


def turns(campaign: Campaign) -> list[forecasting.LoggedTask]:
    """Every pass, and every answer under its settled name and value, in the order of their tasks."""
    settled = names.current_names_and_values(campaign)
    tasks = campaign.tasks.filter(entity=None).order_by("pk", "answers__pk")
    answer = ["answers__entity", "answers__value__name", "answers__outcome"]
    rows = tasks.values_list("pk", "worker", "state", undecoded("values"), undecoded("avoid"), *answer)
    decode = lru_cache(1024)(orjson.loads)
    collected, passed = Answer.Outcome.COLLECTED, Task.State.PASSED
    log = []
    for (_, worker, state, asked, avoid), answers in groupby(rows.iterator(), key=itemgetter(slice(5))):
        task = str(worker), asked and decode(asked), decode(avoid)
        for *_, entity, typed_value, outcome in answers:
            if entity in settled:
                name, value = settled[entity]
                log.append(forecasting.LoggedTask(*task, name, value or typed_value, outcome == collected))
        if state == passed:
            log.append(forecasting.LoggedTask(*task, None, None, False))
    return log
