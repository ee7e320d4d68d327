from datetime import datetime
from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from collection.api.campaigns import get_campaign
from collection.api.money import Money
from collection.models import LedgerEntry, Payout
from collection.models.money import ZERO, total
from collection.services import exports, ledger, payouts
from muster.api.keys import KeyRequest
from muster.api.schemas import Input, file_answer, one_of
from muster.web.files import download

router = Router(tags=["payments"])


class PayoutIn(Input):
    kind: Annotated[str, one_of(Payout.Kind.values)] = Field(description="Prolific's workers are paid apart.")


class PayoutOut(Schema):
    id: int
    kind: Payout.Kind
    total: Money
    before_restore: bool = Field(
        description="It records a payout made before a restore: do not pay it again."
    )
    at: datetime


class LedgerEntryOut(Schema):
    id: int
    worker_id: int
    amount: Money = Field(description="Negative when a credit is taken back.")
    reason: str
    at: datetime


class SpendingOut(Schema):
    currency: str
    budget: Money | None
    spent: Money = Field(description="The sum of the ledger.")
    reserved: Money = Field(description="For tasks that are still live.")
    listed: Money = Field(description="In payouts.")
    owed: dict[str, Money] = Field(description="What a payout of each kind would list now.")


@router.get("/campaigns/{int:campaign_id}/spending", response=SpendingOut)
def get_spending(request: KeyRequest, campaign_id: int) -> dict[str, Any]:
    campaign = get_campaign(request, campaign_id)
    due = {kind: payouts.owed(campaign, kind) for kind in Payout.Kind.values}
    return vars(campaign) | {
        "reserved": ledger.reserved(campaign),
        "listed": total(campaign.payouts.all(), "total"),
        "owed": {kind: sum(amounts.values(), ZERO) for kind, amounts in due.items()},
    }


@router.get("/campaigns/{int:campaign_id}/ledger", response=list[LedgerEntryOut])
@paginate
def list_ledger_entries(request: KeyRequest, campaign_id: int) -> QuerySet[LedgerEntry]:
    """Oldest first. Entries are only ever added."""
    return get_campaign(request, campaign_id).ledger.order_by("pk")


@router.get("/campaigns/{int:campaign_id}/payouts", response=list[PayoutOut])
@paginate
def list_payouts(request: KeyRequest, campaign_id: int) -> QuerySet[Payout]:
    """Newest first."""
    return get_campaign(request, campaign_id).payouts.order_by("-pk")


@router.post("/campaigns/{int:campaign_id}/payouts", response={201: PayoutOut})
def create_payout(request: KeyRequest, campaign_id: int, body: PayoutIn) -> Status[Payout]:
    """List what is owed and no earlier payout lists. Muster moves no money. For editors."""
    return Status(201, payouts.pay_out(request.auth, get_campaign(request, campaign_id), body.kind))


@router.get("/payouts/{int:payout_id}/export", openapi_extra=file_answer("csv"))
def export_payout(request: KeyRequest, payout_id: int) -> HttpResponseBase:
    """The same file each time. For editors."""
    payout = get_object_or_404(Payout, campaign__workspace=request.auth.workspace, pk=payout_id)
    return download(exports.payout_file(request.auth, payout), f"{payout} {payout.kind}", "csv")
