"""One line of a campaign's task log."""

from collections.abc import Collection
from typing import NamedTuple

from collection.target import ValueId, ValueIds


class LoggedTask(NamedTuple):
    """An answer, a repeat or a pass."""

    worker: str
    asked: Collection[ValueId] | None
    """The task's menu; None for any."""
    avoid: Collection[str]
    entity: str | None
    """The entity's name, spelled the same in every task and avoid list; None for a pass."""
    values: ValueIds = ()
    collected: bool = False
    """Whether the answer made the list longer."""
