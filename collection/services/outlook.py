"""A campaign's course so far, and the forecast for the rest. Both read its whole log."""

import json
import time
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from django.core.cache import cache
from django.db.models import FloatField, TextField
from django.db.models.functions import Cast

from collection import forecasting
from collection.models import Answer, Campaign, Entity, Task
from collection.services import names, planning
from collection.services.desk import Desk
from collection.services.insights import Standing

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


def outlook(campaign: Campaign) -> Outlook:
    key = f"outlook:{campaign.pk}:{campaign.state}:{campaign.size}:{campaign.created_at.timestamp()}"
    if (kept := cache.get(key)) is None:
        started = time.monotonic()
        kept = Outlook(history(campaign), forecast(campaign))
        cache.set(key, kept, int(planning.KEPT_FOR * (time.monotonic() - started)))
    found: Outlook = kept
    return found


def history(campaign: Campaign) -> list[Moment]:
    """The campaign after every so many answers, counting each entity as it stands today."""
    values = {value.pk: value for value in campaign.values.all()}
    answers = campaign.answers.order_by("pk").values_list(
        "outcome", "entity__state", "entity__value", Cast("credit", FloatField())
    )
    total = answers.count()
    step = total // CURVE_POINTS + 1
    counts: Counter[int] = Counter()
    moments, spent = [], 0.0
    for number, (outcome, state, value_id, credit) in enumerate(answers.iterator(), start=1):
        spent += credit
        if outcome != Answer.Outcome.MENTION and state == Entity.State.COLLECTED:
            counts[value_id] += 1
        if number % step == 0 or number == total:
            for pk, value in values.items():
                value.collected = counts[pk]
            moments.append(
                Moment(number, counts.total(), Standing(list(values.values())).balance, round(spent, 2))
            )
    return moments


def forecast(campaign: Campaign) -> forecasting.Forecast | None:
    desk = Desk(campaign)
    progress = desk.progress
    if desk.policy.is_complete(progress):
        return None
    return forecasting.forecast(
        turns(campaign),
        progress.quotas,
        progress.collected,
        planning.steady(campaign),
        keeps_surplus=desk.policy.keeps_surplus,
        newcomers=planning.newcomers(campaign).count(),
        gone=planning.gone(campaign),
    )


def turns(campaign: Campaign) -> list[forecasting.Turn]:
    """Every pass, and every answer under its settled name and value, in the order of their tasks."""
    settled = names.settled(campaign)
    tasks = campaign.tasks.filter(entity=None).order_by("pk", "answers__pk")
    answer = ["answers__entity", "answers__value__name", "answers__outcome"]
    # Many tasks have the same lists, and decoding each afresh would be much of the time.
    lists, decode = [Cast(name, TextField()) for name in ("values", "avoid")], lru_cache(1024)(json.loads)
    rows = tasks.values_list("pk", "worker", "state", *lists, *answer).iterator()
    log = []
    for (_, worker, state, asked, avoid), answers in groupby(rows, key=lambda row: row[:5]):
        asked, avoid = asked and decode(asked), decode(avoid)
        for *_, entity, typed_value, outcome in answers:
            if entity in settled:
                name, value = settled[entity]
                collected = outcome == Answer.Outcome.COLLECTED
                log.append(forecasting.Turn(str(worker), asked, avoid, name, value or typed_value, collected))
        if state == Task.State.PASSED:
            log.append(forecasting.Turn(str(worker), asked, avoid, None, None, False))
    return log
