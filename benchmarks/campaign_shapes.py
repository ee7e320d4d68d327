"""What more values and more attributes cost: one answer at a time over HTTP, and the requester's changes."""

import re
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from benchmarks import community
from benchmarks.answering import PRINT_WORKER_PATHS, Step, page_worker
from benchmarks.common import Timing
from benchmarks.fixtures import Fixtures, campaign_size, pool_size
from benchmarks.formation import queries
from benchmarks.names import made_up_names
from benchmarks.pages import pool_id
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


def common_words(count: int) -> list[str]:
    """Words of middling frequency in the public posts, to stand for values."""
    texts = (text for author in community.real_authors()[::200] for text in author[:20])
    words = Counter(word for text in texts for word in re.findall(r"\b[a-z]{6,}\b", text))
    return [word for word, _ in words.most_common(3 * count)[-count:]]


def recruit_timings(fixtures: Fixtures) -> Iterator[Timing]:
    people = fixtures.sizes[0]
    with fixtures.copy(fixtures.pool(people)[0]) as site:
        requester = Requester(site)
        site.serve()
        pool, request = pool_id(requester), requester.time_request
        topics = [{"pool_id": pool, "query": query} for query in queries(21)]
        crowd = statistics.median(request("/api/crowds", "POST", json=topic) for topic in topics)
        for count in (10, 100, 500):
            terms = {"noun": "a thing", "attribute": "kind", "size": 5000}
            target = {"target": dict.fromkeys(common_words(count), 1)}
            made = requester.request("/api/campaigns", "POST", json=terms | target).json()
            path = f"/api/campaigns/{made['id']}/enrolments/preview"
            seconds = min(request(path, "POST", json=topic) for topic in topics[:2])
            yield Timing(
                "Propose recruits", "API", f"{count} values, {pool_size(people)}", seconds, "one crowd", crowd
            )
