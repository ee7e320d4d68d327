"""Keeping people out of a workspace without remembering who they are."""

import re
from collections.abc import Iterable, Mapping

from django.utils.crypto import salted_hmac

from recruit.models import Exclusion, Pool
from recruit.services.bulk import slices
from recruit.sources.formats.plain import DEFAULT_NETWORK

Identity = tuple[str, str]  # A source, and an author id there.
Addresses = Mapping[Identity, str]  # Each author's e-mail address, or "".

ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
SERIAL = re.compile(r"(?:[a-z]{0,2}|user|author|person|member|participant|respondent)[-_ #]?[\d.-]+")


def fold(author_id: str) -> str:
    return author_id.lower().removeprefix("@")


def marks(pool: Pool, identity: Identity, address: str, *, by_name: bool = True) -> set[str]:
    """Two authors are the same person if they have a mark in common.

    Tables that name no network share one source, and each may number or name its authors as it likes. There
    an id holds in its own pool, and elsewhere only with the same e-mail address or, `by_name`, as a name.
    """
    source, author = identity[0], fold(identity[1])
    if source != DEFAULT_NETWORK or ADDRESS.fullmatch(author):
        return {f"{source}\0{author}"}
    # The pool's key outlasts a new name, and its name outlasts deleting it and importing again.
    scopes = [f"pool {pool.pk}", f"pool named {pool.name.lower()}"]
    if ADDRESS.fullmatch(address):
        scopes.append(f"address {address.lower()}")
    if by_name and not SERIAL.fullmatch(author):
        scopes.append("anywhere")
    return {f"{source}\0{author}\0{scope}" for scope in scopes}


def exclude(workspace_id: int, their_marks: Iterable[str], reason: str) -> None:
    rows = [
        Exclusion(workspace_id=workspace_id, digest=_digest(workspace_id, mark), reason=reason)
        for mark in their_marks
    ]
    Exclusion.objects.bulk_create(rows, ignore_conflicts=True)


def excluded_among(pool: Pool, authors: Addresses) -> set[Identity]:
    exclusions = Exclusion.objects.filter(workspace=pool.workspace_id)
    if not authors or not exclusions.exists():
        return set()
    pairs = [
        (_digest(pool.workspace_id, mark), identity)
        for identity, address in authors.items()
        for mark in marks(pool, identity, address)
    ]
    found: set[str] = set()
    for digests in slices([digest for digest, _ in pairs]):
        found.update(exclusions.filter(digest__in=digests).values_list("digest", flat=True))
    return {identity for digest, identity in pairs if digest in found}


def _digest(workspace_id: int, mark: str) -> str:
    return salted_hmac("recruit.exclusions", f"{workspace_id}\0{mark}", algorithm="sha256").hexdigest()
