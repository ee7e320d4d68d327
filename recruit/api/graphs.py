from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from muster.api.routes.jobs import JobOut
from muster.api.schemas import Input
from muster.files.layouts import TableChoices
from muster.web.listing import searched
from recruit.api.crowds import SenseOut
from recruit.api.pools import get_pool
from recruit.api.tables import ChoicesIn, TableIn, TableOut
from recruit.graph.providers.table_rows import COLUMNS
from recruit.models import StoredGraph
from recruit.services.graphs import graphs, senses

router = Router(tags=["graphs"])


class GraphIn(TableIn):
    name: str = Field("", max_length=graphs.LONGEST_NAME, description="The file's name unless given.")
    language: str = Field("", pattern="^([a-z]{2,3})?$", description="en unless given.")
    column: list[Annotated[str, Field(pattern=f"^({'|'.join(COLUMNS)})=")]] = Field(
        [], description=f"FIELD=HEADER, or FIELD= to read none. The fields are {', '.join(COLUMNS)}."
    )


class GraphChoicesIn(ChoicesIn):
    preview: bool = Field(False, description="Stay paused, and show the table as these choices read it.")


class PoolGraphsIn(Input):
    wordnet: bool = Field(description="It counts for English pools only.")
    graph_ids: list[int] = Field(max_length=100)


class GraphOut(Schema):
    id: int
    job_id: int | None
    name: str
    language: str
    kind: str
    state: Literal["paused", "building", "ready", "failed", "cancelled", "damaged"]
    concept_count: int
    notes: list[str]
    tables: list[TableOut]
    created_at: datetime


class PoolGraphsOut(Schema):
    wordnet: bool
    graph_ids: list[int]


class RelinkOut(PoolGraphsOut):
    job: JobOut | None = Field(description="Reads the posts again, if that is needed.")


class GraphSenseOut(SenseOut):
    prior: float = Field(description="How likely the phrase is to mean this.")
    aliases: list[str]
    types: list[str]
    related: list[str]
    narrower: list[str]


@router.post("/graphs", response={202: GraphOut})
def upload_graph(request: KeyRequest, form: Form[GraphIn], file: File[UploadedFile]) -> Status[StoredGraph]:
    """Upload a table, a SKOS vocabulary or a Wikidata dump, and ask for it until it is built. For editors."""
    choices = TableChoices(dict(each.split("=", 1) for each in form.column), form.encoding, form.has_header)
    graph = graphs.add_upload(request.auth, file, form.name, form.language, choices, preview=form.preview)
    return Status(202, graph)


@router.post("/graphs/{int:graph_id}/confirm", response={202: GraphOut})
def confirm_graph(request: KeyRequest, graph_id: int, body: GraphChoicesIn) -> Status[StoredGraph]:
    """Build a graph that was uploaded with `preview`. For editors."""
    graph = get_graph(request, graph_id)
    graphs.confirm(request.auth, graph, TableChoices(**graph.choices | body.changes()), preview=body.preview)
    return Status(202, graph)


@router.get("/graphs", response=list[GraphOut])
@paginate
def list_graphs(request: KeyRequest, q: str = "") -> QuerySet[StoredGraph]:
    """Those that were added. WordNet is always there."""
    return searched(graphs.graphs_of(request.auth), ["name"], q).order_by("pk")


@router.get("/graphs/{int:graph_id}", response=GraphOut)
def get_graph(request: KeyRequest, graph_id: int) -> StoredGraph:
    return get_object_or_404(graphs.graphs_of(request.auth), pk=graph_id)


@router.delete("/graphs/{int:graph_id}", response={204: None})
def delete_graph(request: KeyRequest, graph_id: int) -> Status[None]:
    """Pools that use it are read again, in the background. For editors."""
    graphs.delete(request.auth, get_graph(request, graph_id))
    return Status(204, None)


@router.get("/senses", response=list[GraphSenseOut])
@paginate
def try_phrase(request: KeyRequest, phrase: str, graph_id: int | None = None) -> list[senses.GraphSense]:
    """A phrase's likeliest senses in a graph, or else in WordNet."""
    return senses.try_phrase(request.auth, None if graph_id is None else get_graph(request, graph_id), phrase)


@router.get("/pools/{int:pool_id}/graphs", response=PoolGraphsOut)
def get_pool_graphs(request: KeyRequest, pool_id: int) -> dict[str, Any]:
    pool = get_pool(request, pool_id)
    return {"wordnet": pool.wordnet, "graph_ids": pool.graphs.values_list("pk", flat=True)}


@router.put("/pools/{int:pool_id}/graphs", response=RelinkOut)
def choose_graphs(request: KeyRequest, pool_id: int, body: PoolGraphsIn) -> dict[str, Any]:
    """Link the pool's phrases to these graphs and no other. For editors."""
    chosen = [get_graph(request, pk) for pk in body.graph_ids]
    job = graphs.choose(request.auth, get_pool(request, pool_id), chosen, body.wordnet)
    return get_pool_graphs(request, pool_id) | {"job": job}
