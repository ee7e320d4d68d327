"""How long workers' answers take while other people keep the site busy: `python -m benchmarks.latency`.

It needs no data set, takes about two minutes, and fails if a 95th percentile is over ten times the idle one.
"""

import argparse
import os
import socket
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.answering import PRINT_WORKER_PATHS, Step, page_worker
from benchmarks.common import duration, print_header, print_row
from benchmarks.contention import answer_times
from benchmarks.names import made_up_names
from benchmarks.requester import Requester
from benchmarks.sites import Site

ENTITIES = 30_000
WORKERS = 5
PAUSE = 0.2
READERS = 10
UPLOADS = 20
SECONDS = 8
MAX_SLOWDOWN = 10
CAMPAIGN = "/w/default/campaigns/1"
PAGES = ["", "outlook/", "review/", "entities/?q=kan", "workers/", "payments/", "export/entities.csv"]
FILL = f"from benchmarks.campaigns import fill; fill({ENTITIES}, 100)"


@contextmanager
def readers(requester: Requester, paths: list[str]) -> Iterator[list[float]]:
    """Open the pages in turn from several threads, without a pause. Yield the list of their times."""
    ended, seconds = threading.Event(), []

    def read(place: int) -> None:
        while not ended.is_set():
            seconds.append(requester.time_request(paths[place % len(paths)]))
            place += 1

    with ThreadPoolExecutor(READERS) as threads:
        results = threads.map(read, range(READERS))
        try:
            yield seconds
        finally:
            ended.set()
        list(results)


@contextmanager
def slow_uploads(requester: Requester) -> Iterator[list[float]]:
    """Keep uploads open that send their first bytes and then stall. They have no page times to yield."""
    headers = {
        **requester.headers,
        "Host": "127.0.0.1",
        "Content-Type": "multipart/form-data; boundary=b",
        "Content-Length": 10**7,
    }
    start = "\r\n".join(["POST /api/imports HTTP/1.1", *(f"{k}: {v}" for k, v in headers.items()), "", "--b"])
    with ExitStack() as stack:
        for _ in range(UPLOADS):
            upload = stack.enter_context(socket.create_connection(("127.0.0.1", requester.site.port)))
            upload.sendall(start.encode())
        yield []


def percentile_95(seconds: list[float]) -> float:
    return statistics.quantiles(seconds, n=20)[-1]


def measure(name: str, requester: Requester, steps: list[Step]) -> Iterator[float]:
    """Print a row for each load, and yield how many times its 95th percentile is the idle one."""

    def answer() -> list[float]:
        return answer_times(steps, lambda: time.sleep(SECONDS), PAUSE)

    def show(load: str, answers: list[float], pages: list[float]) -> float:
        times = statistics.median(answers), percentile_95(answers), max(answers)
        ratio, page = times[1] / percentile_95(idle), duration(statistics.median(pages)) if pages else ""
        load_average = f"{os.getloadavg()[0]:.1f}"
        print_row(name, load, len(answers), *map(duration, times), f"{ratio:.1f}", page, load_average)
        return ratio

    answer_times(steps, lambda: time.sleep(2), PAUSE)  # The first answers fill caches.
    idle = answer()
    show("None", idle, [])
    loads = {
        "Ten export the answers": partial(readers, requester, [f"{CAMPAIGN}/export/answers.csv"]),
        "Ten go through a campaign's pages": partial(
            readers, requester, [f"{CAMPAIGN}/{page}" for page in PAGES]
        ),
        "Twenty slow uploads": partial(slow_uploads, requester),
    }
    for load, start in loads.items():
        with start() as pages:
            answers = answer()
        yield show(load, answers, pages)


def main() -> None:
    servers: dict[str, Callable[[Site], object]] = {"serve": Site.serve, "gunicorn": Site.behind_nginx}
    parser = argparse.ArgumentParser("python -m benchmarks.latency", description=__doc__)
    parser.add_argument("--only", choices=servers)
    only = parser.parse_args().only
    ratios: list[float] = []
    columns = ["Server", "Load", "Answers", "Median", "95th percentile", "Slowest", "Times idle", "A page"]
    print_header(*columns, "Load average")
    with tempfile.TemporaryDirectory() as folder:
        site, names = Site(Path(folder)), iter(made_up_names(10_000, seed=1))
        paths, requester = site.python(f"{FILL}\n{PRINT_WORKER_PATHS}").split(), Requester(site)
        for name in [only] if only else servers:
            with site:
                servers[name](site)
                requester.request(f"{CAMPAIGN}/outlook/")
                steps = [page_worker(site.port, paths[first::20], names) for first in range(WORKERS)]
                ratios += measure(name, requester, steps)
    if max(ratios) > MAX_SLOWDOWN:
        raise SystemExit(f"Answers took more than {MAX_SLOWDOWN} times as long as on the idle site.")


if __name__ == "__main__":
    main()
