"""Importing: beside a bm25s script, at ten times the size, 1% more, and with one Celery worker or two."""

import time
from collections.abc import Iterator

from benchmarks import costs
from benchmarks.common import DATA, Timing
from benchmarks.costs import Cost
from benchmarks.fixtures import BM25S_SCRIPT, POOL, Fixtures, pool_size
from benchmarks.processes import redis_server
from benchmarks.requester import Requester

CONGRESS = DATA / "crowds" / "congress" / "posts.jsonl.gz"
ROUNDS = 2
WARM_UP_SECONDS = 6
# The jobs run in one process, the reader's as soon as it is queued, as if another process had taken it.
PRINT_CPU_SECONDS = """
import collections, time
from muster.jobs import execution, services
from muster.workspaces.services import operator_of
from recruit import sources, tasks
from recruit.services.imports import imports
from recruit.services.imports.steps import read_ahead
from recruit.services.pools.schedule import READ, SEGMENT

def timed(run, handlers=execution.handlers.copy()):
    started = time.process_time()
    result = handlers[run.job.kind](run)
    seconds[run.job.kind] += time.process_time() - started
    return result

def enqueue_and_run(*arguments, **fields):
    return execution.run_to_completion([services.enqueue(*arguments, **fields)])[0]

seconds, read_ahead.enqueue = collections.Counter(), enqueue_and_run
execution.handlers.update({{READ: timed, SEGMENT: timed}})
origin = imports.import_files(operator_of("default"), "bench", [{posts!r}], sources.ReadOptions())
started = time.process_time()
execution.run_to_completion([origin.job])
print(seconds[READ], seconds[SEGMENT], time.process_time() - started)
"""


def beside_bm25s(size: str, ours: Cost, theirs: Cost) -> Timing:
    note = f"{ours} against {theirs}"
    return Timing("Import", "command", size, ours.seconds, "a bm25s script", theirs.seconds, note, ours.load)


def congress_timings(fixtures: Fixtures) -> Iterator[Timing]:
    new, set_up = fixtures.new_site()
    yield Timing("Set up a new site", "command", "", set_up.seconds, note=str(set_up), load=set_up.load)
    ours, theirs = [], []
    for _ in range(ROUNDS):
        with fixtures.copy(new) as site:
            ours.append(costs.muster(site, "ingest", CONGRESS, "--pool", POOL))
            theirs.append(costs.python(site, BM25S_SCRIPT, CONGRESS, site.folder / "bm25s"))
    yield beside_bm25s("congress", min(ours), min(theirs))


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    for people in fixtures.sizes:
        (site, build), size = fixtures.pool(people), pool_size(people)
        yield beside_bm25s(size, build, fixtures.bm25s(people)[1])
        with fixtures.copy(site) as copy:
            more = costs.muster(copy, "ingest", fixtures.more_posts(people), "--pool", POOL)
        note = f"{more} against {build}"
        yield Timing("Add 1% more posts", "command", size, more.seconds, "afresh", build.seconds, note)


def serial_timings(fixtures: Fixtures) -> Iterator[Timing]:
    """Measure the CPU time of the two jobs that cannot be shared, beside that of the whole import."""
    size, posts = pool_size(fixtures.people), str(fixtures.posts(fixtures.people))
    with fixtures.copy(fixtures.new_site()[0]) as site:
        reading, indexing, total = map(float, site.python(PRINT_CPU_SECONDS.format(posts=posts)).split())
    for work, seconds in ("Storing", total - reading - indexing), ("Reading", reading):
        name = f"{work}, which only one worker can do"
        yield Timing(name, "job", size, seconds, "the whole import", total, "both are CPU times")


def celery_timings(fixtures: Fixtures) -> Iterator[Timing]:
    for people in fixtures.sizes:
        (one, _, _), (two, more, undo) = (time_celery_imports(fixtures, people, count) for count in (1, 2))
        size = pool_size(people)
        yield Timing("Import, two workers", "Celery job", size, two, "one worker", one)
        yield Timing("Add 1% more posts", "Celery job", size, more, "afresh", two)
        yield Timing("Undo that", "Celery job", size, undo)


def time_celery_imports(fixtures: Fixtures, people: int, count: int) -> tuple[float, float, float]:
    """Return the seconds to import the pool, to add 1% to it, and to undo that."""
    with redis_server() as broker, fixtures.copy(fixtures.new_site()[0], broker.url) as site:
        requester = Requester(site)
        site.gunicorn("--workers", 1)
        for _ in range(count):
            site.worker("long,short")
        # A new worker loads the linker during its first import, which should not be timed.
        started = time.monotonic()
        while time.monotonic() - started < WARM_UP_SECONDS:
            requester.upload(fixtures.few_posts(), f"warm-up {time.monotonic()}")
        afresh, _ = requester.upload(fixtures.posts(people), POOL)
        more, origin = requester.upload(fixtures.more_posts(people), POOL)
        undo_job = requester.request(f"/api/imports/{origin}/undo", "POST").json()["id"]
        return afresh, more, requester.wait_for_job(undo_job)
