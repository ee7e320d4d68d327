"""Opting out and erasing somebody who is known only by a name and an e-mail address."""

from collections import Counter

from muster.mailboxes import mailbox
from muster.workspaces.access import Actor
from recruit.models import Exclusion, Person
from recruit.services.people import erasure, exclusions
from recruit.services.people.matches import matches_of, presumed_matches
from recruit.sources.ids import fold_id


def rows_at(workspace_id: int, address: str, name: str) -> tuple[list[Person], bool]:
    """Return the person's rows in the workspace's pools, and whether other people share the address.

    An address is shared if several authors of one source have it. Then only a row with the name is theirs.
    """
    wanted = mailbox(address)
    people = Person.objects.filter(pool__workspace=workspace_id)
    candidates = people.filter(email__contains="@") | people.filter(author_id__contains="@")
    ids = [
        pk
        for pk, *spellings in candidates.values_list("pk", "email", "author_id").iterator()
        if wanted in map(mailbox, spellings)
    ]
    rows = list(people.select_related("pool__workspace").in_bulk(ids).values())
    is_shared = max(Counter((row.pool_id, row.source) for row in rows).values(), default=0) > 1
    if is_shared:
        rows = [row for row in rows if mailbox(row.author_id) == wanted or fold_id(str(row)) == fold_id(name)]
    return rows, is_shared


def leave(actor: Actor, address: str, name: str, reason: str) -> None:
    """Stop all mail to the address, and opt out or erase the person's rows. Lock the pools first."""
    workspace_id = actor.workspace.pk
    rows, is_shared = rows_at(workspace_id, address, name)
    record = exclusions.address_record(workspace_id, address, reason, is_shared=is_shared)
    exclusions.exclude(workspace_id, record)
    for row in rows:
        # An earlier row's matches may have covered this one.
        if person := Person.objects.filter(pk=row.pk).first():
            if reason == Exclusion.Reason.ERASED:
                erasure.erase(actor, person, presumed_matches(person, matches_of(person)))
            elif not person.opted_out:
                erasure.opt_out_by_worker(actor, person)
