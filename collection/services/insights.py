"""What a requester watches: the mix, the funnel and the workers' models."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q

from collection.estimation import estimate_mixes
from collection.models import Campaign, Consent, Entity, Message, Task, Value, Worker
from collection.policies import MOST_DEPARTED
from collection.services import curation
from collection.services.planning import models_of
from collection.target import divergence


@dataclass(frozen=True)
class Standing:
    values: Sequence[Value]

    @property
    def collected(self) -> int:
        return sum(value.collected for value in self.values)

    @property
    def balance(self) -> float | None:
        """The part of the list in the target's proportions: one minus the total variation distance."""
        collected, size = self.collected, sum(value.quota for value in self.values)
        return sum(min(v.collected / collected, v.quota / size) for v in self.values) if collected else None

    @property
    def divergence(self) -> float:
        return divergence({v.name: v.weight for v in self.values}, {v.name: v.collected for v in self.values})


def standing(campaign: Campaign) -> Standing:
    return Standing(list(campaign.values.all()))


def funnel(campaign: Campaign) -> dict[str, int]:
    invited = Message.objects.filter(
        worker=OuterRef("pk"), state__in=[Message.State.SENT, Message.State.UNCERTAIN]
    )
    return campaign.workers.aggregate(
        linked=Count("pk"),
        invited=Count("pk", filter=Exists(invited)),
        agreed=Count("pk", filter=Exists(Consent.objects.filter(worker=OuterRef("pk")))),
        asked=Count("pk", filter=Exists(Task.objects.filter(worker=OuterRef("pk")))),
        contributing=Count("pk", filter=Q(contributed__gt=0)),
    )


def to_review(campaign: Campaign) -> int:
    return (
        curation.open_reviews(campaign).count()
        + campaign.entities.filter(state=Entity.State.FLAGGED).count()
        + campaign.workers.filter(state=Worker.State.PAUSED).count()
    )


def mixes(campaign: Campaign, workers: Sequence[Worker]) -> dict[int, dict[str, float]]:
    """Each of these workers' estimated mix, learned together with the crowd around them."""
    wanted = [worker.pk for worker in workers]
    others = campaign.workers.filter(seen_at__isnull=False).exclude(pk__in=wanted).order_by("-seen_at")
    crowd = models_of(campaign.workers.filter(pk__in=wanted)) + models_of(others[:MOST_DEPARTED])
    estimates = estimate_mixes(
        list(campaign.values.values_list("name", flat=True)), crowd, campaign.estimator
    )
    return {pk: estimates[str(pk)] for pk in wanted}
