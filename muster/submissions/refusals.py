"""A refusal is often an ordinary page or redirect, so the middleware cannot tell it by its status."""

from contextvars import ContextVar

refused = ContextVar("refused", default=False)


def note_refusal() -> None:
    """Let the current request's form be sent again, once its user has put the cause right."""
    refused.set(True)
