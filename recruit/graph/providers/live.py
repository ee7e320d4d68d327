"""What the live services' clients share: pacing, waiting out a rate limit, and errors fit to show."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import requests

from muster.errors import MusterError
from muster.network.outbound import retry_after
from recruit.graph.providers.wikibase import SHAPE_ERRORS
from recruit.graph.structure import Concept

MOST_SENSES = 5
MOST_TRIES = 8
FIRST_PAUSE = 5
LONGEST_PAUSE = 3600

Found = dict[str, list[Concept]]


class LookUpClient(ABC):
    """Looks phrases up in one service. `wait` sleeps for some seconds, and may raise to cancel."""

    name: str
    address: str
    interval: float  # Seconds between calls.

    def __init__(self, http: requests.Session, wait: Callable[[float], None]) -> None:
        self._http, self._wait = http, wait
        self._headers: dict[str, str] = {}

    def look_up(self, phrases: Sequence[str], language: str) -> Found:
        """For each phrase its senses, likeliest first, and then their types. Nothing for an unknown one."""
        try:
            return self._look_up(phrases, language)
        except SHAPE_ERRORS:
            raise MusterError(f"{self.name} answered in a way that Muster does not understand.") from None

    @abstractmethod
    def _look_up(self, phrases: Sequence[str], language: str) -> Found: ...

    def _is_busy(self, response: requests.Response) -> bool:
        return response.status_code == 429

    def _advice(self, status: int) -> str:
        return "Try again later."

    def _get(self, **query: str | int) -> Any:
        """Return the service's JSON reply. Errors never quote the service, since it may echo a key."""
        pause = self.interval
        for attempt in range(MOST_TRIES):
            self._wait(pause)
            try:
                # A redirect would carry the key to another host.
                response = self._http.get(
                    self.address, params=query, headers=self._headers, allow_redirects=False
                )
            except requests.RequestException:
                raise MusterError(f"{self.name} did not answer. Try again later.") from None
            if not self._is_busy(response):
                break
            pause = min(max(retry_after(response) or 0, FIRST_PAUSE * 2**attempt), LONGEST_PAUSE)
        else:
            raise MusterError(f"{self.name} is busy, or its rate limit did not lift. Try again later.")
        if (status := response.status_code) != 200:
            raise MusterError(f"{self.name} refused the look-up (HTTP {status}). {self._advice(status)}")
        return response.json()
