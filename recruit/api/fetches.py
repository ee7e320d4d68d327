from typing import Annotated

from ninja import Field, Router, Status

from muster.api.keys import KeyRequest
from muster.api.schemas import Input, one_of
from muster.errors import MusterError
from recruit.api.imports import Destination, ImportOut, get_import
from recruit.models import Fetch, Import
from recruit.services.imports import fetching

router = Router(tags=["imports"])

Word = Annotated[str, Field(max_length=500)]


class FetchIn(Input, Destination):
    network: Annotated[str, one_of(Fetch.Network.values)]
    server: str = Field("", max_length=200, description="For Mastodon, such as mastodon.social.")
    hashtags: list[Word] = Field([], max_length=100, description="For Mastodon.")
    accounts: list[Word] = Field([], max_length=5000, description="For Bluesky: handles or links.")
    query: Word = Field("", description="For Bluesky, in place of accounts. It needs a login.")
    login: Word = Field("", description="Your Bluesky handle.")
    secret: Word = Field(
        "", description="An access token or app password, kept only until the fetch is over."
    )
    max_posts: int = Field(fetching.DEFAULT_POSTS, ge=1, le=fetching.MOST_POSTS)


@router.post("/fetches", response={202: ImportOut})
def fetch_posts(request: KeyRequest, body: FetchIn) -> Status[Import]:
    """Import from Mastodon or Bluesky, in the background. For editors."""
    asked = fetching.FetchRequest(**body.model_dump(exclude={"pool", "language", "secret"}))
    return Status(202, fetching.start(request.auth, body.pool, asked, body.secret, body.language))


@router.post("/imports/{int:import_id}/resume", response={202: ImportOut})
def resume_fetch(request: KeyRequest, import_id: int) -> Status[Import]:
    """Fetch the rest, as a new import, within a day of a failure or a cancellation. For editors."""
    if (stopped := get_import(request, import_id).fetch) is None:
        raise MusterError("That import has no fetch that can be resumed. Start a new one.")
    return Status(202, fetching.resume(request.auth, stopped))
