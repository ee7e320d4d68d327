from typing import Any

from django.dispatch import Signal
from django.utils.module_loading import import_string


def connect_lazily(signal: Signal, receiver: str) -> None:
    """The receiver is imported when first needed, so that commands start without the services' libraries."""

    def call(**arguments: Any) -> Any:
        return import_string(receiver)(**arguments)

    signal.connect(call, weak=False, dispatch_uid=receiver)
