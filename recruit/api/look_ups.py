from datetime import datetime
from typing import Annotated

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from muster.api.routes.jobs import JobOut
from muster.api.schemas import Input, one_of
from muster.jobs.models import Job
from muster.workspaces.models import Role
from recruit.api.pools import get_pool
from recruit.models import LiveGraph, LookUp
from recruit.services.graphs import look_ups

router = Router(tags=["graphs"])

Service = Annotated[str, one_of(LiveGraph.Service.values)]


class CredentialIn(Input):
    contact: str = Field("", max_length=look_ups.LONGEST_CONTACT, description="Wikidata asks for an address.")
    key: str = Field("", description="Google's API key. It is stored encrypted, and never shown.")


class LookUpOut(Schema):
    phrase: str
    found: bool
    created_at: datetime


def live_graph(request: KeyRequest, pool_id: int, service: str) -> LiveGraph:
    request.auth.require(Role.EDITOR)
    return get_object_or_404(get_pool(request, pool_id).live_graphs, service=service)


@router.post("/pools/{int:pool_id}/look-ups/{service}", response={202: JobOut})
def start_look_ups(request: KeyRequest, pool_id: int, service: Service, body: CredentialIn) -> Status[Job]:
    """Send the pool's frequent phrases to the service. Send {} later to look up more. For editors."""
    pool = get_pool(request, pool_id)
    return Status(202, look_ups.turn_on(request.auth, pool, service, contact=body.contact, key=body.key))


@router.get("/pools/{int:pool_id}/look-ups/{service}", response=list[LookUpOut])
@paginate
def list_look_ups(request: KeyRequest, pool_id: int, service: Service) -> QuerySet[LookUp]:
    """The phrases that were sent, or 404 while look-ups are off. For editors."""
    return live_graph(request, pool_id, service).look_ups.defer("concepts").order_by("pk")


@router.delete("/pools/{int:pool_id}/look-ups/{service}", response={204: None})
def turn_off_look_ups(request: KeyRequest, pool_id: int, service: Service) -> Status[None]:
    """The key and the answers go too. For editors."""
    look_ups.turn_off(request.auth, live_graph(request, pool_id, service))
    return Status(204, None)
