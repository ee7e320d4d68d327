from collections.abc import Callable
from typing import ClassVar


class MusterError(Exception):
    """Something the user can put right. Pages, commands and the API show the message as it is."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class TranslatableError(MusterError):
    """An error from code that cannot import Django. It is put into the active language when it is shown."""

    translate: ClassVar[Callable[[str], str]] = str
    """This is replaced by Django's `gettext` once Django has started."""

    def __init__(self, template: str, /, *, field: str | None = None, **values: object) -> None:
        super().__init__(template, field=field)
        self.template, self.values = template, values

    def __str__(self) -> str:
        return TranslatableError.translate(self.template) % self.values


def require(holds: bool, field: str, message: str) -> None:
    """Refuse the input `field` with this message, unless the condition holds."""
    if not holds:
        raise MusterError(message, field=field)
