"""Stored crowds quote phrases from the pool. Those that only departed people used must go with them."""

import numpy as np

from recruit.index import Index
from recruit.models import Crowd, Pool, Seat
from recruit.services.pools.indexes import open_index


def forget_vanished_phrases(pool: Pool) -> None:
    index = open_index(pool)
    for crowd in pool.crowds.iterator():
        expansions = crowd.explanation.get("expansions", [])
        subtopics = crowd.explanation.get("subtopics", [])
        quoted = {each["phrase"] for each in expansions}.union(*(each["phrases"] for each in subtopics))
        if gone := _absent(index, sorted(quoted)):
            _forget(crowd, gone)
        removed = crowd.choices.get("removed", [])
        if gone := _absent(index, removed):
            choices = {**crowd.choices, "removed": [phrase for phrase in removed if phrase not in gone]}
            Crowd.objects.filter(pk=crowd.pk, choices=crowd.choices).update(choices=choices)


def _absent(index: Index, phrases: list[str]) -> set[str]:
    keys = np.array([index.linker.language.key(phrase) for phrase in phrases], np.uint64)
    return {phrase for phrase, posts in zip(phrases, index.frequencies(keys), strict=True) if not posts}


def _forget(crowd: Crowd, gone: set[str]) -> None:
    explanation, subtopics = crowd.explanation, {}
    for each in explanation["subtopics"]:
        left = [phrase for phrase in each["phrases"] if phrase not in gone]
        quotes = any(phrase in gone and phrase in each["name"] for phrase in each["phrases"])
        if left or not each["phrases"]:
            subtopics[each["key"]] = {**each, "phrases": left, "name": left[0] if quotes else each["name"]}
    expansions = [each for each in explanation["expansions"] if each["phrase"] not in gone]

    seats = list(crowd.seats.all())
    for seat in seats:
        strengths = seat.evidence["strengths"]
        seat.evidence["strengths"] = {key: strengths[key] for key in strengths if key in subtopics}
        names = [
            subtopics[key]["name"] for key in sorted(strengths, key=strengths.get)[::-1] if key in subtopics
        ]
        seat.evidence["subtopics"] = names
    Seat.objects.bulk_update(seats, ["evidence"])
    cleaned = {**explanation, "expansions": expansions, "subtopics": list(subtopics.values())}
    Crowd.objects.filter(pk=crowd.pk, explanation=explanation).update(explanation=cleaned)
