from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from collection.models import Campaign
from collection.models.money import total
from collection.services.campaigns import exports
from collection.services.paying import ledger, payouts
from collection.views.base import campaign_page, campaign_view
from muster.web.files import download
from muster.web.listing import listing
from muster.workspaces.access import Actor, back
from muster.workspaces.models import Role

PAYOUTS_SHOWN = 10
DOUBTS_SHOWN = 20


@campaign_view()
def payments(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    search = [
        "reason",
        "worker__person__name",
        "worker__person__handle",
        "worker__name",
        "worker__prolific_id",
        "worker__pseudonym",
    ]
    entries = campaign.ledger.select_related("worker__person")
    dues = payouts.dues(campaign)
    doubts = sorted((due for due in dues if due.doubt), key=lambda due: (not due.is_left_out, -due.amount))
    doubtful = payouts.totals_by_kind(due for due in dues if due.doubt == payouts.Doubt.DOUBTFUL)
    at_most = payouts.totals_by_kind(due for due in dues if due.doubt != payouts.Doubt.HELD)
    return campaign_page(
        request,
        campaign,
        "payments",
        reserved=ledger.reserved(campaign),
        listed=total(campaign.payouts.all(), "total"),
        owed=payouts.totals_by_kind(due for due in dues if not due.is_left_out),
        with_doubtful={kind: amount for kind, amount in at_most.items() if doubtful[kind]},
        doubts=Paginator(doubts, DOUBTS_SHOWN).get_page(request.GET.get("doubts")),
        waiting=ledger.waiting_for_credit(campaign).count(),
        in_review=ledger.awaiting_review(campaign).count(),
        payouts=Paginator(payouts.payout_history(campaign), PAYOUTS_SHOWN).get_page(
            request.GET.get("payouts")
        ),
        listing=listing(
            request, entries, search=search, sorts={"at": "pk", "amount": "amount"}, default="-at"
        ),
    )


@require_POST
@campaign_view(Role.EDITOR)
def pay_out(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    with_doubtful = request.POST.get("with_doubtful", "")
    kind = with_doubtful or request.POST.get("kind", "")
    payout = payouts.pay_out(actor, campaign, kind, include_doubtful=bool(with_doubtful))
    messages.success(
        request, f"{payout} lists {payout.total} {campaign.currency}. Download it below, and pay it once."
    )
    return back(request, campaign)


@campaign_view(Role.EDITOR)
def payout_file(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    payout = get_object_or_404(campaign.payouts, pk=pk)
    return download(exports.payout_file(actor, payout), f"{payout} {payout.kind}", "csv")
