from datetime import datetime
from typing import Any

from ninja import Field, Router, Schema, Status

from collection.api.money import Money
from collection.models import Batch
from collection.services.paying import holds
from muster.api.keys import KeyRequest
from muster.api.schemas import Input

router = Router(tags=["restores"])


class HeldBatchOut(Schema):
    id: int
    campaign_id: int
    channel: Batch.Channel
    reminder: bool
    waiting: int = Field(description="Its unsent messages.")


class HeldCreditOut(Schema):
    worker_id: int = Field(alias="worker.pk")
    campaign_id: int = Field(alias="worker.campaign_id")
    amount: Money


class RestoreHoldOut(Schema):
    held: bool
    backup_made_at: datetime | None = None
    kept: list[str] = Field([], description="What the restore carried over from the site that it replaced.")
    batches: list[HeldBatchOut] = Field([], description="These may have been sent after the backup.")
    owed: list[HeldCreditOut] = Field([], description="These may have been paid after the backup.")


class ReleaseIn(Input):
    send: list[int] = Field(description="The ids of the batches to send. The others are cancelled.")
    already_paid: list[int] = Field(description="The ids of the workers who were paid after the backup.")


@router.get("/restore-hold", response=RestoreHoldOut)
def get_restore_hold(request: KeyRequest) -> dict[str, Any]:
    """After a restore, mail and payouts wait until an owner has reviewed this. For owners."""
    if held := holds.review(request.auth):
        return vars(held) | {"held": True, "backup_made_at": held.hold.backup_made_at}
    return {"held": False}


@router.post("/restore-hold/release", response={204: None})
def release_restore_hold(request: KeyRequest, body: ReleaseIn) -> Status[None]:
    """Let mail and payouts go on. It does nothing if they are not held. For owners."""
    holds.release(request.auth, body.send, body.already_paid)
    return Status(204, None)
