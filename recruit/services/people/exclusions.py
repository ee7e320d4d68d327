"""Keeping people out of a workspace without remembering who they are.

An exclusion is the keyed hash of an alias, with keyed hashes of its clues (see `recognition`).
"""

import hmac
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence, Set
from hashlib import blake2b
from itertools import product
from typing import Any

from muster.backups import journal
from muster.mailboxes import mailbox
from recruit.models import Exclusion, ExclusionKey, Person, Pool, Post
from recruit.services.bulk import BATCH, slices
from recruit.services.people import legacy_exclusions
from recruit.services.people.recognition import (
    DISTINCTIVE_LENGTH,
    THEIRS_ANYWHERE,
    Author,
    Identity,
    clues_to_check,
    clues_to_keep,
    earlier_details,
    exact_clues,
    is_siteless_table,
    repeat_known_posts,
    repeated_length,
    sentences_of,
)
from recruit.sources.ids import fold_id

CLUE_BYTES = 8
JOURNAL = "people left"
UNSUBSCRIBED = "a mailbox that unsubscribed"

ExclusionRecord = dict[str, Any]


def excluded_among(pool: Pool, authors: Iterable[Author]) -> set[Identity]:
    """Those who must stay out of the pool. `authors` is not read if nobody has left the workspace.

    An import asks under the pool's lock, so that an erasure during it holds. It asks about the authors of
    every batch, since the row or the profile that gives somebody away may come after their first. What it
    has stored of such a person by then goes through `erasure.remove_unlisted`.
    """
    return set(reasons_to_exclude(pool, authors))


def reasons_to_exclude(
    pool: Pool, authors: Iterable[Author], only: Container[str] | None = None
) -> dict[Identity, str]:
    """Return the reason for each author who must stay out. `only` limits the digests that count."""
    keys = list(ExclusionKey.objects.filter(workspace=pool.workspace_id))
    if not keys:
        return {}
    authors = list(authors)
    reasons = dict(Exclusion.objects.filter(workspace=pool.workspace_id).values_list("digest", "reason"))
    found: dict[Identity, str] = {}
    for key in keys:
        recognise = _recognised if key.legacy_workspace is None else legacy_exclusions.recognised
        for identity, digest in recognise(pool, key, authors, reasons if only is None else only):
            if found.get(identity) != Exclusion.Reason.ERASED:
                found[identity] = reasons[digest]
    return found


def excluded_addresses(workspace_id: int, addresses: Iterable[str]) -> dict[str, str]:
    """Return the addresses of people who have left, whichever row has them now, each with the reason."""
    secrets = [bytes.fromhex(key.secret) for key in ExclusionKey.objects.filter(workspace=workspace_id)]
    asked = defaultdict(list)
    for address in addresses if secrets else ():
        for secret, alias in product(secrets, _spellings(address)):
            clues = {_clue_hash(secret, alias, clue) for clue in (THEIRS_ANYWHERE, UNSUBSCRIBED)}
            asked[_digest(secret, alias)].append((address, clues))
    closed: dict[str, str] = {}
    for digests in slices(list(asked)):
        for row in Exclusion.objects.filter(workspace=workspace_id, digest__in=digests):
            for address, clues in asked[row.digest]:
                if clues & _clue_hashes(row.clues) and closed.get(address) != Exclusion.Reason.ERASED:
                    closed[address] = row.reason
    return closed


def _spellings(address: str) -> set[str]:
    return {fold_id(address), fold_id(mailbox(address))}


def exclude(workspace_id: int, record: ExclusionRecord) -> None:
    """Store the record's exclusions, and add it to the journal that outlasts a restore."""
    # A profile's flag comes again with every import, so a record that adds nothing is not journalled.
    if merge(workspace_id, exclusions_in(record)) or record["pseudonyms"]:
        journal.append(JOURNAL, record)


def exclusion_record(
    workspace_id: int,
    people: Sequence[Person],
    reason: str,
    everywhere: Container[str] = (),
    common_sentences: Set[str] = frozenset(),
    *,
    unsubscribed: bool = False,
) -> ExclusionRecord:
    """What it takes to keep people out, as JSON that names nobody. Call this while they have their posts.

    Aliases in `everywhere` are theirs in any pool. `common_sentences` were posted by others too.
    If they `unsubscribed`, their address gets no more mail even for a colleague who shares it.
    """
    key = _current_key(workspace_id)
    secret, rows = bytes.fromhex(key.secret), []
    for person in people:
        author, posted = Author.of(person), sentences_of(person) - common_sentences
        clues: defaultdict[str, set[str]] = defaultdict(posted.copy)
        for alias in author.aliases:
            clues[alias] |= clues_to_keep(person.pool, author, alias, everywhere=alias in everywhere)
        if author.email and (unsubscribed or THEIRS_ANYWHERE in clues[fold_id(author.email)]):
            for spelling in _spellings(author.email):
                clues[spelling].add(UNSUBSCRIBED)
        clues |= {form: posted.copy() for form in author.respellings if posted}
        for earlier in earlier_details(person):
            for alias in earlier.aliases:
                clues[alias] |= exact_clues(person.pool, earlier, alias)
        rows += [_exclusion(secret, alias, kept, reason) for alias, kept in clues.items()]
    return _record(key, reason, [person.pseudonym for person in people if person.pk], rows)


