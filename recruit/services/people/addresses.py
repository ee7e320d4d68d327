"""E-mail addresses for people whose posts came without one."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction

from muster.errors import MusterError
from muster.files.tables import read_table
from muster.mailboxes import is_address
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.models import Person, Pool
from recruit.models.people import in_pool_unindexed
from recruit.services import bulk
from recruit.services.people.matches import people_with_aliases
from recruit.services.pools.steps import person_details
from recruit.sources import COLUMNS
from recruit.sources.ids import fold_id

TABLE = {"email": [*COLUMNS["email"], "address"], "author": [*COLUMNS["author"], "id"]}


@dataclass
class LoadedAddresses:
    """`unmatched` and `invalid` hold line numbers."""

    updated: int = 0
    unmatched: list[int] = field(default_factory=list)
    invalid: list[int] = field(default_factory=list)


def set_address(actor: Actor, person: Person, email: str) -> None:
    actor.require(Role.EDITOR, person.pool.workspace_id)
    if email and not is_address(email):
        raise MusterError(f"“{email}” is not an e-mail address.", field="email")
    with transaction.atomic():
        if not person_details.set_addresses([(person.pk, email)]):
            raise MusterError("This person has opted out.")
    person.email = email
    actor.audit("changed the e-mail address of the person", person.pseudonym)


def load_addresses(actor: Actor, pool: Pool, path: Path) -> LoadedAddresses:
    """Read a table of author ids or handles, and addresses. An unreadable one changes nothing."""
    actor.require(Role.EDITOR, pool.workspace_id)
    loaded, addresses = LoadedAddresses(), dict[int, str]()
    rows = [row for row in read_table(path, TABLE, TABLE.keys()) if row.fields["email"]]
    people = _people_by_name(pool, {row.fields["author"].replace("\0", "") for row in rows})
    for line, fields in rows:
        if not is_address(fields["email"]):
            loaded.invalid.append(line)
        # A wrong guess among several people would mail a stranger.
        elif len(matches := people.get(fields["author"], [])) != 1:
            loaded.unmatched.append(line)
        else:
            addresses[matches[0]] = fields["email"]
    for part in bulk.paced_slices(list(addresses.items())):
        with transaction.atomic():
            loaded.updated += person_details.set_addresses(part)
    actor.audit("loaded e-mail addresses into the pool", pool)
    return loaded


def _people_by_name(pool: Pool, names: set[str]) -> dict[str, list[int]]:
    """Return the ids of everybody whom each author id or handle could mean."""
    people = Person.objects.filter(in_pool_unindexed(pool), opted_out=False)
    by_id, by_folded_id, by_handle = defaultdict(list), defaultdict(list), defaultdict(list)
    for folded_ids in bulk.slices(list({fold_id(name) for name in names})):
        found = people.filter(folded_id__in=folded_ids).values_list("pk", "author_id", "folded_id")
        for pk, author_id, folded_id in found:
            by_id[author_id].append(pk)
            by_folded_id[folded_id].append(pk)
    if handles := {fold_id(name) for name in names - by_id.keys()}:
        for pk, person in people_with_aliases(
            pool.people.filter(opted_out=False), handles, ["handle"]
        ).items():
            by_handle[fold_id(person.handle)].append(pk)
    loose = {name: {*by_folded_id[fold_id(name)], *by_handle[fold_id(name)]} for name in names}
    return {name: by_id[name] or list(loose[name]) for name in names}
