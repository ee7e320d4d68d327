from datetime import datetime
from typing import Annotated

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from muster.api.schemas import Changes
from muster.web.listing import searched
from recruit.models import Pool
from recruit.services.pools import pools

router = Router(tags=["pools"])

PoolName = Annotated[str, Field(min_length=1, max_length=pools.LONGEST_NAME)]


class PoolChanges(Changes):
    name: PoolName
    language: str = Field(pattern="^[a-z]{2,3}$", description="A code such as en.")
    pipeline: str = Field(
        pattern="^[A-Za-z0-9_]{0,100}$", description="An installed spaCy pipeline, or none."
    )
    embedding_model: str = Field(
        max_length=500, description="One of the site's MUSTER_EMBEDDING_MODELS, or none."
    )


class PoolOut(Schema):
    id: int
    name: str
    language: str
    pipeline: str
    embedding_model: str
    post_count: int
    person_count: int
    created_at: datetime


@router.get("/pools", response=list[PoolOut])
@paginate
def list_pools(request: KeyRequest, q: str = "") -> QuerySet[Pool]:
    """A pool is made by the first import into its name."""
    return searched(pools.pools_of(request.auth), ["name"], q).order_by("pk")


@router.get("/pools/{int:pool_id}", response=PoolOut)
def get_pool(request: KeyRequest, pool_id: int) -> Pool:
    return get_object_or_404(pools.pools_of(request.auth), pk=pool_id)


@router.patch("/pools/{int:pool_id}", response=PoolOut)
def change_pool(request: KeyRequest, pool_id: int, body: PoolChanges) -> Pool:
    """A new language, pipeline or model has all the posts read again, in the background. For editors."""
    pool = get_pool(request, pool_id)
    settings = {name: getattr(pool, name) for name in PoolChanges.model_fields}
    pools.change(request.auth, pool, **settings | body.given())
    return pool


@router.delete("/pools/{int:pool_id}", response={204: None})
def delete_pool(request: KeyRequest, pool_id: int) -> Status[None]:
    """Its posts and crowds go with it. For editors."""
    pools.delete(request.auth, get_pool(request, pool_id))
    return Status(204, None)
