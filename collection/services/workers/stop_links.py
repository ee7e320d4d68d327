"""Keeping opt-out links working when a deletion, an erasure or a restore takes away what they led to."""

from collections.abc import Iterable
from functools import cache

from django.db import transaction
from django.db.models import QuerySet

from collection.models import StopLink, Worker
from muster.workspaces.access import Actor
from recruit.models import Exclusion, Pool
from recruit.services.people import by_address, exclusions, restoring


def links_of(workers: QuerySet[Worker]) -> list[StopLink]:
    """Return unsaved links for those who were invited. Call this while they still have their posts."""
    links, reason = [], Exclusion.Reason.OPTED_OUT
    shared_in = cache(by_address.shared_mailboxes)
    for worker in workers.select_related("person__pool__workspace", "campaign__workspace"):
        if person := worker.person:
            link = StopLink(workspace=person.pool.workspace, token=worker.stop_token)
            if not person.opted_out:
                link.record = exclusions.exclusion_record(
                    link.workspace_id, [person], reason, unsubscribed=True
                )
            links.append(link)
        elif worker.origin == Worker.Origin.LISTED:
            link = StopLink(workspace=worker.campaign.workspace, token=worker.stop_token)
            if worker.mailbox and not worker.opted_out:
                is_shared = worker.mailbox in shared_in(link.workspace_id)
                link.record = exclusions.address_record(
                    link.workspace_id, worker.contact, reason, is_shared=is_shared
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
