"""Phrases looked up through Wikidata's API: wbsearchentities for the ids, then wbgetentities for the rest."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import requests

from muster.errors import MusterError
from muster.files.headers import label_key
from recruit.graph.providers import wikibase
from recruit.graph.providers.drafts import ConceptDraft, to_concepts
from recruit.graph.providers.live import MOST_SENSES, Found, LookUpClient
from recruit.graph.structure import Concept

IDS_A_CALL = 50
MAXLAG_SECONDS = 5


class Wikidata(LookUpClient):
    name = "Wikidata"
    address = "https://www.wikidata.org/w/api.php"
    interval = 0.5

    def __init__(self, http: requests.Session, wait: Callable[[float], None]) -> None:
        super().__init__(http, wait)
        self._types: dict[tuple[str, str], ConceptDraft | None] = {}

    def _look_up(self, phrases: Sequence[str], language: str) -> Found:
        matches = {phrase: self._search(phrase, language) for phrase in phrases}
        ids = (each for row in matches.values() for each in row)
        items = self._entities(ids, language, "labels|aliases|descriptions|claims")
        kinds = {_id(key) for item in items.values() for key in item.broader}
        new = sorted(kind for kind in kinds if (language, kind) not in self._types)
        named = self._entities(new, language, "labels|descriptions")
        self._types |= {(language, kind): named.get(kind) for kind in new}
        return {
            phrase: self._concepts([items[each] for each in row if each in items], language)
            for phrase, row in matches.items()
        }

    def _concepts(self, senses: list[ConceptDraft], language: str) -> list[Concept]:
        """Return the senses and their types. The search gives no scores, so ranks serve as weights."""
        for rank, sense in enumerate(senses, 1):
            sense.weight = 1 / rank**2
        drafts = {sense.key: sense for sense in senses}
        for key in (key for sense in senses for key in sense.broader):
            if kind := self._types[language, _id(key)]:
                drafts.setdefault(key, ConceptDraft(key, kind.name, kind.gloss))
        return to_concepts(drafts.values())

    def _search(self, phrase: str, language: str) -> list[str]:
        """Return the ids of the items with exactly this name. The search itself matches prefixes too."""
        reply = self._call("wbsearchentities", search=phrase, language=language, type="item", limit=10)
        whole = [hit["id"] for hit in reply["search"] if label_key(hit["match"]["text"]) == label_key(phrase)]
        return whole[:MOST_SENSES]

    def _entities(self, ids: Iterable[str], language: str, parts: str) -> dict[str, ConceptDraft]:
        wanted = list(dict.fromkeys(ids))
        drafts: dict[str, ConceptDraft | None] = {}
        pending = [wanted[start : start + IDS_A_CALL] for start in range(0, len(wanted), IDS_A_CALL)]
        while pending:
            batch = pending.pop()
            reply = self._call("wbgetentities", ids="|".join(batch), languages=f"{language}|mul", props=parts)
            if "error" not in reply:
                drafts |= {key: wikibase.draft_of(each, language) for key, each in reply["entities"].items()}
            elif len(batch) > 1:  # One unknown id fails the whole call.
                pending += [batch[::2], batch[1::2]]
        return {key: draft for key, draft in drafts.items() if draft}

    def _call(self, action: str, **query: str | int) -> Any:
        reply = self._get(action=action, format="json", maxlag=MAXLAG_SECONDS, **query)
        if "error" in reply and (code := reply["error"]["code"]) != "no-such-entity":
            raise MusterError(f"Wikidata refused the look-up ({code[:40]}).")
        return reply

    def _is_busy(self, response: requests.Response) -> bool:
        """Whether to wait and try again. Wikidata reports lagging replicas with HTTP 200."""
        if response.status_code == 200:
            return response.json().get("error", {}).get("code") in ("maxlag", "ratelimited")
        return super()._is_busy(response)


def _id(key: str) -> str:
    return key.removeprefix("wikidata:")
