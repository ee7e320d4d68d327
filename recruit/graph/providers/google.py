"""Phrases looked up through Google's Knowledge Graph Search API, as in the PIN paper."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import requests

from muster.files.headers import label_key
from recruit.graph.providers.drafts import ConceptDraft, combine
from recruit.graph.providers.live import MOST_SENSES, Found, LookUpClient
from recruit.graph.structure import Concept

# "Obama" is a weaker sign of Barack Obama than his whole name.
PART_OF_NAME = 0.5


class Google(LookUpClient):
    name = "Google’s Knowledge Graph"
    address = "https://kgsearch.googleapis.com/v1/entities:search"
    interval = 0.2

    def __init__(self, http: requests.Session, wait: Callable[[float], None], key: str) -> None:
        super().__init__(http, wait)
        # In the address, the key would show in the HTTP library's log.
        self._headers = {"X-Goog-Api-Key": key}

    def _look_up(self, phrases: Sequence[str], language: str) -> Found:
        return {
            phrase: _concepts(phrase, self._get(query=phrase, languages=language, limit=MOST_SENSES))
            for phrase in phrases
        }

    def _advice(self, status: int) -> str:
        if status in (400, 401, 403):
            return "Check the key, its daily quota, and that its project has this API turned on."
        return super()._advice(status)


def _concepts(phrase: str, reply: Any) -> list[Concept]:
    """Return the results that have the phrase in their name, and their types. The rest are noise."""
    hits = [hit for hit in reply.get("itemListElement", ()) if "name" in hit["result"]]
    scores = [max(float(hit.get("resultScore", 1)), 1e-9) for hit in hits]
    senses, types = [], []
    for hit, score in zip(hits, scores, strict=True):
        result, share = hit["result"], score / sum(scores)
        if label_key(result["name"]) == label_key(phrase):
            priors = {result["name"]: share}
        elif _words(phrase) <= _words(result["name"]):
            priors = {phrase: share * PART_OF_NAME}
        else:
            continue
        given = result.get("@type", [])
        kinds = [_type(name) for name in ([given] if isinstance(given, str) else given) if name != "Thing"]
        keys = [kind.key for kind in kinds]
        key = f"google:{result['@id'].removeprefix('kg:')}"
        draft = ConceptDraft(key, result["name"], result.get("description", ""), broader=keys)
        senses.append(draft.concept(priors, keys))
        types += kinds
    return combine([*senses, *types])


def _type(name: str) -> Concept:
    """Make a concept of a schema.org type, naming SportsTeam “sports team”."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return ConceptDraft(f"schema:{name}", spaced.lower()).concept({}, ())


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
