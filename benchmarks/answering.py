"""Answering and getting the next task over HTTP, 20 simulated workers at once, on SQLite.

Muster at two sizes, beside Turkle 3.1 on the same server settings.
"""

import http.client
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.common import Figure
from benchmarks.fixtures import Stock, campaign_size
from benchmarks.names import made_up_names
from benchmarks.processes import free_port
from benchmarks.sites import Site

AT_ONCE = 20
SECONDS = 3
ROUNDS = 5
TURKLE_TASKS = 1500
FORM = "application/x-www-form-urlencoded"
PATHS = "from collection.models import Worker; print(*(worker.path for worker in Worker.objects.all()))"

Step = Callable[[], None]
Kind = Callable[[int, list[str], Iterator[str]], Step]


class Browser:
    def __init__(self, port: int, cookie: str = "", content_type: str = FORM) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.headers = {"Content-Type": content_type, "Cookie": cookie}

    def open(self, path: str, form: dict[str, str] | None = None) -> tuple[str, str]:
        return self.send(path, urlencode(form) if form else None)

    def send(self, path: str, body: str | None) -> tuple[str, str]:
        """The address and text of the page that this leads to."""
        self.connection.request("GET" if body is None else "POST", path, body, self.headers)
        response = self.connection.getresponse()
        text = response.read().decode()
        if response.status == 302:
            return self.open(response.headers["Location"])
        if response.status != 200:
            raise RuntimeError(f"A request failed with {response.status}.")
        return path, text


def page_worker(port: int, paths: list[str], names: Iterator[str]) -> Step:
    """One connection, which takes turns for several workers if there are more than AT_ONCE."""
    browser, turns = Browser(port), cycle(paths)
    pages = {path: browser.open(path, {"action": "next"})[1] for path in paths}

    def step() -> None:
        path = next(turns)
        if entity := re.search(r'name="entity" value="(\d+)', pages[path]):
            pages[path] = browser.open(path, {"action": "compare", "entity": entity[1], "same_as": ""})[1]
        [task] = re.findall(r'name="task" value="(\d+)', pages[path])
        form = {"action": "right", "task": task}
        if value := re.search(r'name="value" value="(\w+)', pages[path]):
            form |= {"action": "answer", "name": next(names), "value": value[1]}
        pages[path] = browser.open(path, form)[1]

    return step


def api_worker(port: int, paths: list[str], names: Iterator[str]) -> Step:
    browser = Browser(port, content_type="application/json")
    tasks = f"/api{paths[0].rstrip('/')}/tasks"
    task = json.loads(browser.send(tasks, "")[1])["task"]

    def step() -> None:
        nonlocal task
        if task["check"]:
            action, body = "verdict", json.dumps({"right": True})
        else:
            action, body = "answer", json.dumps({"name": next(names), "value": task["values"][0]})
        task = json.loads(browser.send(f"{tasks}/{task['id']}/{action}", body)[1])["task"]

    return step


def turkle_worker(port: int, session: str) -> Step:
    browser = Browser(port, f"sessionid={session}")
    path = browser.open("/batch/1/accept_next_task/")[0]

    def step() -> None:
        nonlocal path
        path, page = browser.open(path, {"name": "Vertigo", "value": "1950s"})
        [frame] = re.findall(r'<iframe src="([^"?]+)', page)
        browser.open(frame)  # The question itself is in a frame.

    return step


@contextmanager
def muster(stock: Stock, entities: int, workers: int, kind: Kind = page_worker) -> Iterator[list[Step]]:
    with stock.copy(stock.campaign(entities, workers)) as site:
        yield serve_workers(site, kind)


def serve_workers(site: Site, kind: Kind = page_worker) -> list[Step]:
    paths = site.python(PATHS).split()
    site.serve()
    names = iter(made_up_names(30_000, seed=1))
    return [kind(site.port, paths[first::AT_ONCE], names) for first in range(AT_ONCE)]


@contextmanager
def turkle(folder: Path) -> Iterator[list[Step]]:
    python = Path(sys.prefix, "turkle", "bin", "python")
    if not python.with_name("waitress-serve").exists():
        venv.create(python.parents[1], with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "turkle==3.1.0", "waitress"], check=True)
    threads = Site(folder).python("from muster.serving.server import THREADS; print(THREADS)")
    port, script = free_port(), Path(__file__).with_name("peers") / "turkle_site.py"
    command = list(map(str, [python, script, port, threads, AT_ONCE, TURKLE_TASKS]))
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=log) as server,
    ):
        try:
            yield [turkle_worker(port, session) for session in json.loads(next(server.stdout or iter([b""])))]
        finally:
            server.terminate()


def seconds_an_answer(steps: list[Step]) -> float:
    started = time.perf_counter()

    def work(step: Step) -> int:
        done = 0
        while time.perf_counter() - started < SECONDS:
            step()
            done += 1
        return done

    with ThreadPoolExecutor(len(steps)) as threads:
        done = sum(threads.map(work, steps))
    return (time.perf_counter() - started) / done


def figures(stock: Stock) -> Iterator[Figure]:
    entities, workers = campaign_size(stock.people)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        sites = [
            stack.enter_context(turkle(Path(folder))),
            stack.enter_context(muster(stock, 100, AT_ONCE)),
            stack.enter_context(muster(stock, entities, workers)),
            stack.enter_context(muster(stock, 100, AT_ONCE, api_worker)),
        ]
        rounds = [[seconds_an_answer(steps) for steps in sites] for _ in range(ROUNDS)]
    peer, small, large, api = map(statistics.median, zip(*rounds, strict=True))
    work, size = "Answer and get the next task", f"{entities:,} entities, {workers:,} workers"
    for interface, ours in (("page", small), ("API", api)):
        rates = f"{1 / ours:.0f} a second against {1 / peer:.0f}"
        yield Figure(work, interface, "from 100 entities, 20 workers", ours, "Turkle 3.1", peer, rates)
    yield Figure(work, "page", size, large, "from 100 entities", small, f"{1 / large:.0f} a second")
