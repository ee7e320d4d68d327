"""One line of a campaign's task log."""

from collections.abc import Collection
from typing import NamedTuple


class LoggedTask(NamedTuple):
    """An answer, a repeat or a pass."""

    worker: str
    values: Collection[str] | None
    """What the task asked for; None for any."""
    avoid: Collection[str]
    entity: str | None
    """The entity's name, spelled the same in every turn and avoid list; None for a pass."""
    value: str | None
    collected: bool
