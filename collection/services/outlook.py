"""A campaign's course so far, and the forecast for the rest. Both read its whole log."""

import time
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter

import orjson
from django.core.cache import cache
from django.db.models import Case, FloatField, Q, When
from django.db.models.functions import Cast

from collection import forecasting
from collection.models import Answer, Campaign, Entity, Task
from collection.services import names, planning
from collection.services.desk import Desk
from collection.services.insights import Standing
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
    first = ~Q(outcome=Answer.Outcome.MENTION) & Q(entity__state=Entity.State.COLLECTED)
    answers = campaign.answers.order_by("pk").values_list(
        Case(When(first, then="entity__value")), Cast("credit", FloatField())
    )
    step, rows = campaign.answers.count() // CURVE_POINTS + 1, answers.iterator()
    counts: Counter[int | None] = Counter()
    moments, spent = [], 0.0
    while stretch := list(islice(rows, step)):
        places, credits = zip(*stretch, strict=True)
        counts.update(places)
        spent += sum(credits)
        for pk, value in values.items():
            value.collected = counts[pk]
        standing = Standing(list(values.values()))
        moments.append(Moment(counts.total(), standing.collected, standing.balance, round(spent, 2)))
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
    rows = tasks.values_list("pk", "worker", "state", undecoded("values"), undecoded("avoid"), *answer)
    decode = lru_cache(1024)(orjson.loads)
    collected, passed = Answer.Outcome.COLLECTED, Task.State.PASSED
    log = []
    for (_, worker, state, asked, avoid), answers in groupby(rows.iterator(), key=itemgetter(slice(5))):
        task = str(worker), asked and decode(asked), decode(avoid)
        for *_, entity, typed_value, outcome in answers:
            if entity in settled:
                name, value = settled[entity]
                log.append(forecasting.Turn(*task, name, value or typed_value, outcome == collected))
        if state == passed:
            log.append(forecasting.Turn(*task, None, None, False))
    return log
