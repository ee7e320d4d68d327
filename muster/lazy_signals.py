from typing import Any

from django.dispatch import Signal
from django.utils.module_loading import import_string


def connect_lazily(signal: Signal, receiver: str) -> None:
    """Connect a receiver by its dotted name. It is imported on first use, so that commands start quickly."""

    def call(**arguments: Any) -> Any:
        return import_string(receiver)(**arguments)

    signal.connect(call, weak=False, dispatch_uid=receiver)
