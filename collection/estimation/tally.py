"""One worker's history, small enough to store with the worker and read on every request."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

from collection.target import ValueId, ValueIds

MOST_MENUS = 48

Menu = frozenset[ValueId]


@dataclass
class Tally:
    """`asked` is always the task's menu, or all of the campaign's values if the task took any."""

    answers: Counter[ValueId] = field(default_factory=Counter)
    """Answers per value, repeats included."""
    repeats: Counter[ValueId] = field(default_factory=Counter)
    labels: Counter[ValueId] = field(default_factory=Counter)
    """Qualification entities that the worker knew, per value."""
    menus: Counter[Menu] = field(default_factory=Counter)
    """How many answers, labels and passes were given under each set of values asked for."""
    passed: list[Menu] = field(default_factory=list)
    """The menus of which the worker has said that they know no more."""
    passes: int = 0
    silences: int = 0
    """Time points at which the worker had a task and sent nothing."""
    unlisted: float = 0.0
    """The tasks' `unlisted`, summed over answers: how many chances the worker has had to repeat a name."""

    def record_answer(self, values: ValueIds, asked: Iterable[ValueId], unlisted: float = 0.0) -> None:
        self.unlisted += unlisted
        self.answers.update(values)
        if len(values) == 1:
            # They know more of this value after all. One combination is too little to reopen a whole menu.
            self.passed = [rest for menu in self.passed if (rest := menu.difference(values))]
        self._count_menu(frozenset((*values, *asked)))

    def record_repeat(self, values: ValueIds, asked: Iterable[ValueId], unlisted: float = 0.0) -> None:
        self.repeats.update(values)
        self.record_answer(values, asked, unlisted)

    def forget_answer(self, values: ValueIds, asked: Iterable[ValueId]) -> None:
        self.answers -= Counter(values)
        self.menus -= Counter([frozenset((*values, *asked))])

    def record_pass(self, asked: Iterable[ValueId]) -> None:
        menu = frozenset(asked)
        self.passes += 1
        self.passed = [*(earlier for earlier in self.passed if not earlier <= menu), menu]
        self._count_menu(menu)

    def record_label(self, value: ValueId, shown: Iterable[ValueId]) -> None:
        self.labels[value] += 1
        self._count_menu(frozenset((value, *shown)))

    def forget_passes(self) -> None:
        """Let the worker be asked again for what they passed on. The passes remain evidence."""
        self.passed.clear()

    def to_json(self) -> dict[str, Any]:
        """Each menu is stored as a bit mask over `values`, in hexadecimal."""
        values = tuple(sorted(frozenset().union(*self.menus)))
        return {
            "answers": dict(self.answers),
            "repeats": dict(self.repeats),
            "labels": dict(self.labels),
            "values": list(values),
            "menus": [[_pack(menu, values), n] for menu, n in self.menus.items()],
            "passed": [sorted(menu) for menu in self.passed],
            "passes": self.passes,
            "silences": self.silences,
            "unlisted": self.unlisted,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        if not stored:
            return cls()
        values = tuple(stored["values"])
        return cls(
            answers=Counter(stored["answers"]),
            repeats=Counter(stored["repeats"]),
            labels=Counter(stored["labels"]),
            menus=Counter({_unpack(mask, values): n for mask, n in stored["menus"]}),
            passed=[frozenset(menu) for menu in stored["passed"]],
            passes=stored["passes"],
            silences=stored["silences"],
            unlisted=stored["unlisted"],
        )

    def _count_menu(self, asked: Menu) -> None:
        self.menus[asked] += 1
        if len(self.menus) > MOST_MENUS:
            # Folding the rarest menu into the one most like it bounds the tally at little cost in bias.
            rarest = min(self.menus, key=self.menus.__getitem__)
            uses = self.menus.pop(rarest)
            nearest = min(self.menus, key=lambda menu: len(menu ^ rarest))
            uses += self.menus.pop(nearest)
            self.menus[nearest | rarest] += uses


@lru_cache(maxsize=1024)
def _pack(menu: Menu, values: tuple[ValueId, ...]) -> str:
    bits = "".join("1" if value in menu else "0" for value in reversed(values))
    return f"{int(bits or '0', 2):x}"


@lru_cache(maxsize=1024)  # Workers are given much the same menus.
def _unpack(mask: str, values: tuple[str, ...]) -> Menu:
    bits = int(mask, 16)
    return frozenset(value for place, value in enumerate(values) if bits >> place & 1)
