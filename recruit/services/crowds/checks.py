"""Refusing choices that name people, attributes or values which the pool does not have.

A misspelt value would otherwise filter nobody, unnoticed. Only what is new is checked, so that a stored crowd
can still be changed after the pool has lost something that it names.
"""

from difflib import get_close_matches

from muster.errors import MusterError
from muster.files.headers import position_of
from recruit.models import Person, Pool
from recruit.services.crowds.choices import CrowdChoices
from recruit.services.people import attributes
from recruit.services.people.attribute_values import value_key


def check_choices(pool: Pool, choices: CrowdChoices, stored: CrowdChoices) -> None:
    for field in ("examples", "right", "wrong", "pinned"):
        if new := set(getattr(choices, field)) - set(getattr(stored, field)):
            _check_people(pool, new, field)
    if {*choices.wrong} & {*choices.right, *choices.examples}:
        raise MusterError("Somebody who is marked wrong cannot also be right, or an example.", field="wrong")
    for field in ("only", "without"):
        for name, values in getattr(choices, field).items():
            if not values:
                raise MusterError(f"Give a value of “{name}”.", field=field)
            if new_values := [each for each in values if each not in getattr(stored, field).get(name, ())]:
                _check_values(pool, name, new_values, field)
    for name, most in choices.at_most.items():
        if most < 1:
            raise MusterError(f"The most people for each “{name}” must be 1 or more.", field="at_most")
        if name not in stored.at_most:
            _check_name(pool, name, "at_most")


def _check_people(pool: Pool, ids: set[int], field: str) -> None:
    people = Person.objects.only("pool", "post_count").in_bulk(ids).values()
    if sum(person.pool_id == pool.pk and person.post_count > 0 for person in people) < len(ids):
        what = "pinned" if field == "pinned" else "an example" if field == "examples" else "marked"
        raise MusterError(f"Only somebody with posts in {pool} can be {what}.", field=field)


def _check_name(pool: Pool, name: str, field: str) -> None:
    names = attributes.names_in(pool)
    if position_of(name, names) is None:
        advice = f"It has {', '.join(names)}." if names else "Import its table again, and keep that column."
        raise MusterError(f"{pool} has no attribute “{name}”. {advice}", field=field)


def _check_values(pool: Pool, name: str, values: list[str], field: str) -> None:
    _check_name(pool, name, field)
    known = {value_key(value): value for value, _ in attributes.values_in(pool, name).counts()}
    for value in values:
        if (key := value_key(value)) not in known:
            alike = [each for each in known if key and key in each][:3] or get_close_matches(key, known)
            advice = f" Try {' or '.join(f'“{known[each]}”' for each in alike)}." if alike else ""
            raise MusterError(f"Nobody in {pool} has “{value}” as their {name}.{advice}", field=field)
