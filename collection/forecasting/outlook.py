"""The forecast that a requester sees."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from collection.estimation import Worker
from collection.forecasting import costs
from collection.forecasting.history import History, read_history
from collection.forecasting.interval import DRAWS, Interval
from collection.forecasting.remaining import is_worn_out, remaining
from collection.forecasting.repeats import Path, RepeatModel, fit_repeats
from collection.forecasting.richness import coverage
from collection.forecasting.supply import FEWEST_PASSES, answers_left, dry_values
from collection.forecasting.turn import Turn

FEWEST_ANSWERS = 10


@dataclass(frozen=True)
class ValueForecast:
    room: int
    remaining: Interval | None
    """How many more entities this crowd knows; None while neither repeats nor passes hint at an end."""
    coverage: float | None
    """The chance that an unprompted answer is a name we have; None without enough unsteered answers."""
    answers: Interval
    """Further answers to fill the value: of this value under steering, and of any value otherwise."""
    dry: bool


@dataclass(frozen=True)
class Forecast:
    values: dict[str, ValueForecast]
    answers: Interval
    """Further answers to finish, repeats included, if people like those so far keep coming."""
    tasks: Interval
    """The same, with passes."""
    curve: list[tuple[int, int]]
    """The expected course from now on: further answers, and all the entities collected by then."""


def forecast(
    turns: Sequence[Turn],
    quotas: Mapping[str, int],
    collected: Mapping[str, int],
    rng: np.random.Generator,
    *,
    keeps_surplus: bool = False,
    newcomers: int = 0,
    gone: Container[str] = (),
) -> Forecast | None:
    """What is left to find, and what it will cost. None until there are `FEWEST_ANSWERS` answers.

    `newcomers` counts the people who are expected but have not begun; `gone` has the ids of the workers
    who will not answer again.
    """
    history = read_history(turns, list(quotas))
    if history.answers < FEWEST_ANSWERS:
        return None
    have = sum(collected.values())
    rooms = {value: max(quota - collected.get(value, 0), 0) for value, quota in quotas.items()}
    models = fit_repeats(history, rng)
    paths = _paths(history, models, rooms, rng)
    to_finish = (
        _path_to_size(turns, sum(quotas.values()) - have, rng) if keeps_surplus else list(paths.values())
    )

    ends = [np.zeros(DRAWS), *(path.answers[:, -1] for path in to_finish)]
    if history.is_steered:
        answers, passes = np.sum(ends, axis=0), costs.steered_passes(history, paths, rng)
    else:
        answers = np.max(ends, axis=0)
        passes = answers * history.passes / history.answers
    cost = Interval.of(answers)
    curve = costs.discovery_curve(to_finish, cost.middle, history.is_steered)

    crowd = [*history.workers, *(Worker(f"newcomer {number}") for number in range(newcomers))]
    dry = dry_values(quotas, collected, crowd, rng, gone)
    supply = answers_left(crowd, list(quotas), rng, gone)
    values = {}
    for place, (value, each) in enumerate(history.values.items()):
        left = remaining(
            each,
            models[value],
            supply[:, place] if value in dry or len(each.passes) >= FEWEST_PASSES else None,
            rng,
        )
        mentions = each.free_mentions
        values[value] = ValueForecast(
            room=rooms[value],
            remaining=left,
            coverage=coverage(mentions.values()) if mentions.total() >= FEWEST_ANSWERS else None,
            answers=Interval.of(paths[value].answers[:, -1]) if value in paths else Interval(0, 0, 0),
            dry=value in dry or is_worn_out(each, left, rooms[value]),
        )
    return Forecast(
        values, cost, Interval.of(answers + passes), [(spent, have + new) for spent, new in curve]
    )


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


def _path_to_size(turns: Sequence[Turn], missing: int, rng: np.random.Generator) -> list[Path]:
    """When every new entity counts, the values may as well be one."""
    if missing <= 0:
        return []
    merged = read_history([turn._replace(value="") for turn in turns], [""])
    return [fit_repeats(merged, rng)[""].path(missing, rng)]
