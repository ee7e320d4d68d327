from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Query, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from muster.api.schemas import Input, file_response
from muster.mailboxes import LONGEST_ADDRESS
from muster.web.files import download, on_disk
from muster.web.listing import searched
from recruit.api.pools import get_pool
from recruit.formation import Profile, profile
from recruit.models import Person, Post
from recruit.services.people import addresses, people
from recruit.services.people.erasure_preview import ErasurePreview, preview_erasure
from recruit.services.pools.indexes import open_index

router = Router(tags=["people"])


class AddressIn(Input):
    email: str = Field(max_length=LONGEST_ADDRESS, description="Empty to remove it.")


class PersonOut(Schema):
    id: int
    pool_id: int
    source: str
    author_id: str = Field(description="As imported.")
    name: str
    handle: str
    url: str
    email: str
    opted_out: bool
    post_count: int


class PostOut(Schema):
    id: int
    source_id: str
    text: str
    posted_at: datetime | None


class InterestOut(Schema):
    key: str
    name: str
    gloss: str
    weight: float


class InterestsOut(Schema):
    concepts: list[InterestOut]
    types: list[InterestOut]


class AddressesOut(Schema):
    updated: int
    unmatched: list[int] = Field(description="Lines that match nobody, or several people.")
    invalid: list[int] = Field(description="Lines whose address is not one.")


class AffectedOut(Schema):
    person: PersonOut
    evidence: str = Field(description="Why they match. Empty for the person asked about.")
    certain: bool = Field(description="If not, they are covered only when `also` has their id.")
    sample: str = Field(description="The start of one of their posts.")
    losses: list[str] = Field(description="What erasing them costs, besides their posts and details.")


class ConsequencesOut(Schema):
    people: list[AffectedOut]
    discarded: list[str] = Field(description="Unread uploads and fetches, which any erasure discards.")


class MatchChoices(Schema):
    also: list[int] = Field([], description="The ids of the uncertain matches who are the same person.")
    no_others: bool = Field(False, description="Says that none of the uncertain matches is.")

    def ids(self) -> list[int] | None:
        return self.also if self.also or self.no_others else None


@router.get("/pools/{int:pool_id}/people", response=list[PersonOut])
@paginate
def list_people(request: KeyRequest, pool_id: int, q: str = "") -> QuerySet[Person]:
    """Searches names, handles, author ids and addresses."""
    rows = people.people_of(get_pool(request, pool_id))
    return searched(rows, people.SEARCHED, q).order_by("pk")


@router.post("/pools/{int:pool_id}/addresses", response=AddressesOut)
def load_addresses(request: KeyRequest, pool_id: int, file: File[UploadedFile]) -> addresses.LoadedAddresses:
    """Upload a table with an author column (ids or handles) and an email column. For editors."""
    with on_disk(file) as path:
        return addresses.load_addresses(request.auth, get_pool(request, pool_id), path)


@router.get("/people/{int:person_id}", response=PersonOut)
def get_person(request: KeyRequest, person_id: int) -> Person:
    return get_object_or_404(people.visible_to(request.auth), pk=person_id)


@router.patch("/people/{int:person_id}", response=PersonOut)
def set_address(request: KeyRequest, person_id: int, body: AddressIn) -> Person:
    """For editors."""
    person = get_person(request, person_id)
    addresses.set_address(request.auth, person, body.email)
    return person


@router.get("/people/{int:person_id}/posts", response=list[PostOut])
@paginate
def list_posts(request: KeyRequest, person_id: int, q: str = "") -> QuerySet[Post]:
    return searched(people.posts_of(get_person(request, person_id)), ["text"], q).order_by("pk")


@router.get("/people/{int:person_id}/interests", response=InterestsOut)
def get_interests(request: KeyRequest, person_id: int) -> Profile:
    """The concepts and types that they post about most."""
    person = get_person(request, person_id)
    return profile(open_index(person.pool), person.pk) if person.post_count else {"concepts": [], "types": []}


@router.get("/people/{int:person_id}/matches", response=ConsequencesOut)
def get_matches(request: KeyRequest, person_id: int) -> ErasurePreview:
    """Who is, or may be, the same person in any pool, and what erasing them would discard. For editors."""
    return preview_erasure(request.auth, get_person(request, person_id), erasing=True)


@router.get("/people/{int:person_id}/export", openapi_extra=file_response("json"))
def export_person(request: KeyRequest, person_id: int, confirmed: Query[MatchChoices]) -> HttpResponseBase:
    """All that the workspace holds about this author. For editors."""
    person = get_person(request, person_id)
    blocks = people.export(request.auth, person, confirmed.ids())
    return download(blocks, f"person {person.pseudonym}", "json")


@router.post("/people/{int:person_id}/opt-out", response=PersonOut)
def opt_out_person(request: KeyRequest, person_id: int, confirmed: Query[MatchChoices]) -> Person:
    """Delete their posts from every pool, and keep them out. It cannot be undone. For editors.

    If they have uncertain matches, it takes `also` or `no_others`.
    """
    person = get_person(request, person_id)
    people.opt_out(request.auth, person, confirmed.ids())
    return person


@router.delete("/people/{int:person_id}", response={204: None})
def erase_person(request: KeyRequest, person_id: int, confirmed: Query[MatchChoices]) -> Status[None]:
    """Opt them out, and delete who they are too. It cannot be undone. For editors.

    If they have uncertain matches, it takes `also` or `no_others`.
    """
    people.erase(request.auth, get_person(request, person_id), confirmed.ids())
    return Status(204, None)
