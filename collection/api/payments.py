from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from collection.api.campaigns import get_campaign
from collection.api.money import Money
from collection.models import LedgerEntry, Payout
from collection.models.money import in_cents, total
from collection.services.campaigns import exports
from collection.services.paying import ledger, payouts
from muster.api.keys import KeyRequest
from muster.api.schemas import Input, file_response, one_of
from muster.web.files import download

router = Router(tags=["payments"])


class PayoutIn(Input):
    kind: Annotated[str, one_of(Payout.Kind.values)] = Field(description="Prolific's workers are paid apart.")
    include_doubtful: bool = Field(False, description="Also list the credit that `doubtful` adds up.")


class PayoutOut(Schema):
    id: int
    kind: Payout.Kind
    total: Money
    before_restore: bool = Field(
        description="It records a payout made before a restore: do not pay it again."
    )
    erased: Money = Field(description="What its Prolific file leaves out, for workers since erased.")
    at: datetime

    @staticmethod
    def resolve_erased(payout: Payout) -> Decimal:
        return in_cents(getattr(payout, "erased", None))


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
    doubtful: dict[str, Money] = Field(description="What it would leave out, unless told to include it.")


class DoubtOut(Schema):
    worker_id: int = Field(alias="worker.pk")
    amount: Money
    doubt: payouts.Doubt
    is_left_out: bool = Field(description="Of a payout that does not include the doubtful.")


@router.get("/campaigns/{int:campaign_id}/spending", response=SpendingOut)
def get_spending(request: KeyRequest, campaign_id: int) -> dict[str, Any]:
    campaign = get_campaign(request, campaign_id)
    dues = payouts.dues(campaign)
    return vars(campaign) | {
        "reserved": ledger.reserved(campaign),
        "listed": total(campaign.payouts.all(), "total"),
        "owed": payouts.totals_by_kind(due for due in dues if not due.is_left_out),
        "doubtful": payouts.totals_by_kind(due for due in dues if due.doubt == payouts.Doubt.DOUBTFUL),
    }


@router.get("/campaigns/{int:campaign_id}/doubts", response=list[DoubtOut])
@paginate
def list_doubts(request: KeyRequest, campaign_id: int) -> list[payouts.Due]:
    """The credit to look at before a payout."""
    return [due for due in payouts.dues(get_campaign(request, campaign_id)) if due.doubt]


@router.get("/campaigns/{int:campaign_id}/ledger", response=list[LedgerEntryOut])
@paginate
def list_ledger_entries(request: KeyRequest, campaign_id: int) -> QuerySet[LedgerEntry]:
    """Oldest first. Entries are only ever added."""
    return get_campaign(request, campaign_id).ledger.order_by("pk")


@router.get("/campaigns/{int:campaign_id}/payouts", response=list[PayoutOut])
@paginate
def list_payouts(request: KeyRequest, campaign_id: int) -> QuerySet[Payout]:
    """Newest first."""
    return payouts.payout_history(get_campaign(request, campaign_id))


@router.post("/campaigns/{int:campaign_id}/payouts", response={201: PayoutOut})
def create_payout(request: KeyRequest, campaign_id: int, body: PayoutIn) -> Status[Payout]:
    """List what is owed and no earlier payout lists. Muster moves no money. For editors."""
    campaign = get_campaign(request, campaign_id)
    return Status(
        201, payouts.pay_out(request.auth, campaign, body.kind, include_doubtful=body.include_doubtful)
    )


@router.get("/payouts/{int:payout_id}/export", openapi_extra=file_response("csv"))
def export_payout(request: KeyRequest, payout_id: int) -> HttpResponseBase:
    """The same file each time, less anybody erased. Prolific's is in that account's currency. For editors."""
    payout = get_object_or_404(Payout, campaign__workspace=request.auth.workspace, pk=payout_id)
    return download(exports.payout_file(request.auth, payout), f"{payout} {payout.kind}", "csv")
