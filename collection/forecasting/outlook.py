"""The forecast that a requester sees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from collection.forecasting import costs, spares
from collection.forecasting.draws import DRAWS, median
from collection.forecasting.history import History, ValueHistory, read_history
from collection.forecasting.repeats import Path, RepeatModel, fit_repeats
from collection.forecasting.richness import coverage
from collection.forecasting.task_log import NONE_EARLIER, EarlierEntities, LoggedTask
from collection.target import Target

FEWEST_ANSWERS = 10


@dataclass(frozen=True)
class ValueForecast:
    room: int
    coverage: float | None
    """The chance that an unprompted answer is a name we have; None without enough unsteered answers."""
    answers: int
    """Further answers to fill the value: of this value under steering, and of any value otherwise."""


@dataclass(frozen=True)
class Forecast:
    values: dict[str, ValueForecast]
    answers: int
    """Further answers to finish, repeats included, if people like those so far keep coming."""
    curve: list[tuple[int, int]]
    """The expected course from now on: further answers, and all the entities collected by then."""


def forecast(
    turns: Sequence[LoggedTask],
    target: Target,
    rng: np.random.Generator,
    earlier: EarlierEntities = NONE_EARLIER,
) -> Forecast | None:
    """What it will cost to finish. None until there are `FEWEST_ANSWERS` answers.

    Each answer serves every attribute, so the attribute that needs the most answers decides. To those are
    added the answers that will not fit the other attributes.
    """
    histories = [read_history(turns, values, earlier) for values in target.mix.attributes]
    if histories[0].answers < FEWEST_ANSWERS:
        return None
    parts = [_attribute_forecast(history, turns, earlier, target, rng) for history in histories]
    values = {value: each for part in parts for value, each in part.values.items()}
    slowest = max(parts, key=lambda part: part.answers)
    answers = slowest.answers
    if len(parts) == 1 or target.mix.keeps_surplus or not answers:
        return replace(slowest, values=values)
    if histories[0].is_steered and not target.mix.crossed:
        answers += spares.expected_spares(target, turns, rng)
    elif not histories[0].is_steered and target.mix.crossed:
        answers = round(answers * spares.cost_of_crossing(target, histories, rng))
    curve = [(round(spent * answers / slowest.answers), entities) for spent, entities in slowest.curve]
    return Forecast(values, answers, curve)


def _attribute_forecast(
    history: History,
    turns: Sequence[LoggedTask],
    earlier: EarlierEntities,
    target: Target,
    rng: np.random.Generator,
) -> Forecast:
    have = sum(target.listed.values())
    rooms = {value: target.rooms[value] for value in history.values}
    paths = _paths(history, fit_repeats(history, rng), rooms, rng)
    to_finish = (
        _path_to_size(turns, earlier, target.places_left, rng)
        if target.mix.keeps_surplus
        else list(paths.values())
    )
    ends = [np.zeros(DRAWS), *(path.answers[:, -1] for path in to_finish)]
    answers = median(np.sum(ends, axis=0) if history.is_steered else np.max(ends, axis=0))
    curve = costs.discovery_curve(to_finish, answers, history.is_steered)

    values = {}
    for value, each in history.values.items():
        values[value] = ValueForecast(
            room=rooms[value],
            coverage=_coverage(each),
            answers=median(paths[value].answers[:, -1]) if value in paths else 0,
        )
    return Forecast(values, answers, [(spent, have + new) for spent, new in curve])


def _coverage(history: ValueHistory) -> float | None:
    mentions = history.free_mentions
    if mentions.total() < FEWEST_ANSWERS:
        return None
    # In only the end of a log, a name that is given once may well be a repeat.
    return history.free_repeats / mentions.total() if history.other_names else coverage(mentions.values())


def _paths(
    history: History, models: Mapping[str, RepeatModel], rooms: Mapping[str, int], rng: np.random.Generator
) -> dict[str, Path]:
    paths = {value: models[value].path(room, rng) for value, room in rooms.items() if room}
    if history.is_steered:
        return paths
    shares = costs.value_shares(history, rng)
    return {
        value: Path(path.entities, path.answers / shares[value][:, None]) for value, path in paths.items()
    }


def _path_to_size(
    turns: Sequence[LoggedTask], earlier: EarlierEntities, missing: int, rng: np.random.Generator
) -> list[Path]:
    """When every new entity counts, the values may as well be one."""
    if missing <= 0:
        return []
    as_one = EarlierEntities({("",): sum(earlier.counts.values())}, dict.fromkeys(earlier.names, ("",)))
    merged = read_history([turn._replace(values=("",)) for turn in turns], [""], as_one)
    return [fit_repeats(merged, rng)[""].path(missing, rng)]
