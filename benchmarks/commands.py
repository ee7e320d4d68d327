"""Commands from start to exit: start-up alone, then work on the large pool beside a tenth of it."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import costs
from benchmarks.common import Timing, best_time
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


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    small, large = (fixtures.pool(people)[0] for people in fixtures.sizes)
    return compare_sizes(fixtures, run_pool_commands(small), run_pool_commands(large))


def replay_timings(fixtures: Fixtures) -> Iterator[Timing]:
    with fixtures.copy(fixtures.new_site()[0]) as site:
        for log in ("companies", "movie_tweets"):
            cost = costs.muster(site, "replay", log_path(log), "-k", SIZES[log])
            yield Timing(f"Replay {log}", "command", f"{SIZES[log]} entities", cost.seconds, note=str(cost))


def time_erasure(fixtures: Fixtures, site: Site, people: int, size: str) -> Iterator[Timing]:
    """Add 1% more posts, and then erase somebody. The command returns once no index file holds them."""
    more = costs.muster(site, "ingest", fixtures.more_posts(people), "--pool", POOL)
    author = site.python(PRINT_TYPICAL_AUTHOR)
    erasure = costs.muster(site, "person", "erase", author, "--pool", POOL, "--yes")
    work, note = "Erase a person with 3 posts", f"{erasure} against {more}"
    yield Timing(work, "command", size, erasure.seconds, "adding 1% more posts", more.seconds, note)


def erasure_timings(fixtures: Fixtures) -> Iterator[Timing]:
    for people in fixtures.sizes:
        with fixtures.copy(fixtures.pool(people)[0]) as site:
            yield from time_erasure(fixtures, site, people, pool_size(people))


def time_backup(site: Site, file: Path, folders: list[Path], size: str) -> Timing:
    """Time a backup beside copying these folders. Both wait until the disk has what they wrote."""

    def copy() -> None:
        subprocess.run(["cp", "--recursive", "--reflink=never", *folders, copies], check=True)
        subprocess.run(["sync", "--file-system", copies], check=True)

    os.sync()
    with tempfile.TemporaryDirectory(dir=file.parent) as copies:
        copying = best_time(copy, rounds=1)
    cost = costs.muster(site, "backup", file)
    note = f"{cost}; the file has {file.stat().st_size / 2**20:,.0f} MB"
    return Timing("Back up", "command", size, cost.seconds, "copying its files", copying, note)


def backup_timings(fixtures: Fixtures) -> Iterator[Timing]:
    for people in fixtures.sizes:
        (site, importing), size = fixtures.pool(people), pool_size(people)
        with fixtures.copy(fixtures.new_site()[0]) as new:
            yield time_backup(site, new.folder / "backup.zip", [site.home], size)
            cost = costs.muster(new, "restore", new.folder / "backup.zip", "--overwrite")
        yield Timing("Restore", "command", size, cost.seconds, "importing", importing.seconds, str(cost))
