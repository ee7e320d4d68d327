"""Opting out and erasing somebody who is known only by a name and an e-mail address."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Q

from muster.mailboxes import mailbox
from muster.workspaces.access import Actor
from recruit.models import Exclusion, Person
from recruit.services.people import erasure, exclusions
from recruit.services.people.matches import matches_of, presumed_matches
from recruit.sources.ids import fold_id


def rows_at(workspace_id: int, address: str, name: str) -> list[Person]:
    """Return the person's rows in the workspace's pools. Of a shared address, only those with their name."""
    wanted = mailbox(address)
    ids = [pk for pk, mailboxes, _ in _addressed_rows(workspace_id) if wanted in mailboxes]
    rows = list(Person.objects.select_related("pool__workspace").in_bulk(ids).values())
    if len(rows) > 1 and wanted in shared_mailboxes(workspace_id):
        return [row for row in rows if mailbox(row.author_id) == wanted or fold_id(str(row)) == fold_id(name)]
    return rows


def shared_mailboxes(workspace_id: int) -> set[str]:
    """Return the addresses that several authors of one source have, such as an office's."""
    counts = Counter(
        (each, source) for _, mailboxes, source in _addressed_rows(workspace_id) for each in mailboxes
    )
    return {each for (each, _), count in counts.items() if count > 1}


def _addressed_rows(workspace_id: int) -> Iterator[tuple[int, set[str], tuple[int, str]]]:
    """Yield the id, the mailboxes, and the pool and source of each row that has an address."""
    people = Person.objects.filter(
        Q(email__contains="@") | Q(author_id__contains="@"), pool__workspace=workspace_id
    )
    for pk, pool, source, *spellings in people.values_list(
        "pk", "pool", "source", "email", "author_id"
    ).iterator():
        yield pk, {mailbox(each) for each in spellings if "@" in each}, (pool, source)


def leave(actor: Actor, address: str, name: str, reason: str) -> None:
    """Stop all mail to the address, and opt out or erase the person's rows. Lock the pools first."""
    workspace_id = actor.workspace.pk
    rows, is_shared = rows_at(workspace_id, address, name), mailbox(address) in shared_mailboxes(workspace_id)
    record = exclusions.address_record(workspace_id, address, reason, is_shared=is_shared)
    exclusions.exclude(workspace_id, record)
    for row in rows:
        # An earlier row's matches may have covered this one.
        if person := Person.objects.filter(pk=row.pk).first():
            if reason == Exclusion.Reason.ERASED:
                erasure.erase(actor, person, presumed_matches(person, matches_of(person)))
            elif not person.opted_out:
                erasure.opt_out_by_worker(actor, person)
