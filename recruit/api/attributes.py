"""The columns that imports kept as attributes of people."""

from ninja import Field, Router, Schema
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from recruit.api.people import get_person
from recruit.api.pools import get_pool
from recruit.services.people import attributes

router = Router(tags=["people"])


class AttributeValueOut(Schema):
    name: str
    value: str
    people: int = Field(description="How many people have it.")


class PersonAttributeOut(Schema):
    name: str
    values: list[str]


@router.get("/pools/{int:pool_id}/attributes", response=list[AttributeValueOut])
@paginate
def list_pool_attributes(request: KeyRequest, pool_id: int) -> list[dict[str, object]]:
    """Each value of each attribute, the commonest first."""
    pool = get_pool(request, pool_id)
    return [
        {"name": name, "value": value, "people": people}
        for name in attributes.names_in(pool)
        for value, people in attributes.values_in(pool, name).counts()
    ]


@router.get("/people/{int:person_id}/attributes", response=list[PersonAttributeOut])
@paginate
def list_person_attributes(request: KeyRequest, person_id: int) -> list[dict[str, object]]:
    person = get_person(request, person_id)
    theirs = attributes.of_people(person.pool, [person.pk])[person.pk]
    return [{"name": name, "values": values} for name, values in theirs.items()]
