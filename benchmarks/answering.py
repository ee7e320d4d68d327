"""Answering and getting the next task over HTTP, 20 simulated workers at once.

Muster at two sizes, beside Turkle 3.1 on the same database and server settings.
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

from benchmarks.common import Timing
from benchmarks.fixtures import Fixtures, campaign_size
from benchmarks.names import made_up_names
from benchmarks.processes import free_port, is_listening, postgres_server, wait_for
from benchmarks.sites import Site

CONNECTIONS = 20
SECONDS = 3
ROUNDS = 5
TURKLE_TASKS = 1500
FORM = "application/x-www-form-urlencoded"
PRINT_WORKER_PATHS = "from collection.models import Worker; print(*(w.path for w in Worker.objects.all()))"

# A step sends one answer and gets the next task.
Step = Callable[[], None]
MakeWorker = Callable[[int, list[str], Iterator[str]], Step]


class Browser:
    def __init__(self, port: int, cookie: str = "", content_type: str = FORM) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.headers = {"Content-Type": content_type, "Cookie": cookie}

    def open(self, path: str, form: dict[str, str] | None = None) -> tuple[str, str]:
        return self.send(path, urlencode(form) if form else None)

    def send(self, path: str, body: str | None) -> tuple[str, str]:
        """GET the path, or POST the body to it. Return the path and text of the page after any redirects."""
        self.connection.request("GET" if body is None else "POST", path, body, self.headers)
        response = self.connection.getresponse()
        text = response.read().decode()
        if response.status == 302:
            return self.open(response.headers["Location"])
        if response.status != 200:
            raise RuntimeError(f"A request failed with {response.status}.")
        return path, text


def page_worker(port: int, paths: list[str], names: Iterator[str]) -> Step:
    """Return a step that answers through the pages, on one connection, for each worker in turn."""
    browser, turns = Browser(port), cycle(paths)
    pages = {path: browser.open(path, {"action": "next"})[1] for path in paths}

    def step() -> None:
        path = next(turns)
        if entity := re.search(r'name="entity" value="(\d+)', pages[path]):
            pages[path] = browser.open(path, {"action": "compare", "entity": entity[1], "same_as": ""})[1]
        [task] = re.findall(r'name="task" value="(\d+)', pages[path])
        form = {"action": "right", "task": task}
        if values := first_choices(pages[path]):
            form |= {"action": "answer", "name": next(names), **values}
        pages[path] = browser.open(path, form)[1]

    return step


def first_choices(page: str) -> dict[str, str]:
    """The first value that the page offers for each attribute, whether as radio buttons or in a list."""
    offered = re.findall(
        r'name="(values?[.\w]*)"(?: required>\s*<option value="">[^<]*</option>\s*<option)? value="(\w+)',
        page,
    )
    return dict(reversed(offered))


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
def muster_workers(
    fixtures: Fixtures, entities: int, workers: int, make_worker: MakeWorker = page_worker
) -> Iterator[list[Step]]:
    with fixtures.copy(fixtures.campaign(entities, workers)) as site:
        yield serve_workers(site, make_worker)


def serve_workers(site: Site, make_worker: MakeWorker = page_worker, *, gunicorn: bool = False) -> list[Step]:
    paths = site.python(PRINT_WORKER_PATHS).split()
    if gunicorn:
        site.gunicorn("--preload", "--keep-alive", 300)  # Connections are idle during the peer's turn.
    else:
        site.serve()
    names = iter(made_up_names(30_000, seed=1))
    return [make_worker(site.port, paths[first::CONNECTIONS], names) for first in range(CONNECTIONS)]


@contextmanager
def turkle_workers(folder: Path, database_url: str = "") -> Iterator[list[Step]]:
    python = Path(sys.prefix, "turkle", "bin", "python")
    if not python.with_name("gunicorn").exists():
        venv.create(python.parents[1], with_pip=True)
        packages = "turkle==3.1.0", "waitress", "gunicorn", "psycopg[binary]", "django-environ"
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    threads = Site(folder).python("from muster.serving.server import THREADS; print(THREADS)")
    port, script = free_port(), Path(__file__).with_name("peers") / "turkle_site.py"
    command = list(map(str, [python, script, port, threads, CONNECTIONS, TURKLE_TASKS, database_url]))
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=log) as server,
    ):
        try:
            sessions = json.loads(next(server.stdout or iter([b""])))
            wait_for(lambda: is_listening(port))
            yield [turkle_worker(port, session) for session in sessions]
        finally:
            server.terminate()


def seconds_per_answer(steps: list[Step]) -> float:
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


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    entities, workers = campaign_size(fixtures.people)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        sites = [
            stack.enter_context(turkle_workers(Path(folder))),
            stack.enter_context(muster_workers(fixtures, 100, CONNECTIONS)),
            stack.enter_context(muster_workers(fixtures, entities, workers)),
            stack.enter_context(muster_workers(fixtures, 100, CONNECTIONS, api_worker)),
        ]
        rounds = [[seconds_per_answer(steps) for steps in sites] for _ in range(ROUNDS)]
    peer, small, large, api = map(statistics.median, zip(*rounds, strict=True))
    work, size = "Answer and get the next task", f"{entities:,} entities, {workers:,} workers"
    for interface, ours in (("page", small), ("API", api)):
        rates = f"{1 / ours:.0f} a second against {1 / peer:.0f}"
        yield Timing(work, interface, "from 100 entities, 20 workers", ours, "Turkle 3.1", peer, rates)
    yield Timing(work, "page", size, large, "from 100 entities", small, f"{1 / large:.0f} a second")


def postgresql_timings(fixtures: Fixtures) -> Iterator[Timing]:
    """Both sites run on gunicorn, with two processes of four threads."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        server = stack.enter_context(postgres_server())
        site = stack.enter_context(Site(Path(folder, "muster"), server.url()))
        site.python(f"from benchmarks.campaigns import fill; fill(100, {CONNECTIONS})")
        sites = [
            stack.enter_context(turkle_workers(Path(folder), server.url())),
            serve_workers(site, gunicorn=True),
        ]
        rounds = [[seconds_per_answer(steps) for steps in sites] for _ in range(ROUNDS)]
    peer, ours = map(statistics.median, zip(*rounds, strict=True))
    rates = f"{1 / ours:.0f} a second against {1 / peer:.0f}"
    yield Timing(
        "Answer on PostgreSQL and gunicorn",
        "page",
        "from 100 entities, 20 workers",
        ours,
        "Turkle 3.1",
        peer,
        rates,
    )
