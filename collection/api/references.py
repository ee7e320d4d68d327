from typing import Annotated

from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from collection.api.campaigns import get_campaign
from collection.api.entities import EntityOut, entity_of
from collection.models import Entity, ReferenceList
from collection.services.campaigns import references
from collection.services.curating import reference_links
from muster.api.keys import KeyRequest
from muster.api.routes.jobs import JobOut
from muster.api.schemas import Input, one_of
from muster.jobs.models import Job

router = Router(tags=["campaigns"])

PATH = "/campaigns/{int:campaign_id}/reference-list"
OtherNames = Annotated[str, one_of(ReferenceList.OtherNames.values)]


class ReferenceTableIn(Schema):
    other_names: OtherNames = "review"
    name_column: str = Field("", description="Needed only if its heading is not a usual one.")
    id_column: str = ""
    aliases_column: str = ""


class ReferenceGraphIn(Input):
    graph_id: int | None = Field(None, description="One of the workspace's graphs, or null for WordNet.")
    under: str = Field("", description="A concept's name or key. Only what falls under it is taken.")
    other_names: OtherNames = "review"


class ReferenceChangeIn(Input):
    other_names: OtherNames | None = None
    columns: dict[str, str] = Field(
        {}, description='A heading for an attribute or field, or "" to ask for it.'
    )


class ReferenceLinkIn(Input):
    id: str


class ReferenceListOut(Schema):
    name: str
    row_count: int
    other_names: OtherNames
    headings: list[str]
    columns: dict[str, str] = Field(description="The heading that fills in each attribute and field.")
    notes: list[str]


@router.get(PATH, response=ReferenceListOut)
def get_reference_list(request: KeyRequest, campaign_id: int) -> ReferenceList:
    """The list in use. A new one appears here once its job has loaded it."""
    if reference := get_campaign(request, campaign_id).reference_list:
        return reference
    raise Http404


@router.post(f"{PATH}/table", response={202: JobOut})
def attach_reference_table(
    request: KeyRequest, campaign_id: int, file: File[UploadedFile], body: Form[ReferenceTableIn]
) -> Status[Job | None]:
    """Upload a table of things known to exist, in place of any other reference list. For editors."""
    chosen = {"name": body.name_column, "id": body.id_column, "aliases": body.aliases_column}
    campaign = get_campaign(request, campaign_id)
    return Status(202, references.attach_table(request.auth, campaign, file, body.other_names, chosen).job)


@router.post(f"{PATH}/graph", response={202: JobOut})
def attach_reference_graph(
    request: KeyRequest, campaign_id: int, body: ReferenceGraphIn
) -> Status[Job | None]:
    """Copy a graph, in place of any other reference list. For editors."""
    campaign = get_campaign(request, campaign_id)
    graph = None if body.graph_id is None else get_object_or_404(campaign.workspace.graphs, pk=body.graph_id)
    return Status(
        202, references.attach_graph(request.auth, campaign, graph, body.other_names, body.under).job
    )


@router.patch(PATH, response=ReferenceListOut)
def change_reference_list(request: KeyRequest, campaign_id: int, body: ReferenceChangeIn) -> ReferenceList:
    """What is left out stays as it is. For editors."""
    references.change(request.auth, get_campaign(request, campaign_id), body.other_names, body.columns)
    return get_reference_list(request, campaign_id)


@router.delete(PATH, response={204: None})
def remove_reference_list(request: KeyRequest, campaign_id: int) -> Status[None]:
    """Entities keep their places, and lose their ids. For editors."""
    references.remove(request.auth, get_campaign(request, campaign_id))
    return Status(204, None)


@router.put("/entities/{int:entity_id}/reference-id", response=EntityOut, tags=["entities"])
def link_entity(request: KeyRequest, entity_id: int, body: ReferenceLinkIn) -> Entity:
    """Say which row of the reference list it is. It takes that row's name and values. For editors."""
    reference_links.link(request.auth, entity_of(request, entity_id), body.id)
    return entity_of(request, entity_id).root
