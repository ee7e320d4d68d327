"""How long simulated workers wait on SQLite, which has one write lock, while a pool is being imported."""

import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.answering import CONNECTIONS, Step, serve_workers
from benchmarks.common import Timing
from benchmarks.fixtures import POOL, Fixtures, pool_size
from benchmarks.requester import Requester

WORKERS = 5
PAUSE = 0.5
IDLE_SECONDS = 10


def answer_times(steps: list[Step], meanwhile: Callable[[], object], pause: float = PAUSE) -> list[float]:
    """Repeat each step in a thread of its own until `meanwhile` returns. Return each answer's seconds."""
    ended = threading.Event()

    def work(step: Step) -> list[float]:
        seconds = []
        while not ended.wait(pause):
            started = time.perf_counter()
            step()
            seconds.append(time.perf_counter() - started)
        return seconds

    with ThreadPoolExecutor(len(steps)) as threads:
        results = threads.map(work, steps)
        try:
            meanwhile()
        finally:
            ended.set()
        return [wait for result in results for wait in result]


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    people = fixtures.sizes[0]
    posts = fixtures.posts(people)
    with fixtures.copy(fixtures.campaign(100, CONNECTIONS)) as site:
        requester = Requester(site)
        steps = serve_workers(site)[:WORKERS]
        idle = answer_times(steps, lambda: time.sleep(IDLE_SECONDS))
        busy = answer_times(steps, lambda: requester.upload(posts, POOL))
    for name, measure in (("median", statistics.median), ("slowest", max)):
        work, note = f"Answer during an import, {name}", f"{len(busy)} answers, none failed"
        yield Timing(work, "page", pool_size(people), measure(busy), "no import", measure(idle), note)
