"""What more values and more attributes cost: one answer at a time over HTTP, and the requester's changes."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from benchmarks.answering import PRINT_WORKER_PATHS, Step, page_worker
from benchmarks.common import Timing
from benchmarks.fixtures import Fixtures, campaign_size
from benchmarks.names import made_up_names
from benchmarks.requester import Requester
from benchmarks.sites import Site

ENTITIES, WORKERS = 2000, 20
ROUNDS, ANSWERS_A_ROUND = 7, 40


def serve(stack: ExitStack, fixtures: Fixtures, original: Site) -> tuple[Requester, Step]:
    site = stack.enter_context(fixtures.copy(original))
    requester, paths = Requester(site), site.python(PRINT_WORKER_PATHS).split()[:WORKERS]
    site.serve()
    return requester, page_worker(site.port, paths, iter(made_up_names(3000, seed=1)))


def mean_seconds(step: Callable[[], object], times: int) -> float:
    started = time.perf_counter()
    for _ in range(times):
        step()
    return (time.perf_counter() - started) / times


def answer_times(steps: list[Step]) -> list[float]:
    rounds = [[mean_seconds(step, ANSWERS_A_ROUND) for step in steps] for _ in range(ROUNDS)]
    return list(map(statistics.median, zip(*rounds, strict=True)))


def value_timings(fixtures: Fixtures) -> Iterator[Timing]:
    with ExitStack() as stack:
        sites = [
            serve(stack, fixtures, fixtures.campaign(ENTITIES, WORKERS, (count,))) for count in (50, 500)
        ]
        few, many = answer_times([step for _, step in sites])
        yield Timing("An answer", "page", "500 values", many, "50 values", few)
        request = sites[1][0].time_request
        changes: dict[str, Callable[[int], float]] = {
            "Reject an entity": lambda n: request(f"/api/entities/{n + 1}/reject", "POST"),
            "Correct an entity": lambda n: request(
                f"/api/entities/{n + 50}/value", "PUT", json={"value": "a7"}
            ),
            "Edit the size": lambda n: request(
                "/api/campaigns/1", "PATCH", json={"size": 190_000 + 1000 * n}
            ),
        }
        for work, change in changes.items():
            yield Timing(
                work, "API", "500 values", statistics.median(map(change, range(ROUNDS))), "an answer", many
            )


def attribute_timings(fixtures: Fixtures) -> Iterator[Timing]:
    for entities, workers in [(ENTITIES, WORKERS), campaign_size(fixtures.people)]:
        shapes = [(8,), (8, 8), *([(50, 50), (8, 8, 4, 3)] if entities == ENTITIES else [])]
        with ExitStack() as stack:
            start = partial(serve, stack, fixtures)
            one, *several = answer_times(
                [start(fixtures.campaign(entities, workers, each))[1] for each in shapes]
            )
        for shape, seconds in zip(shapes[1:], several, strict=True):
            size = f"{' by '.join(map(str, shape))} values, {entities:,} entities"
            yield Timing("An answer", "page", size, seconds, "one attribute of 8", one)