def address_record(workspace_id: int, address: str, reason: str, *, is_shared: bool) -> ExclusionRecord:
    """Return a record that stops all mail to an address and, unless it is shared, keeps its posts out."""
    key, clues = _current_key(workspace_id), {UNSUBSCRIBED} if is_shared else {UNSUBSCRIBED, THEIRS_ANYWHERE}
    rows = [_exclusion(bytes.fromhex(key.secret), alias, clues, reason) for alias in _spellings(address)]
    return _record(key, reason, [], rows)


def _current_key(workspace_id: int) -> ExclusionKey:
    keys = ExclusionKey.objects.filter(workspace=workspace_id, legacy_workspace=None)
    return keys.order_by("pk").first() or keys.create(workspace_id=workspace_id)


def _record(key: ExclusionKey, reason: str, pseudonyms: list[str], rows: list[Exclusion]) -> ExclusionRecord:
    return {
        "workspace_made_at": key.workspace.created_at.timestamp(),
        "key": key.secret,
        "reason": reason,
        "pseudonyms": pseudonyms,
        "exclusions": [(row.digest, bytes(row.clues).hex()) for row in rows],
    }


def exclusions_in(record: ExclusionRecord) -> list[Exclusion]:
    return [
        Exclusion(digest=digest, reason=record["reason"], clues=bytes.fromhex(clues))
        for digest, clues in record["exclusions"]
    ]


def merge(workspace_id: int, rows: Sequence[Exclusion]) -> set[str]:
    """Add to the exclusions, with the workspace locked. Return the digests of those that changed."""
    changed: dict[str, Exclusion] = {}
    for part in slices(rows):
        stored = Exclusion.objects.filter(workspace=workspace_id, digest__in=[row.digest for row in part])
        known = {row.digest: row for row in stored}
        for row in part:
            old = changed.get(row.digest) or known.get(row.digest) or Exclusion(created_at=row.created_at)
            clues = b"".join(sorted(_clue_hashes(old.clues) | _clue_hashes(row.clues)))
            reason = old.reason if old.reason == Exclusion.Reason.ERASED else row.reason
            if (clues, reason) != (bytes(old.clues), old.reason):
                changed[row.digest] = Exclusion(
                    workspace_id=workspace_id,
                    digest=row.digest,
                    reason=reason,
                    clues=clues,
                    created_at=old.created_at,
                )
    Exclusion.objects.bulk_create(
        changed.values(),
        batch_size=BATCH,
        update_conflicts=True,
        unique_fields=["workspace", "digest"],
        update_fields=["reason", "clues"],
    )
    return set(changed)


def _recognised(
    pool: Pool, key: ExclusionKey, authors: list[Author], digests: Container[str]
) -> Iterator[tuple[Identity, str]]:
    secret = bytes.fromhex(key.secret)
    for author in authors:
        for alias in author.aliases | author.respellings:
            if (digest := _digest(secret, alias)) in digests:
                row = Exclusion.objects.get(workspace=pool.workspace_id, digest=digest)
                if _matches_exclusion(pool, author, alias, secret, row):
                    yield author.identity, digest


def _matches_exclusion(pool: Pool, author: Author, alias: str, secret: bytes, row: Exclusion) -> bool:
    """Whether the author, who has this exclusion's alias, also shows one of its clues."""
    kept = _clue_hashes(row.clues)

    def was_kept(clue: str) -> bool:
        return _clue_hash(secret, alias, clue) in kept

    if author.is_listed:
        # They stayed when the other left, so they are somebody else. These rows may still not be theirs.
        return repeat_known_posts(author.texts, was_kept)
    if alias in author.aliases and any(map(was_kept, clues_to_check(pool, author, alias))):
        return True
    people = pool.people.filter(source=author.source, author_id=author.author_id)
    texts = [*author.texts, *Post.objects.filter(person__in=people).values_list("text", flat=True)]
    if not is_siteless_table(author.source) and repeated_length(texts, was_kept)[0] >= DISTINCTIVE_LENGTH:
        # The next file from the same site may hold only their newer posts, so this identity is kept too.
        new_id = fold_id(author.author_id)
        merge(pool.workspace_id, [_exclusion(secret, new_id, exact_clues(pool, author, new_id), row.reason)])
    return repeat_known_posts(texts, was_kept)


def _exclusion(secret: bytes, alias: str, clues: set[str], reason: str) -> Exclusion:
    hashes = b"".join(_clue_hash(secret, alias, clue) for clue in clues)
    return Exclusion(digest=_digest(secret, alias), reason=reason, clues=hashes)


def _digest(secret: bytes, alias: str) -> str:
    return hmac.digest(secret, alias.encode(), "sha256").hex()


def _clue_hash(secret: bytes, alias: str, clue: str) -> bytes:
    return blake2b(f"{alias}\0{clue}".encode(), key=secret, digest_size=CLUE_BYTES).digest()


def _clue_hashes(clues: bytes | memoryview) -> set[bytes]:
    return {bytes(clues[start : start + CLUE_BYTES]) for start in range(0, len(clues), CLUE_BYTES)}
