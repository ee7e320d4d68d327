"""Sending a pool's phrases to Wikidata or Google, which happens only when an editor asks for it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from muster.credentials import seal, unseal
from muster.errors import MusterError
from muster.jobs.execution import Run
from muster.jobs.models import Job
from muster.jobs.services import enqueue, stop
from muster.locking import locked
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.arrays import Array
from recruit.index import Index, frequent_phrases
from recruit.models import LiveGraph, LookUp, Pool
from recruit.services.bulk import slices
from recruit.services.graphs import look_up_cache
from recruit.services.locks import pool_transaction
from recruit.services.pools import pools
from recruit.services.pools.indexes import open_index
from recruit.services.pools.schedule import LOOK_UP, request_upkeep

if TYPE_CHECKING:
    from recruit.graph.providers.live import LookUpClient

PHRASES_A_JOB = 500
# A phrase that fewer people use may be private, so it is never sent.
FEWEST_PEOPLE = 3
BATCH = 10
LONGEST_CONTACT = 200


def turn_on(actor: Actor, pool: Pool, service: str, *, contact: str = "", key: str = "") -> Job:
    """Allow look-ups, and start them. Wikidata needs a contact and Google a key; a stored one will do."""
    actor.require(Role.EDITOR, pool.workspace_id)
    if service not in LiveGraph.Service.values:
        raise MusterError(f"Choose from {', '.join(LiveGraph.Service.values)}.", field="service")
    with locked(Pool, pool.pk) as current:
        pools.require_posts(current)
        graph, is_new = current.live_graphs.get_or_create(service=service)
        if service == LiveGraph.Service.WIKIDATA:
            graph.contact = _checked_contact(contact or graph.contact or settings.MUSTER_CONTACT)
        elif key or is_new:
            graph.sealed_key = seal(_checked_key(key))
        graph.save()
        if is_new or contact or key:
            actor.audit("allowed look-ups in" if is_new else "changed the credential for look-ups in", graph)
        return start(actor, graph)


def start(actor: Actor, graph: LiveGraph) -> Job:
    """Look up the next phrases, unless that is already under way."""
    actor.require(Role.EDITOR, graph.pool.workspace_id)
    with locked(Pool, graph.pool_id):
        if job := jobs_of(graph).filter(state__in=Job.UNFINISHED, cancelling=False).first():
            return job
        actor.audit("started look-ups in", graph)
        arguments = {"pool": graph.pool_id, "graph": graph.pk}
        title = f"Look up phrases in {graph}"
        return enqueue(actor, LOOK_UP, title, arguments, queue=Job.Queue.OUTSIDE, subject=_subject(graph))


def turn_off(actor: Actor, graph: LiveGraph) -> Job | None:
    """The key and the cache go too. Returns the job that relinks the pool, if one is needed."""
    actor.require(Role.EDITOR, graph.pool.workspace_id)
    with locked(Pool, graph.pool_id) as pool:
        for job in jobs_of(graph).filter(state__in=Job.UNFINISHED):
            stop(job)
        LiveGraph.objects.filter(pk=graph.pk).delete()
        actor.audit("turned off look-ups in", graph)
        return pools.relink_if_needed(pool)


def jobs_of(graph: LiveGraph) -> QuerySet[Job]:
    return Job.objects.filter(subject=_subject(graph), arguments__graph=graph.pk).order_by("-pk")


def _subject(graph: LiveGraph) -> str:
    """Return the job subject that runs a service's look-ups one at a time, within its rate limit."""
    return f"look-up:{graph.service}"


