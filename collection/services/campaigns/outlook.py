"""A campaign's course so far, and the forecast for the rest. Both read its whole log."""

import math
from collections import Counter, deque
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter

import orjson
from django.db.models import FloatField, TextField
from django.db.models.functions import Cast

from collection import forecasting
from collection.models import Answer, Campaign, Entity, Task
from collection.services.campaigns.monitoring import CampaignProgress, cached_if_slow
from collection.services.curating import names
from collection.services.working import planning
from collection.target import Target, ValueIds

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


def outlook(campaign: Campaign, progress: CampaignProgress) -> Outlook:
    """The history ends at the figures of this moment, even if the rest of it was worked out a while ago."""
    found = cached_if_slow("outlook", campaign, lambda: Outlook(history(campaign), forecast(campaign)))
    now = Moment(campaign.answers.count(), progress.collected, progress.balance, float(campaign.spent))
    moments = [*(each for each in found.history if each.answers < now.answers), now] if now.answers else []
    has_stopped = progress.all_finished or progress.all_waiting or campaign.state == Campaign.State.CLOSED
    if has_stopped or not found.forecast:
        return Outlook(moments, None)
    labels = campaign.scheme.labels
    by_name = {labels[value]: each for value, each in found.forecast.values.items() if value in labels}
    return Outlook(moments, replace(found.forecast, values=by_name))


def history(campaign: Campaign) -> list[Moment]:
    """The campaign after every so many answers, counting each entity and credit as it stands today.

    An entity enters with its first answer, and the pay for a check among the answers of its time.
    """
    mix, combinations = campaign.scheme.mix, campaign.scheme.combinations
    not_yet_named = dict(
        campaign.entities.filter(state=Entity.State.COLLECTED).values_list("pk", "combination")
    )
    for_checks = campaign.ledger.filter(task__entity__isnull=False).order_by("task")
    check_pay = deque(for_checks.values_list("task", Cast("amount", FloatField())))
    total = campaign.answers.count()
    answers = campaign.answers.order_by("pk").values_list("entity", "task", Cast("credit", FloatField()))
    rows = answers[:total].iterator()
    collected: Counter[ValueIds] = Counter()
    moments, answered, spent = [], 0, 0.0
    while batch := list(islice(rows, total // CURVE_POINTS + 1)):
        entities, tasks, credits = zip(*batch, strict=True)
        answered += len(batch)
        spent += sum(credits)
        collected.update(
            combinations[pk] for each in entities if (pk := not_yet_named.pop(each, 0)) in combinations
        )
        last_task = max(tasks) if answered < total else math.inf
        while check_pay and check_pay[0][0] <= last_task:
            spent += check_pay.popleft()[1]
        balance = Target(mix, listed=collected).balance
        moments.append(Moment(answered, collected.total(), balance, round(spent, 2)))
    return moments


def forecast(campaign: Campaign) -> forecasting.Forecast | None:
    if campaign.target.is_complete:
        return None
    return forecasting.forecast(task_log(campaign), campaign.target, planning.seeded_rng(campaign))


def task_log(campaign: Campaign) -> list[forecasting.LoggedTask]:
    """Every pass, and every answer under its entity's current name and value, in the order of their tasks."""
    current = names.current_names_and_values(campaign)
    tasks = campaign.tasks.filter(entity=None).order_by("pk", "answers__pk")
    # Many tasks have the same menu and avoid list, so those are read as text and decoded once.
    as_text = [Cast("values", TextField()), Cast("avoid", TextField())]
    decode = lru_cache(1024)(orjson.loads)
    answer = ["answers__entity", "answers__combination", "answers__outcome"]
    rows = tasks.values_list("pk", "worker", "state", *as_text, *answer)
    log, combinations = [], campaign.scheme.combinations
    for (_, worker, state, asked, avoid), answers in groupby(rows.iterator(), key=itemgetter(slice(5))):
        task = str(worker), asked and decode(asked), decode(avoid)
        for *_, entity, typed_value, outcome in answers:
            if entity in current:
                name, value = current[entity]
                collected = outcome == Answer.Outcome.COLLECTED
                log.append(
                    forecasting.LoggedTask(*task, name, combinations.get(value or typed_value, ()), collected)
                )
        if state == Task.State.PASSED:
            log.append(forecasting.LoggedTask(*task, None))
    return log
