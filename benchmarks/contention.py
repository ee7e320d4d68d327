"""How long simulated workers wait on SQLite, which has one write lock, while a pool is being imported."""

import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.answering import AT_ONCE, Step, serve_workers
from benchmarks.common import Figure
from benchmarks.fixtures import POOL, Stock, pool_size
from benchmarks.requester import Requester

WORKERS = 5
PAUSE = 0.5
IDLE_SECONDS = 10


def waits(steps: list[Step], meanwhile: Callable[[], object], pause: float = PAUSE) -> list[float]:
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


def figures(stock: Stock) -> Iterator[Figure]:
    people = stock.sizes[0]
    posts = stock.posts(people)
    with stock.copy(stock.campaign(100, AT_ONCE)) as site:
        requester = Requester(site)
        steps = serve_workers(site)[:WORKERS]
        idle = waits(steps, lambda: time.sleep(IDLE_SECONDS))
        busy = waits(steps, lambda: requester.upload(posts, POOL))
    for name, measure in (("median", statistics.median), ("slowest", max)):
        work, note = f"Answer during an import, {name}", f"{len(busy)} answers, none failed"
        yield Figure(work, "page", pool_size(people), measure(busy), "no import", measure(idle), note)
