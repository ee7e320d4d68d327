"""Importing: beside a bm25s script, at ten times the size, 1% more, and with one Celery worker or two."""

import time
from collections.abc import Iterator

from benchmarks import costs
from benchmarks.common import DATA, Figure
from benchmarks.costs import Cost
from benchmarks.fixtures import BM25S_SCRIPT, POOL, Stock, pool_size
from benchmarks.processes import redis_server
from benchmarks.requester import Requester

CONGRESS = DATA / "crowds" / "congress" / "posts.jsonl.gz"
ROUNDS = 2
WARMING_UP = 6  # Seconds.


def beside_bm25s(size: str, ours: Cost, theirs: Cost) -> Figure:
    note = f"{ours} against {theirs}"
    return Figure("Import", "command", size, ours.seconds, "a bm25s script", theirs.seconds, note, ours.load)


def congress_figures(stock: Stock) -> Iterator[Figure]:
    new, set_up = stock.new_site()
    yield Figure("Set up a new site", "command", "", set_up.seconds, note=str(set_up), load=set_up.load)
    ours, theirs = [], []
    for _ in range(ROUNDS):
        with stock.copy(new) as site:
            ours.append(costs.muster(site, "ingest", CONGRESS, "--pool", POOL))
            theirs.append(costs.python(site, BM25S_SCRIPT, CONGRESS, site.folder / "bm25s"))
    yield beside_bm25s("congress", min(ours), min(theirs))


def figures(stock: Stock) -> Iterator[Figure]:
    for people in stock.sizes:
        (site, build), size = stock.pool(people), pool_size(people)
        yield beside_bm25s(size, build, stock.bm25s(people)[1])
        with stock.copy(site) as copy:
            more = costs.muster(copy, "ingest", stock.more_posts(people), "--pool", POOL)
        note = f"{more} against {build}"
        yield Figure("Add 1% more posts", "command", size, more.seconds, "afresh", build.seconds, note)


def celery_figures(stock: Stock) -> Iterator[Figure]:
    for people in stock.sizes:
        (one, _, _), (two, more, undo) = (with_workers(stock, people, count) for count in (1, 2))
        size = pool_size(people)
        yield Figure("Import, two workers", "Celery job", size, two, "one worker", one)
        yield Figure("Add 1% more posts", "Celery job", size, more, "afresh", two)
        yield Figure("Undo that", "Celery job", size, undo)


def with_workers(stock: Stock, people: int, count: int) -> tuple[float, float, float]:
    """The seconds to import the pool, to add 1% to it, and to undo that."""
    with redis_server() as broker, stock.copy(stock.new_site()[0], broker.url) as site:
        requester = Requester(site)
        site.gunicorn("--workers", 1)
        for _ in range(count):
            site.worker("long,short")
        # Workers that have been up a while have loaded the linker, which a new one does on its first import.
        started = time.monotonic()
        while time.monotonic() - started < WARMING_UP:
            requester.upload(stock.few_posts(), f"warm-up {time.monotonic()}")
        afresh, _ = requester.upload(stock.posts(people), POOL)
        more, origin = requester.upload(stock.more_posts(people), POOL)
        return afresh, more, requester.wait(requester.ask(f"/api/imports/{origin}/undo", "POST").json()["id"])
