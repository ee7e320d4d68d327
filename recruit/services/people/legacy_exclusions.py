"""Exclusions from Muster's first release, which cannot be converted because they are hashes.

Each covers a source and an author id, and for a table also a place. They hold nothing of the posts, and files
are no longer read as they were then. So each of an author's aliases is tried as that id, also as a table's.
"""

import hmac
from collections.abc import Container, Iterator
from unicodedata import normalize

from recruit.models import ExclusionKey, Pool
from recruit.services.people.recognition import (
    ANYWHERE,
    LONG_NUMBER,
    Author,
    Identity,
    has_separate_ids,
    is_distinctive,
    is_siteless_table,
)
from recruit.sources.formats.plain import DEFAULT_NETWORK


def recognised(
    pool: Pool, key: ExclusionKey, authors: list[Author], digests: Container[str]
) -> Iterator[tuple[Identity, str]]:
    secret = bytes.fromhex(key.secret)
    pool_sites = set(pool.people.values_list("source", flat=True).distinct())
    every_pool = [f"pool {pk}" for pk in pool.workspace.pools.values_list("pk", flat=True)]
    for author in authors:
        if not author.is_listed:
            for text in _legacy_keys(pool, author, pool_sites, every_pool):
                digest = hmac.digest(secret, f"{key.legacy_workspace}\0{text}".encode(), "sha256").hex()
                if digest in digests:
                    yield author.identity, digest


def _legacy_keys(pool: Pool, author: Author, pool_sites: set[str], every_pool: list[str]) -> Iterator[str]:
    """Yield each text that the first release could have hashed to exclude this author."""
    spellings = {*author.names, *(normalize(form, text) for text in author.names for form in ("NFC", "NFD"))}
    for alias in {spelling.lower().removeprefix("@") for spelling in spellings}:
        sites, places = {author.source}, [f"address {author.email.lower()}"] if author.email else []
        distinctive = is_distinctive(alias, author.source)
        if distinctive or not has_separate_ids(author.source):
            places += [f"pool {pool.pk}", f"pool named {pool.name.lower()}"]
        if distinctive:
            sites |= {DEFAULT_NETWORK, *(pool_sites if is_siteless_table(author.source) else ())}
            places += every_pool if LONG_NUMBER.fullmatch(alias) else [ANYWHERE]
        yield from (f"{site}\0{alias}" for site in sites)
        yield from (f"{DEFAULT_NETWORK}\0{alias}\0{place}" for place in places)