def run_look_ups(run: Run) -> dict[str, Any]:
    """Look phrases up in batches. Each is saved with the counts, so that a retry resumes after it."""
    graph = LiveGraph.objects.select_related("pool").filter(pk=run.job.arguments["graph"]).first()
    if graph is None:
        raise MusterError("These look-ups have been turned off.")
    counts: dict[str, int] = {"asked": 0, "found": 0} | run.job.checkpoint
    language, phrases = _next_phrases(graph, PHRASES_A_JOB - counts["asked"])
    total = counts["asked"] + len(phrases)
    try:
        with _client(run, graph) as client:
            for batch in slices(phrases, BATCH):
                run.report(counts["asked"] / total, f"Asked about {counts['asked']} of {total} phrases")
                rows = []
                for phrase, found in client.look_up(batch, language).items():
                    answer = {"found": bool(found), "concepts": list(map(asdict, found))}
                    rows.append(LookUp(graph=graph, language=language, phrase=phrase, **answer))
                counts["asked"] += len(rows)
                counts["found"] += sum(row.found for row in rows)
                with pool_transaction(run, graph.pool_id):
                    LookUp.objects.bulk_create(rows, ignore_conflicts=True)
                    run.update(checkpoint=counts)
    finally:
        _use_answers(graph)
    return counts


@contextmanager
def _client(run: Run, graph: LiveGraph) -> Iterator["LookUpClient"]:
    # `requests` loads slowly, and only this job needs it.
    from muster.network import outbound
    from recruit.graph.providers.google import Google
    from recruit.graph.providers.wikidata_live import Wikidata

    contact = graph.contact or settings.MUSTER_CONTACT
    with outbound.session(contact, allow_private=settings.MUSTER_ALLOW_PRIVATE_ADDRESSES) as http:
        if graph.service == LiveGraph.Service.GOOGLE:
            yield Google(http, run.wait, unseal(graph.sealed_key))
        else:
            yield Wikidata(http, run.wait)


def _use_answers(graph: LiveGraph) -> None:
    """Queue a relink, or else upkeep. Both also drop the phrases of anyone erased meanwhile."""
    if Pool.objects.filter(live_graphs=graph.pk).exists():
        with locked(Pool, graph.pool_id) as pool:
            look_up_cache.update_folder_names(pool)
            if not pools.relink_if_needed(pool):
                request_upkeep(pool)


def _next_phrases(graph: LiveGraph, limit: int) -> tuple[str, list[str]]:
    """Return the language, and frequent uncached phrases: first those no graph has, and of those names."""
    index = open_index(graph.pool)
    language = index.linker.language
    cached = graph.look_ups.filter(language=language.code).values_list("phrase", flat=True)
    done = set(map(language.key, cached))
    candidates = frequent_phrases(index, len(done) + 20 * PHRASES_A_JOB)
    phrases = {key: phrase for phrase in candidates if (key := language.key(phrase)) not in done}
    keys = np.fromiter(phrases, np.uint64)
    is_lower_case = np.fromiter(map(str.islower, phrases.values()), bool)
    ranked = keys[np.lexsort((is_lower_case, index.linker.knows(keys)))]
    sendable = ranked[_author_counts(index, ranked, graph.pool.departed) >= FEWEST_PEOPLE]
    return language.code, [phrases[key] for key in sendable[:limit].tolist()]


def _author_counts(index: Index, keys: Array, departed: list[int]) -> Array:
    """Count the people who use each phrase, apart from those who have left the pool."""
    postings, people = index.postings(keys), max(len(index.person_ids), 1)
    authors = index.authors[postings.posts]
    present = ~np.isin(authors, index.people(departed))
    phrase_author_pairs = np.unique((postings.phrases.astype(np.int64) * people + authors)[present])
    return np.bincount(phrase_author_pairs // people, minlength=len(keys))


def _checked_contact(contact: str) -> str:
    contact = contact.strip()
    is_address = "@" in contact or contact.startswith(("https://", "http://"))
    if not (is_address and contact.isascii() and contact.isprintable() and len(contact) <= LONGEST_CONTACT):
        raise MusterError("Wikidata asks for a contact: an e-mail address or a web page.", field="contact")
    return contact


def _checked_key(key: str) -> str:
    if not re.fullmatch(r"[!-~]{1,200}", key.strip()):
        raise MusterError("Enter a Google API key, as it is shown in the Google Cloud console.", field="key")
    return key.strip()
