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
from recruit.index import frequent_phrases
from recruit.models import LiveGraph, LookUp, Pool
from recruit.services.bulk import pool_transaction
from recruit.services.graphs import look_up_cache
from recruit.services.pools import pools
from recruit.services.pools.indexes import open_index
from recruit.services.pools.schedule import LOOK_UP, request_upkeep

if TYPE_CHECKING:
    from recruit.graph.providers.live import LookUpClient

PHRASES_A_JOB = 500
# What fewer people write may be private.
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
    """One job at a time calls each service, so that its rate limit holds for the whole site."""
    return f"look-up:{graph.service}"


def run_look_ups(run: Run) -> dict[str, Any]:
    """Each batch is cached with the count so far, so that a later attempt goes on from there."""
    graph = LiveGraph.objects.select_related("pool").filter(pk=run.job.arguments["graph"]).first()
    if graph is None:
        raise MusterError("These look-ups have been turned off.")
    counts: dict[str, int] = {"asked": 0, "found": 0} | run.job.checkpoint
    language, phrases = _next_phrases(graph, PHRASES_A_JOB - counts["asked"])
    total = counts["asked"] + len(phrases)
    try:
        with _client(run, graph) as client:
            for start in range(0, len(phrases), BATCH):
                run.report(counts["asked"] / total, f"Asked about {counts['asked']} of {total} phrases")
                rows = [
                    LookUp(
                        graph=graph,
                        language=language,
                        phrase=phrase,
                        found=bool(found),
                        concepts=[*map(asdict, found)],
                    )
                    for phrase, found in client.look_up(phrases[start : start + BATCH], language).items()
                ]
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
    """However the job ends. Either follow-up also drops the phrases of anyone erased meanwhile."""
    if Pool.objects.filter(live_graphs=graph.pk).exists():
        with locked(Pool, graph.pool_id) as pool:
            look_up_cache.update_folder_names(pool)
            if not pools.relink_if_needed(pool):
                request_upkeep(pool)


def _next_phrases(graph: LiveGraph, limit: int) -> tuple[str, list[str]]:
    """Frequent phrases that are not in the cache. Those that the graphs lack lead, and among them names."""
    index = open_index(graph.pool)
    language = index.linker.language
    cached = graph.look_ups.filter(language=language.code).values_list("phrase", flat=True)
    done = set(map(language.key, cached))
    candidates = frequent_phrases(index, len(done) + 20 * PHRASES_A_JOB)
    phrases = {key: phrase for phrase in candidates if (key := language.key(phrase)) not in done}
    keys = np.fromiter(phrases, np.uint64)

    postings, people = index.postings(keys), max(len(index.person_ids), 1)
    authors = index.authors[postings.posts]
    present = ~np.isin(authors, index.people(graph.pool.departed))
    pairs = np.unique((postings.phrases.astype(np.int64) * people + authors)[present])
    shared = np.bincount(pairs // people, minlength=len(keys)) >= FEWEST_PEOPLE

    lower_case = np.fromiter(map(str.islower, phrases.values()), bool)
    ranked = np.lexsort((lower_case, index.linker.knows(keys)))
    return language.code, [phrases[key] for key in keys[ranked[shared[ranked]][:limit]].tolist()]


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
