"""A campaign's course so far, and the forecast for the rest."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from django.db.models import Count, F, FloatField, Func, Max, OuterRef, Subquery, Sum
from django.db.models.functions import Cast

from collection import forecasting
from collection.forecasting import EarlierEntities, LoggedTask
from collection.matching import name_key
from collection.models import Answer, Campaign, Entity, LedgerEntry, Task
from collection.services.campaigns.monitoring import CampaignProgress, cached_if_slow
from collection.services.curating import names
from collection.services.working import planning
from collection.target import Target, ValueIds

CURVE_POINTS = 120
# The forecast goes by how people have answered lately, so it need not read all of a long campaign.
TASKS_READ = 2000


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
    total = campaign.answers.count()
    step = total // CURVE_POINTS + 1
    # The database sums over spans of answer ids. Other campaigns take ids too, so a span may hold few.
    spans = campaign.answers.values(span=F("pk") / step).order_by("span")
    sums = list(spans.annotate(count=Count("pk"), credit=Sum("credit"), last_task=Max("task")))
    first_named = _collected_by_span(campaign, step)
    for_checks = LedgerEntry.objects.filter(task__in=campaign.tasks.filter(entity__isnull=False))
    check_pay = deque(for_checks.order_by("task").values_list("task", Cast("amount", FloatField())))
    collected: Counter[ValueIds] = Counter()
    moments, answered, spent = [], 0, 0.0
    for span in sums:
        is_last, points_before = span is sums[-1], answered // step
        answered += span["count"]
        spent += float(span["credit"])
        collected.update(first_named[span["span"]])
        while check_pay and (is_last or check_pay[0][0] <= span["last_task"]):
            spent += check_pay.popleft()[1]
        if is_last or answered // step > points_before:
            balance = Target(campaign.scheme.mix, listed=collected).balance
            moments.append(Moment(answered, collected.total(), balance, round(spent, 2)))
    return moments


def _collected_by_span(campaign: Campaign, step: int) -> defaultdict[int, Counter[ValueIds]]:
    """Count the collected entities by their values, and by the span that holds their first answer."""
    # Adding 0 keeps PostgreSQL off the index of ids, in which it would scan all answers for each entity.
    least_id = Func(F("pk") + 0, function="MIN")
    first_answer = Answer.objects.filter(entity=OuterRef("pk")).values(first=least_id)
    entities = campaign.entities.filter(state=Entity.State.COLLECTED)
    groups = entities.annotate(span=Subquery(first_answer) / step)
    counts: defaultdict[int, Counter[ValueIds]] = defaultdict(Counter)
    for span, combination, count in groups.values_list("span", "combination").annotate(Count("pk")):
        if combination in campaign.scheme.combinations:
            counts[span][campaign.scheme.combinations[combination]] += count
    return counts


def forecast(campaign: Campaign) -> forecasting.Forecast | None:
    if campaign.target.is_complete:
        return None
    log, earlier = latest_tasks(campaign)
    return forecasting.forecast(log, campaign.target, planning.seeded_rng(campaign), earlier)


def latest_tasks(campaign: Campaign) -> tuple[list[LoggedTask], EarlierEntities]:
    """The latest passes and answers, each answer under its entity's current name and values."""
    questions = campaign.tasks.filter(entity=None)
    older = questions.order_by("-pk").values_list("pk", flat=True)[TASKS_READ:].first()
    tasks = questions.filter(pk__gt=older or 0).order_by("pk", "answers__pk")
    answer = ["answers__entity", "answers__combination", "answers__outcome"]
    rows = list(tasks.values_list("pk", "worker", "state", "values", "avoid", *answer))
    current = names.current_entities({entity for *_, entity, _, _ in rows if entity})
    log, combinations = [], campaign.scheme.combinations
    for (_, worker, state, asked, avoid), answers in groupby(rows, key=itemgetter(slice(5))):
        for *_, entity, as_typed, outcome in answers:
            if root := current.get(entity):
                values = combinations.get(root.combination or as_typed, ())
                log.append(
                    LoggedTask(
                        str(worker), asked, avoid, root.name, values, outcome == Answer.Outcome.COLLECTED
                    )
                )
        if state == Task.State.PASSED:
            log.append(LoggedTask(str(worker), asked, avoid, None))
    if older is None:
        return log, EarlierEntities()
    new = {
        current[entity].name
        for *_, entity, _, outcome in rows
        if entity in current and outcome != Answer.Outcome.MENTION
    }
    return log, entities_before(campaign, log, new)


def entities_before(campaign: Campaign, log: list[LoggedTask], new: set[str]) -> EarlierEntities:
    """`new` are the names that were first given in the log."""
    given = {task.entity: task.values for task in log if task.entity}
    avoided = {name for task in log for name in task.avoid} - given.keys()
    same_key = campaign.entities.filter(key__in=map(name_key, avoided), state__in=Entity.ACCEPTED)
    combinations = campaign.scheme.combinations
    older = {name: combinations.get(pk, ()) for name, pk in same_key.values_list("name", "combination")}
    older |= {name: values for name, values in given.items() if name not in new}
    return EarlierEntities(Counter(campaign.target.found) - Counter(given[name] for name in new), older)
