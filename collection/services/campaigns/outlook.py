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
from collection.services.locked_campaign import LockedCampaign
from collection.services.working import planning
from collection.target import ValueId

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
    locked = LockedCampaign(campaign)
    found = cached_if_slow("outlook", locked, lambda: Outlook(history(locked), forecast(locked)))
    now = Moment(campaign.answers.count(), progress.collected, progress.balance, float(campaign.spent))
    moments = [*(each for each in found.history if each.answers < now.answers), now] if now.answers else []
    has_stopped = progress.all_finished or progress.all_waiting or campaign.state == Campaign.State.CLOSED
    if has_stopped or not found.forecast:
        return Outlook(moments, None)
    by_name = {campaign.value_names[value]: each for value, each in found.forecast.values.items()}
    return Outlook(moments, replace(found.forecast, values=by_name))


def history(locked: LockedCampaign) -> list[Moment]:
    """The campaign after every so many answers, counting each entity and credit as it stands today.

    An entity enters with its first answer, and the pay for a check among the answers of its time.
    """
    campaign, target = locked.campaign, locked.target
    not_yet_named = dict(campaign.entities.filter(state=Entity.State.COLLECTED).values_list("pk", "value"))
    for_checks = campaign.ledger.filter(task__entity__isnull=False).order_by("task")
    check_pay = deque(for_checks.values_list("task", Cast("amount", FloatField())))
    total = campaign.answers.count()
    answers = campaign.answers.order_by("pk").values_list("entity", "task", Cast("credit", FloatField()))
    rows = answers[:total].iterator()
    collected: Counter[ValueId] = Counter()
    moments, answered, spent = [], 0, 0.0
    while batch := list(islice(rows, total // CURVE_POINTS + 1)):
        entities, tasks, credits = zip(*batch, strict=True)
        answered += len(batch)
        spent += sum(credits)
        collected.update(str(not_yet_named.pop(each)) for each in entities if each in not_yet_named)
        last_task = max(tasks) if answered < total else math.inf
        while check_pay and check_pay[0][0] <= last_task:
            spent += check_pay.popleft()[1]
        balance = replace(target, collected=collected).balance
        moments.append(Moment(answered, collected.total(), balance, round(spent, 2)))
    return moments


def forecast(locked: LockedCampaign) -> forecasting.Forecast | None:
    if locked.target.is_complete:
        return None
    return forecasting.forecast(
        task_log(locked.campaign), locked.target, planning.seeded_rng(locked.campaign)
    )


def task_log(campaign: Campaign) -> list[forecasting.LoggedTask]:
    """Every pass, and every answer under its entity's current name and value, in the order of their tasks."""
    current = names.current_names_and_values(campaign)
    tasks = campaign.tasks.filter(entity=None).order_by("pk", "answers__pk")
    # Many tasks have the same menu and avoid list, so those are read as text and decoded once.
    as_text = [Cast("values", TextField()), Cast("avoid", TextField())]
    decode = lru_cache(1024)(orjson.loads)
    answer = ["answers__entity", "answers__value", "answers__outcome"]
    rows = tasks.values_list("pk", "worker", "state", *as_text, *answer)
    log = []
    for (_, worker, state, asked, avoid), answers in groupby(rows.iterator(), key=itemgetter(slice(5))):
        task = str(worker), asked and decode(asked), decode(avoid)
        for *_, entity, typed_value, outcome in answers:
            if entity in current:
                name, value = current[entity]
                collected = outcome == Answer.Outcome.COLLECTED
                log.append(forecasting.LoggedTask(*task, name, str(value or typed_value), collected))
        if state == Task.State.PASSED:
            log.append(forecasting.LoggedTask(*task, None, None, False))
    return log
