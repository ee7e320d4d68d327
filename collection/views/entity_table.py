"""The Entities tab: a table that can be filtered and sorted, and changes to many of its rows."""

from typing import Any

from django.contrib import messages
from django.db.models import Max
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from collection.fields import DETAIL_PREFIX, VALUE_PREFIX
from collection.models import Campaign, Entity
from collection.services.curating import bulk_changes, confirmation, curation, finding
from collection.views.base import campaign_page, campaign_view
from muster.errors import MusterError
from muster.web.forms import by_id, with_prefix
from muster.web.listing import PAGE_SIZE, Listing, LongListPaginator
from muster.workspaces.access import Actor
from muster.workspaces.models import Role

NEWEST_FIRST = "-named"


def filter_in(query: QueryDict) -> finding.EntityFilter:
    state = query.get("state", "")
    typed = with_prefix(query, DETAIL_PREFIX)
    return finding.EntityFilter(
        state if state in Entity.State.values else Entity.State.COLLECTED,
        query.get("q", ""),
        [label for label in query.getlist("value") if label],
        {name: text for name, text in typed.items() if text.strip()},
    )


@campaign_view()
def entities(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    wanted, sort, problem = filter_in(request.GET), request.GET.get("sort", ""), ""
    if sort.removeprefix("-") not in finding.sort_keys(campaign):
        sort = NEWEST_FIRST
    newest = Entity.objects.aggregate(newest=Max("pk"))["newest"]
    try:
        rows = finding.in_order(campaign, finding.find(campaign, wanted), sort)
    except MusterError as error:
        rows, problem = campaign.entities.none().order_by("pk"), str(error)
    # Related rows are fetched for the page alone, because joins would make a sort carry them all.
    paginator = LongListPaginator(rows.prefetch_related("combination", "worker__person"), PAGE_SIZE)
    page = paginator.get_page(request.GET.get("page"))
    fields = campaign.detail_fields
    return campaign_page(
        request,
        campaign,
        "entities",
        listing=Listing(page, "", sort),
        rows=[
            (
                entity,
                [entity.values.get(each["name"], "") for each in campaign.attributes],
                [(field, entity.details.get(field.name, "")) for field in fields],
                confirmed,
            )
            for entity, confirmed in confirmation.with_confirmations(campaign, page)
        ],
        wanted=wanted,
        is_filtered=bool(wanted.search or wanted.values or wanted.details),
        problem=problem,
        states=Entity.State.choices,
        attributes=attribute_columns(campaign),
        fields=[(field, wanted.details.get(field.name, "")) for field in fields],
        newest=newest,
        can_reject=wanted.state in curation.REJECTABLE,
        can_restore=wanted.state in Entity.REMOVED,
        can_change=actor.has(Role.EDITOR) and wanted.state in bulk_changes.UNMERGED,
        most_at_once=bulk_changes.MOST_AT_ONCE,
    )


def attribute_columns(campaign: Campaign) -> list[dict[str, Any]]:
    scheme = campaign.scheme
    columns = []
    for attribute in scheme.attributes:
        values = [(each.name, scheme.labels[each.id]) for each in attribute.values if not each.merged_into]
        if attribute.is_open:
            values.sort(key=lambda value: value[0].casefold())
        columns.append({"name": attribute.name, "key": VALUE_PREFIX + attribute.name, "values": values})
    return columns


@require_POST
@campaign_view(Role.EDITOR)
def change_many(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    """The address carries the table's filters, which say what "all" means and where to go back to."""
    sent = request.POST
    ids = {by_id(text) for text in sent.getlist("entity")}
    if "all" in sent:
        # Entities that arrived after the page was shown are left alone.
        seen = finding.find(campaign, filter_in(request.GET)).filter(pk__lte=by_id(sent.get("all")))
        ids = set(seen.values_list("pk", flat=True)[: bulk_changes.MOST_AT_ONCE + 1])
    match sent.get("action"):
        case "reject":
            count, verb = bulk_changes.reject(actor, campaign, ids), "rejected"
        case "restore":
            count, verb = bulk_changes.restore(actor, campaign, ids), "restored"
        case "reset":
            count, verb = bulk_changes.reset(actor, campaign, ids), "handed back to the answers"
        case "set":
            column, text = sent.get("column", ""), sent.get("text", "")
            values = {column.removeprefix(VALUE_PREFIX): text} if column.startswith(VALUE_PREFIX) else {}
            details = {column.removeprefix(DETAIL_PREFIX): text} if column.startswith(DETAIL_PREFIX) else {}
            count, verb = bulk_changes.correct(actor, campaign, ids, values, details), "updated"
        case _:
            raise MusterError("Choose what to do.")
    left = f" That did not apply to {len(ids) - count:,} more." if count < len(ids) else ""
    messages.success(request, f"{count:,} {pluralize(count, 'entity was,entities were')} {verb}.{left}")
    table = reverse("collection:entities", args=[actor.workspace.slug, campaign.pk])
    return redirect(f"{table}?{request.GET.urlencode()}")
