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
# With no other process to help, the import's job runs its segments' jobs itself.
PRINT_SERIAL_AND_TOTAL_SECONDS = """
import time
from muster.jobs import execution
from muster.workspaces.services import operator_of
from recruit import sources, tasks
from recruit.services.imports import imports
from recruit.services.pools.schedule import SEGMENT

def timed_build(run, build=execution.handlers[SEGMENT]):
    started = time.process_time()
    result = build(run)
    shareable.append(time.process_time() - started)
    return result

shareable, execution.handlers[SEGMENT] = [], timed_build
origin = imports.import_files(operator_of("default"), "bench", [{posts!r}], sources.ReadOptions())
started = time.process_time()
execution.run_to_completion([origin.job])
total = time.process_time() - started
print(total - sum(shareable), total)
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
    """Measure the CPU time of an import's own job, beside that of the whole import."""
    people = fixtures.sizes[0]
    with fixtures.copy(fixtures.new_site()[0]) as site:
        printed = site.python(PRINT_SERIAL_AND_TOTAL_SECONDS.format(posts=str(fixtures.posts(people))))
    serial, total = map(float, printed.split())
    work = "The part of an import that only one worker can do"
    yield Timing(work, "job", pool_size(people), serial, "the whole import", total, "both are CPU times")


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
