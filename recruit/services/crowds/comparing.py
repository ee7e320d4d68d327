"""One topic, through each method."""

from dataclasses import dataclass

from muster.workspaces.access import Actor
from recruit.formation import measures
from recruit.models import Crowd, Person
from recruit.services.crowds import crowds

METHOD_NAMES = {
    "wise": "Wise",
    "pin": "PIN, unfiltered",
    "pinopt": "PIN",
    "pinsim": "PIN-Sim",
    "kwm": "Keywords",
}
# `pinopt` gives `pin`'s crowd sooner, so it stands for both.
COMPARED = {
    "wise": "Widens the topic through the graph and the pool, and covers its subtopics.",
    "pinopt": "Weighs similarity to the topic’s concepts against diversity of their types.",
    "pinsim": "Takes the people most similar to the topic’s concepts, however alike they are.",
    "kwm": "Takes the people who share the most words with the topic, and uses no graph.",
}


@dataclass(frozen=True)
class MethodResult:
    method: str
    name: str
    summary: str
    current: bool
    people: list[Person]
    overlap: float  # The share of them whom the crowd's own method also chooses.


def compare(actor: Actor, crowd: Crowd) -> list[MethodResult]:
    choices = crowds.choices_of(crowd)
    # Only `wise` can work from example people alone.
    methods = list(COMPARED) if crowd.query else [crowd.method]
    results = [crowds.search(actor, crowd.pool, crowd.query, crowd.size, name, choices) for name in methods]
    ids = {member["person_id"] for result in results for member in result["members"]}
    people = Person.objects.in_bulk(ids)
    stored = results[methods.index("pinopt" if crowd.method == "pin" else crowd.method)]
    return [
        MethodResult(
            method=result["method"],
            name=METHOD_NAMES[result["method"]],
            summary=COMPARED[result["method"]],
            current=result is stored,
            people=[people[pk] for member in result["members"] if (pk := member["person_id"]) in people],
            overlap=measures.overlap(result, stored),
        )
        for result in results
    ]
