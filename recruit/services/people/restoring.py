"""Keeping a site's erasures and opt-outs when a backup from before them replaces it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.contrib.auth.models import User

from muster.backups import journal
from muster.backups.signals import RESTORER
from muster.jobs.models import Job
from muster.workspaces.access import Actor
from muster.workspaces.models import Workspace
from recruit.models import Exclusion, ExclusionKey, Person, Pool
from recruit.services.locks import lock_all_pools
from recruit.services.people import erasure, exclusions
from recruit.services.people.exclusions import ExclusionRecord
from recruit.services.people.recognition import Author, texts_of
from recruit.services.pools import temporary_data
from recruit.services.pools.schedule import request_upkeep

ERASED, OPTED_OUT = Exclusion.Reason.ERASED, Exclusion.Reason.OPTED_OUT


@dataclass
class WorkspaceExclusions:
    """Who has left one workspace, and the exclusions that keep them out."""

    workspace: Workspace
    keys: list[ExclusionKey] = field(default_factory=list)
    exclusions: list[Exclusion] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)  # By pseudonym.
    staying: set[str] | None = None  # Everybody else's pseudonyms, which the journal does not know.
    members: list[tuple[str, datetime, str]] = field(default_factory=list)

    def add(self, record: ExclusionRecord) -> None:
        self.keys.append(ExclusionKey(secret=record["key"]))
        self.exclusions += exclusions.exclusions_in(record)
        for pseudonym in record["pseudonyms"]:
            if self.reasons.get(pseudonym) != ERASED:
                self.reasons[pseudonym] = record["reason"]


def apply_exclusion_record(actor: Actor, record: ExclusionRecord) -> None:
    """Exclude somebody by a record that was made earlier, and remove the rows that they have by now."""
    departed = WorkspaceExclusions(actor.workspace, staying=set())
    departed.add(record)
    with lock_all_pools(actor.workspace.pk):
        _apply_exclusions(actor, departed)
        journal.append(exclusions.JOURNAL, record)


def on_site_replacing(**signal: object) -> dict[str, list[WorkspaceExclusions]]:
    workspaces = Workspace.objects.filter(exclusion_keys__isnull=False).distinct()
    return {"departed": list(map(_exclusions_of, workspaces))}


def _exclusions_of(workspace: Workspace) -> WorkspaceExclusions:
    people = Person.objects.filter(pool__workspace=workspace).values_list("pseudonym", flat=True)
    erased = workspace.audit_events.filter(action=erasure.ERASED).values_list("subject", flat=True)
    return WorkspaceExclusions(
        workspace,
        list(workspace.exclusion_keys.all()),
        list(workspace.exclusions.all()),
        dict.fromkeys(people.filter(opted_out=True), OPTED_OUT) | dict.fromkeys(erased, ERASED),
        set(people.iterator()),
        list(workspace.memberships.values_list("user__username", "user__date_joined", "role")),
    )


def on_site_restored(departed: Sequence[WorkspaceExclusions] = (), **signal: object) -> list[Job]:
    """Repeat the erasures and opt-outs, and return the jobs that take them out of the index files."""
    for each in (*departed, *_from_journal()):
        workspace = Workspace.objects.filter(slug=each.workspace.slug).first() or _recreate(each)
        with lock_all_pools(workspace.pk):
            _apply_exclusions(Actor.operator(workspace, RESTORER), each)
    return [request_upkeep(pool) for pool in Pool.objects.all() if pool.departed]


def _from_journal() -> list[WorkspaceExclusions]:
    restored = {each.created_at.timestamp(): WorkspaceExclusions(each) for each in Workspace.objects.all()}
    for record in journal.read(exclusions.JOURNAL):
        if found := restored.get(record["workspace_made_at"]):
            found.add(record)
    return [each for each in restored.values() if each.keys]


def _recreate(departed: WorkspaceExclusions) -> Workspace:
    """Make an empty workspace for one that is younger than the backup, to hold its exclusions."""
    old = departed.workspace
    workspace = Workspace.objects.create(name=old.name, slug=old.slug, created_at=old.created_at)
    for username, date_joined, role in departed.members:
        for user in User.objects.filter(username=username, date_joined=date_joined):
            workspace.memberships.create(user=user, role=role)
    return workspace


def _apply_exclusions(actor: Actor, departed: WorkspaceExclusions) -> None:
    """Store the exclusions in the actor's workspace, and erase or opt out the people they cover."""
    workspace = actor.workspace
    for secret, legacy_workspace in {(key.secret, key.legacy_workspace) for key in departed.keys}:
        workspace.exclusion_keys.get_or_create(secret=secret, legacy_workspace=legacy_workspace)
    new_digests = exclusions.merge(workspace.pk, departed.exclusions)
    reasons: dict[Person, str] = {}
    for pool in workspace.pools.all():
        pseudonyms = pool.people.values_list("pk", "pseudonym").iterator()
        named = [pk for pk, pseudonym in pseudonyms if pseudonym in departed.reasons]
        reasons |= _recognised(pool, departed, new_digests) if new_digests else {}
        reasons |= {each: departed.reasons[each.pseudonym] for each in pool.people.in_bulk(named).values()}
    erasure.erase_rows(actor, [person for person, reason in reasons.items() if reason == ERASED])
    erasure.opt_out_rows(actor, [person for person, reason in reasons.items() if reason == OPTED_OUT])
    if any(each.reason == ERASED and each.digest in new_digests for each in departed.exclusions):
        temporary_data.discard_unread(workspace.pk)


def _recognised(pool: Pool, departed: WorkspaceExclusions, new_digests: set[str]) -> dict[Person, str]:
    """Those who left under another pseudonym, since their pool was deleted or their import undone."""
    unknown = (each for each in pool.people.iterator() if each.pseudonym not in (departed.staying or ()))
    found = {}
    reasons = exclusions.reasons_to_exclude(pool, map(Author.of, unknown), new_digests)
    for (source, author_id), reason in reasons.items():
        person = pool.people.get(source=source, author_id=author_id)
        # Without the list of who stayed this may be a namesake, so only the same posts count.
        as_listed = Author.of(person)._replace(texts=texts_of(person), is_listed=True)
        if departed.staying is not None or exclusions.excluded_among(pool, [as_listed]):
            found[person] = reason
    return found
