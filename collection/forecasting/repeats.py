"""How many answers the next entities of one value will take.

The odds that an answer is a repeat are `risk * unlisted * (known / known now) ** growth`. Each name that
could be repeated adds to them; `growth` is negative when later names are more obscure, and positive when
few are left. Avoid lists enter through `unlisted`, so steered and unsteered answers are read alike.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from collection.estimation.counts import Floats
from collection.forecasting.draws import DRAWS
from collection.forecasting.history import History, ValueHistory
from collection.policies import LONGEST_AVOID_LIST

# Priors: the campaign's risk, a value's risk around the campaign's (both as logs), and growth.
USUAL_RISK, CAMPAIGN_SPREAD, VALUE_SPREAD = 0.01, 0.5, 0.6
USUAL_GROWTH, GROWTH_SPREAD = -0.3, 0.4
SLIP = 0.02  # People now and then repeat a listed name.
WIDE_MENU_ODDS = 0.01  # Steering accepts a few repeats where they save many passes.
MOST_ANSWERS_READ = 1000
MOST_STEPS = 30
MOST_ODDS = 1e4


class Path(NamedTuple):
    entities: Floats
    """Rising numbers of further entities, from zero."""
    answers: Floats
    """Draws, by row, of the answers that each number will take."""


@dataclass(frozen=True)
class RepeatModel:
    """Draws from the posterior, for one value."""

    risk: Floats
    growth: Floats
    known: int
    others_share: float
    """The share of the known names that came from someone other than the worker who is answering."""
    crowded_out: float | None
    """Names left unlisted because other values shared the avoid list; None without steering."""

    def path(self, entities: int, rng: np.random.Generator) -> Path:
        marks = np.unique(np.linspace(0, entities, MOST_STEPS + 1).round())
        sizes = np.diff(marks)
        known = self.known + marks[:-1] + (sizes - 1) / 2
        unlisted, floor = self.others_share * known, 0.0
        if self.crowded_out is not None:
            unlisted, floor = np.maximum(unlisted - LONGEST_AVOID_LIST, 0) + self.crowded_out, WIDE_MENU_ODDS
        grown = ((known + 1) / (self.known + 1)) ** self.growth[:, None]
        odds = floor + self.risk[:, None] * unlisted * grown
        repeats = rng.negative_binomial(sizes, 1 / (1 + np.minimum(odds, MOST_ODDS)))
        return Path(marks, np.column_stack([np.zeros(DRAWS), np.cumsum(sizes + repeats, axis=1)]))


def fit_repeats(history: History, rng: np.random.Generator) -> dict[str, RepeatModel]:
    answers = [answer for each in history.values.values() for answer in each.answers]
    repeats = sum(answer.is_repeat for answer in answers)
    chances = sum(answer.unlisted + SLIP for answer in answers if not answer.is_repeat)
    offsets = np.linspace(-16, 16, 641)
    log_risks = np.log(USUAL_RISK) + CAMPAIGN_SPREAD * offsets
    # Student's tails let a few early repeats overrule the prior, as in a small domain they must.
    scores = repeats * log_risks - chances * np.exp(log_risks) - 3.5 * np.log1p(offsets**2 / 6)
    usual = log_risks[_draw(scores, rng)]
    return {value: _fit_value(each, usual, history.is_steered, rng) for value, each in history.values.items()}


def _fit_value(
    history: ValueHistory, usual: Floats, is_steered: bool, rng: np.random.Generator
) -> RepeatModel:
    latest = history.answers[-MOST_ANSWERS_READ:]
    columns = [(each.known, each.own, each.unlisted, each.is_repeat) for each in latest]
    known, own, unlisted, is_repeat = np.array(columns, dtype=float).reshape(-1, 4).T
    now = history.known

    first, second = (axis.ravel() for axis in np.meshgrid(np.linspace(-6, 6, 61), np.linspace(-3, 5, 13)))
    log_risks = usual.mean() + np.hypot(VALUE_SPREAD, usual.std()) * first
    growths = USUAL_GROWTH + GROWTH_SPREAD * second
    logits = log_risks[:, None] + np.log(unlisted + SLIP) + np.outer(growths, np.log((known + 1) / (now + 1)))
    drawn = _draw(logits @ is_repeat - np.log1p(np.exp(logits)).sum(axis=1) - (first**2 + second**2) / 2, rng)

    recent = slice(len(known) // 2, None)
    others_share = 1 - own[recent].sum() / (known[recent].sum() + 1)
    crowded_out = (unlisted - np.maximum(known - own - LONGEST_AVOID_LIST, 0))[recent].clip(min=0)
    mean_crowded_out = float(crowded_out.sum() / max(len(crowded_out), 1)) if is_steered else None
    return RepeatModel(np.exp(log_risks[drawn]), growths[drawn], now, others_share, mean_crowded_out)


def _draw(log_weights: Floats, rng: np.random.Generator) -> NDArray[np.int64]:
    weights = np.exp(log_weights - log_weights.max())
    return rng.choice(len(weights), size=DRAWS, p=weights / weights.sum())
