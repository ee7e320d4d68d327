"""Changing one thing about a stored crowd, which is then formed again."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from muster.errors import MusterError
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.formation import coauthors
from recruit.models import Crowd
from recruit.services.crowds.crowds import choices_of, revise
from recruit.services.people.lists import ListEntry, read_list
from recruit.services.pools.indexes import open_index


class Change(NamedTuple):
    """The lists of the `CrowdChoices` that a person joins and leaves."""

    joins: tuple[str, ...]
    leaves: tuple[str, ...]


CHANGES = {
    "unmark": Change((), ("right", "wrong", "examples")),
    "right": Change(("right",), ("wrong", "examples", "excluded")),
    "wrong": Change(("wrong",), ("right", "examples", "pinned")),
    "example": Change(("examples",), ("right", "wrong", "pinned")),
    "release": Change((), ("pinned", "excluded", "coauthors_of")),
    "pin": Change(("pinned",), ("wrong", "examples", "excluded")),
    "exclude": Change(("excluded",), ("right", "pinned")),
}


@dataclass(frozen=True)
class ListReport:
    """How a list of people to leave out was read. Everybody whom an entry could mean is left out."""

    entries: list[ListEntry]

    @property
    def ids(self) -> list[int]:
        return list(dict.fromkeys(person.pk for entry in self.entries for person in entry.people))

    @property
    def unmatched(self) -> list[str]:
        return [entry.text for entry in self.entries if not entry.people]

    @property
    def ambiguous(self) -> list[ListEntry]:
        return [entry for entry in self.entries if len(entry.people) > 1]


def change_people(actor: Actor, crowd: Crowd, changes: Mapping[str, Collection[int]]) -> Crowd:
    """`changes` gives the ids of people for keys of CHANGES. They are applied in the order of CHANGES."""
    if set(changes.get("right", ())) & set(changes.get("wrong", ())):
        raise MusterError("Nobody can be marked both right and wrong.", field="wrong")
    return revise(actor, crowd, **_changed_lists(crowd, changes))


def exclude_list(actor: Actor, crowd: Crowd, text: str, with_coauthors: bool) -> ListReport:
    """Exclude the people in a pasted list. Only their ids are stored, so that an erasure leaves no name."""
    actor.require(Role.EDITOR, crowd.pool.workspace_id)
    report = ListReport(read_list(crowd.pool, text))
    if not report.entries:
        raise MusterError("List the people to leave out, one on each line.", field="people")
    lists = _changed_lists(crowd, {"exclude": report.ids})
    if with_coauthors:
        others = set(coauthors(open_index(crowd.pool), report.ids))
        lists |= {name: [pk for pk in lists[name] if pk not in others] for name in CHANGES["exclude"].leaves}
        lists["coauthors_of"] = list(dict.fromkeys([*lists["coauthors_of"], *report.ids]))
    if report.ids:
        revise(actor, crowd, **lists)
    return report


def choose_sense(actor: Actor, crowd: Crowd, phrase: str, sense: str) -> Crowd:
    """`sense` is the key of one that the explanation offers, or "" to take the phrase as the pool uses it."""
    offered = {
        each["text"]: [sense["key"] for sense in each["senses"]] for each in crowd.explanation["phrases"]
    }
    if phrase not in offered or sense not in ("", *offered[phrase]):
        raise MusterError("That is not one of the topic’s senses. The crowd may have changed meanwhile.")
    return revise(actor, crowd, senses={**choices_of(crowd).senses, phrase: sense})


def drop_subtopic(actor: Actor, crowd: Crowd, key: str) -> Crowd:
    if all(subtopic["key"] != key for subtopic in crowd.explanation["subtopics"]):
        raise MusterError("That is not one of the crowd’s subtopics. The crowd may have changed meanwhile.")
    return revise(actor, crowd, dropped=[*choices_of(crowd).dropped, key])


def remove_phrase(actor: Actor, crowd: Crowd, phrase: str) -> Crowd:
    if all(expansion["phrase"] != phrase for expansion in crowd.explanation["expansions"]):
        raise MusterError("That phrase was not added to the topic. The crowd may have changed meanwhile.")
    return revise(actor, crowd, removed=[*choices_of(crowd).removed, phrase])


def restore_phrase(actor: Actor, crowd: Crowd, phrase: str) -> Crowd:
    return revise(actor, crowd, removed=[each for each in choices_of(crowd).removed if each != phrase])


def set_filter(actor: Actor, crowd: Crowd, kind: str, name: str, value: str, *, wanted: bool) -> Crowd:
    """Add a value to the filter `only` or `without`, or take it away."""
    filters: dict[str, list[str]] = getattr(choices_of(crowd), kind)
    values = [each for each in filters.get(name, ()) if each != value] + ([value] if wanted else [])
    changes: dict[str, Any] = {kind: {key: each for key, each in (filters | {name: values}).items() if each}}
    return revise(actor, crowd, **changes)


def set_limit(actor: Actor, crowd: Crowd, name: str, most: int | None) -> Crowd:
    limits = {each: limit for each, limit in choices_of(crowd).at_most.items() if each != name}
    return revise(actor, crowd, at_most=limits if most is None else limits | {name: most})


def _changed_lists(crowd: Crowd, changes: Mapping[str, Collection[int]]) -> dict[str, Any]:
    choices = choices_of(crowd)
    lists = {name: getattr(choices, name) for name in Crowd.PEOPLE_CHOICES}
    for verb, (joins, leaves) in CHANGES.items():
        ids = dict.fromkeys(changes.get(verb, ()))
        lists |= {name: [pk for pk in lists[name] if pk not in ids] for name in leaves}
        lists |= {name: list(dict.fromkeys([*lists[name], *ids])) for name in joins}
    return lists
