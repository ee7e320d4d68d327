"""Commands from start to exit: start-up alone, then work on the large pool beside a tenth of it."""

import time
from collections.abc import Iterator

from benchmarks import costs
from benchmarks.common import Timing
from benchmarks.costs import Cost
from benchmarks.fixtures import POOL, TENTH, Fixtures, pool_size
from benchmarks.replays import SIZES, log_path
from benchmarks.sites import Site

BARE_DJANGO = "import django.core.management, django.db.models, django.contrib.admin"
ROUNDS = 2
PRINT_TYPICAL_AUTHOR = """
from recruit.models import Person
print(Person.objects.filter(post_count=3).values_list("author_id", flat=True)[0])
"""

NamedCosts = Iterator[tuple[str, Cost]]


def start_up_timings(fixtures: Fixtures) -> Iterator[Timing]:
    with fixtures.copy(fixtures.new_site()[0]) as site:
        bare = min(costs.python(site, "-c", BARE_DJANGO) for _ in range(ROUNDS)).seconds
        seconds = min(costs.muster(site, "crowd", "--help") for _ in range(ROUNDS)).seconds
        yield Timing("`muster crowd --help`", "command", "", seconds, "importing Django", bare)
        started = time.perf_counter()
        site.serve()
        yield Timing("`muster serve`, until it answers", "command", "", time.perf_counter() - started)


def compare_sizes(fixtures: Fixtures, small: NamedCosts, large: NamedCosts) -> Iterator[Timing]:
    size = pool_size(fixtures.people)
    for (_, short), (work, long) in zip(small, large, strict=True):
        yield Timing(work, "command", size, long.seconds, TENTH, short.seconds, str(long))


def run_pool_commands(site: Site) -> NamedCosts:
    crowd = "crowd", "health care", "--pool", POOL
    yield "`wise` crowd", costs.muster(site, *crowd)
    yield "`pinopt` crowd", costs.muster(site, *crowd, "--method", "pinopt")
    yield "Crowd for two values", costs.muster(site, *crowd, "--value", "insurance", "--value", "vaccines")
    person = site.python(PRINT_TYPICAL_AUTHOR), "--pool", POOL
    yield "Export a person", costs.muster(site, "person", "export", *person)
    erasure = costs.muster(site, "person", "erase", *person, "--yes")
    yield "Erase a person with 3 posts, index files too", erasure


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    small, large = (fixtures.pool(people)[0] for people in fixtures.sizes)
    return compare_sizes(fixtures, run_pool_commands(small), run_pool_commands(large))


def replay_timings(fixtures: Fixtures) -> Iterator[Timing]:
    with fixtures.copy(fixtures.new_site()[0]) as site:
        for log in ("companies", "movie_tweets"):
            cost = costs.muster(site, "replay", log_path(log), "-k", SIZES[log])
            yield Timing(f"Replay {log}", "command", f"{SIZES[log]} entities", cost.seconds, note=str(cost))


def back_up_and_restore(fixtures: Fixtures, people: int) -> NamedCosts:
    with fixtures.copy(fixtures.new_site()[0]) as new:
        file = new.folder / "backup.zip"
        yield "Back up", costs.muster(fixtures.pool(people)[0], "backup", file)
        yield "Restore", costs.muster(new, "restore", file, "--overwrite")


def backup_timings(fixtures: Fixtures) -> Iterator[Timing]:
    return compare_sizes(fixtures, *(back_up_and_restore(fixtures, people) for people in fixtures.sizes))
