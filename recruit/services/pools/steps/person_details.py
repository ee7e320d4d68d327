"""A person's name, handle, link and address are the latest that any import, or an editor, has stated."""

from collections.abc import Iterable, Sequence

from django.db.models import F, OuterRef, Subquery, TextField, Value
from django.db.models.functions import Coalesce

from recruit.models import Person, StatedDetails
from recruit.services import bulk

FIELDS = ("name", "handle", "url", "email")


def record(origin_id: int, details: Iterable[tuple[int, Sequence[str]]]) -> None:
    """Record what an import says of these people, by their ids. It takes effect with `refresh`."""
    rows = [(person, origin_id, *(text or None for text in fields)) for person, fields in details]
    bulk.insert(StatedDetails, ("person_id", "origin_id", *FIELDS), rows)


def set_addresses(addresses: Sequence[tuple[int, str]]) -> int:
    """Give people the addresses that an editor chose, and count them. Call this in a transaction."""
    people = Person.objects.filter(pk__in=[pk for pk, _ in addresses], opted_out=False)
    present = set(people.select_for_update(no_key=True).values_list("pk", flat=True))
    bulk.insert(StatedDetails, ("person_id", "email"), [row for row in addresses if row[0] in present])
    return people.update(email=_latest("email"))


def refresh(people: Sequence[int]) -> None:
    Person.objects.filter(pk__in=people).update(**{field: _latest(field) for field in FIELDS})


def _latest(field: str) -> Coalesce:
    stated = StatedDetails.objects.filter(person=OuterRef("pk"), **{f"{field}__isnull": False})
    # Adding 0 keeps PostgreSQL off the index of ids, in which it would scan the whole table for each person.
    latest = stated.order_by((F("pk") + 0).desc()).values(field)[:1]
    return Coalesce(Subquery(latest), Value(""), output_field=TextField())
