"""What a large reference list costs: loading it, and an answer beside one in a campaign without a list."""

import csv
import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

from benchmarks.answering import PRINT_WORKER_PATHS, Browser, Step
from benchmarks.campaign_shapes import ANSWERS_A_ROUND, ENTITIES, ROUNDS, WORKERS, answer_times, serve
from benchmarks.common import Timing
from benchmarks.fixtures import Fixtures
from benchmarks.names import made_up_names


def write_table(path: Path, names: list[str]) -> None:
    """Each row has an id, a name, an alias and a value of the campaign's attribute."""
    with path.open("w", newline="") as file:
        rows = ([f"id{n}", name, f"{name} {n}", f"a{n % 8}"] for n, name in enumerate(names))
        csv.writer(file).writerows([["id", "name", "alias", "a"], *rows])


def name_only_worker(port: int, paths: list[str], names: Iterator[str]) -> Step:
    """Return a step that sends a name, and replies to any question about it, for each worker in turn."""
    browser, turns = Browser(port), cycle(paths)
    pages = {path: browser.open(path, {"action": "next"})[1] for path in paths}

    def step() -> None:
        path = next(turns)
        [task] = re.findall(r'name="task" value="(\d+)', pages[path])
        form = {"action": "right", "task": task}
        if 'name="name"' in pages[path]:
            form |= {"action": "answer", "name": next(names)}
        page = browser.open(path, form)[1]
        if namesake := re.search(r'name="namesake" value="(\d+)', page):
            page = browser.open(path, form | {"namesake": namesake[1]})[1]
        if entity := re.search(r'name="entity" value="(\d+)', page):
            page = browser.open(path, {"action": "compare", "entity": entity[1], "same_as": ""})[1]
        if "can take" in page:
            raise RuntimeError("A name from the list was refused.")
        pages[path] = page

    return step


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    names, size = made_up_names(fixtures.people, seed=1), f"{fixtures.people:,} rows"
    write_table(table := fixtures.folder / "reference.csv", names)
    with ExitStack() as stack:
        requester, _ = serve(stack, fixtures, fixtures.campaign(ENTITIES, WORKERS))
        with table.open("rb") as file:
            sent = {"files": {"file": file}, "data": {"other_names": "refuse"}}
            job = requester.request("/api/campaigns/1/reference-list/table", "POST", **sent).json()
        yield Timing("Load a reference list", "API", size, requester.wait_for_job(job["id"]))

        # This one starts only now, since its connection would time out while the list was loading.
        _, plain = serve(stack, fixtures, fixtures.campaign(ENTITIES, WORKERS))
        site = requester.site
        spread = iter(names[:: max(len(names) // (ROUNDS * ANSWERS_A_ROUND), 1)])
        listed = name_only_worker(site.port, site.python(PRINT_WORKER_PATHS).split(), spread)
        without, with_list = answer_times([plain, listed])
        yield Timing("An answer with a reference list", "page", size, with_list, "no list", without)
