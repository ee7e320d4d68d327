"""Keeping opt-out links working when a deletion, an erasure or a restore takes away what they led to."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from collection.models import StopLink, Worker
from muster.workspaces.access import Actor
from recruit.models import Exclusion, Pool
from recruit.services.people import exclusions, restoring


def links_of(workers: QuerySet[Worker]) -> list[StopLink]:
    """Unsaved links for those from a pool. Call this while they still have their posts."""
    links = []
    for worker in workers.select_related("person__pool__workspace"):
        if person := worker.person:
            link = StopLink(workspace=person.pool.workspace, token=worker.stop_token)
            if not person.opted_out:
                reason = Exclusion.Reason.OPTED_OUT
                link.record = exclusions.exclusion_record(
                    link.workspace_id, [person], reason, unsubscribed=True
                )
            links.append(link)
    return links


def save(links: Iterable[StopLink]) -> None:
    StopLink.objects.bulk_create(
        links, batch_size=500, update_conflicts=True, unique_fields=["token"], update_fields=["record"]
    )


def on_pool_deletion(pool: Pool, **signal: object) -> None:
    save(links_of(Worker.objects.filter(person__pool=pool)))


@transaction.atomic
def follow(link: StopLink) -> None:
    if link.record:
        restoring.apply_exclusion_record(Actor.operator(link.workspace, "An opt-out link"), link.record)
        StopLink.objects.filter(pk=link.pk).update(record=None)
