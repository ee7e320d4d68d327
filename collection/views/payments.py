from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from collection.models import Campaign, Payout
from collection.models.money import total
from collection.services import exports, ledger, payouts
from collection.views.base import campaign_page, campaign_view
from muster.web.files import download
from muster.web.listing import listing
from muster.workspaces.access import Actor, back
from muster.workspaces.models import Role

PAYOUTS_SHOWN = 10


@campaign_view()
def payments(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    search = [
        "reason",
        "worker__person__name",
        "worker__person__handle",
        "worker__prolific_id",
        "worker__pseudonym",
    ]
    entries = campaign.ledger.select_related("worker__person")
    return campaign_page(
        request,
        campaign,
        "payments",
        reserved=ledger.reserved(campaign),
        listed=total(campaign.payouts.all(), "total"),
        owed={kind: sum(payouts.owed(campaign, kind).values()) for kind in Payout.Kind.values},
        waiting=ledger.waiting(campaign).count(),
        payouts=Paginator(campaign.payouts.order_by("-pk"), PAYOUTS_SHOWN).get_page(
            request.GET.get("payouts")
        ),
        listing=listing(
            request, entries, search=search, sorts={"at": "pk", "amount": "amount"}, default="-at"
        ),
    )


@require_POST
@campaign_view(Role.EDITOR)
def pay_out(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    payout = payouts.pay_out(actor, campaign, request.POST.get("kind", ""))
    messages.success(
        request, f"{payout} lists {payout.total} {campaign.currency}. Download it below, and pay it once."
    )
    return back(request, campaign)


@campaign_view(Role.EDITOR)
def payout_file(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    payout = get_object_or_404(campaign.payouts, pk=pk)
    return download(exports.payout_file(actor, payout), f"{payout} {payout.kind}", "csv")
