"""The datasheet, which says how a list was made.

Nothing in it can be traced to a person. People are counted roughly and dates are given by month, and it
leaves out a crowd's topic, pool and example people, the keywords and the invitation.
"""

from collections import Counter
from typing import Any

from django.db.models import Max, Min
from django.template.loader import render_to_string
from django.utils import translation

from collection.models import Campaign, Consent, Entity, Worker
from collection.services.campaigns import monitoring
from collection.services.campaigns.publishing.licences import Licence
from collection.services.campaigns.publishing.table import PublishedTable

SMALLEST_GROUP = 10
WAYS_IN = {
    Worker.Origin.POOL: "chosen from a pool of people by what they had posted, and given a personal link",
    Worker.Origin.LISTED: "listed by the requester, and given a personal link",
    Worker.Origin.OPEN: "let in by an open link",
    Worker.Origin.PROLIFIC: "recruited on Prolific",
}


def rough_count(people: int) -> str:
    """A number of people, from which nobody can tell whether one particular person is among them."""
    if people < SMALLEST_GROUP:
        return f"fewer than {SMALLEST_GROUP}"
    return f"about {(people + SMALLEST_GROUP // 2) // SMALLEST_GROUP * SMALLEST_GROUP:,}"


def datasheet(campaign: Campaign, table: PublishedTable, licence: Licence | None, credit: str) -> str:
    funnel = monitoring.funnel(campaign)
    # Invited people count whether or not they came, or this could show that a lone invitee took part.
    origins = set(campaign.workers.values_list("origin", flat=True).distinct())
    agreed = Consent.objects.filter(worker__campaign=campaign).values("text").annotate(first=Min("pk"))
    removed = campaign.entities.filter(state__in=Entity.REMOVED)
    context = {
        "campaign": campaign,
        "licence": licence,
        "credit": credit,
        "size": len(table.confirmations),
        "columns": list(zip(table.headings, table.columns, strict=True)),
        "attributes": results(campaign, table),
        "answered": campaign.answers.aggregate(first=Min("created_at"), last=Max("created_at")),
        "ways_in": [way for origin, way in WAYS_IN.items() if origin in origins],
        "people": {stage: rough_count(count) for stage, count in funnel.items()},
        "has_simulated_workers": campaign.workers.filter(simulated=True).exists(),
        "consents": [each["text"] for each in agreed.order_by("first")],
        "rewards": campaign.answers.filter(credit__gt=0).aggregate(
            lowest=Min("credit"), highest=Max("credit")
        ),
        # In a small group, the total would nearly be one person's pay.
        "shows_total": campaign.workers.filter(earned__gt=0).count() >= SMALLEST_GROUP,
        "confirmations": [(kind.label, count) for kind, count in Counter(table.confirmations).most_common()],
        "removed": removed.filter(worker__isnull=False).count(),
        "smallest_group": SMALLEST_GROUP,
    }
    with translation.override("en"):
        return render_to_string("collection/published/datasheet.md", context)


def results(campaign: Campaign, table: PublishedTable) -> list[dict[str, Any]]:
    """Each attribute's target, beside what the published rows have."""
    found = []
    for attribute, column in zip(campaign.scheme.attributes, table.columns[1:], strict=False):
        counts = Counter(column.cells)
        rows = [(value.name, value.quota, counts[value.name]) for value in attribute.values]
        most = max(counts.values(), default=0)
        found.append({"attribute": attribute, "rows": rows, "distinct": len(counts), "most": most})
    return found
