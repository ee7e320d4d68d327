from datetime import datetime

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from muster.api import keys
from muster.api.keys import KeyRequest
from muster.api.models import ApiKey
from muster.api.schemas import Input
from muster.workspaces.models import Role

router = Router(tags=["keys"])


class KeyIn(Input):
    name: str = Field(min_length=1, max_length=100)
    role: Role = Field(strict=False)


class KeyOut(Schema):
    id: int
    name: str
    role: Role = Field(alias="acting_role", description="It is never above its maker's.")
    active: bool = Field(description="False once its maker is switched off, or is no longer an operator.")
    ending: str = Field(description="The key's last characters.")
    created_at: datetime
    used_at: datetime | None


class NewKeyOut(KeyOut):
    secret: str = Field(description="The key itself. It is not shown again.")


@router.get("/keys", response=list[KeyOut])
@paginate
def list_keys(request: KeyRequest) -> QuerySet[ApiKey]:
    """For owners."""
    return keys.keys_of(request.auth)


@router.post("/keys", response={201: NewKeyOut})
def create_key(request: KeyRequest, body: KeyIn) -> Status[ApiKey]:
    """For owners."""
    key, secret = keys.create(request.auth, body.name, body.role)
    vars(key)["secret"] = secret
    return Status(201, key)


@router.delete("/keys/{int:key_id}", response={204: None})
def revoke_key(request: KeyRequest, key_id: int) -> Status[None]:
    """For owners."""
    keys.revoke(request.auth, get_object_or_404(keys.keys_of(request.auth), pk=key_id))
    return Status(204, None)
