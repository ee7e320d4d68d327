"""Commands from start to exit: start-up alone, then work on the large pool beside a tenth of it."""

import time
from collections.abc import Iterator

from benchmarks import costs
from benchmarks.common import Figure
from benchmarks.costs import Cost
from benchmarks.fixtures import POOL, TENTH, Stock, pool_size
from benchmarks.replays import SIZES, log_path
from benchmarks.sites import Site

COMMANDS = (
    "account",
    "backup",
    "crowd",
    "demo",
    "fetch",
    "graph",
    "ingest",
    "person",
    "replay",
    "restore",
    "serve",
)
BARE_DJANGO = "import django.core.management, django.db.models, django.contrib.admin"
ROUNDS = 2
TYPICAL = """
from recruit.models import Person
print(Person.objects.filter(post_count=3).values_list("author_id", flat=True)[0])
"""


def start_up_figures(stock: Stock) -> Iterator[Figure]:
    with stock.copy(stock.new_site()[0]) as site:
        bare = min(costs.python(site, "-c", BARE_DJANGO) for _ in range(ROUNDS)).seconds
        for name in COMMANDS:
            seconds = min(costs.muster(site, name, "--help") for _ in range(ROUNDS)).seconds
            yield Figure(f"`muster {name} --help`", "command", "", seconds, "importing Django", bare)
        started = time.perf_counter()
        site.serve()
        yield Figure("`muster serve`, until it answers", "command", "", time.perf_counter() - started)


def use(site: Site) -> Iterator[tuple[str, Cost]]:
    crowd = "crowd", "health care", "--pool", POOL
    yield "`wise` crowd", costs.muster(site, *crowd)
    yield "`pinopt` crowd", costs.muster(site, *crowd, "--method", "pinopt")
    yield "Crowd for two values", costs.muster(site, *crowd, "--value", "insurance", "--value", "vaccines")
    person = site.python(TYPICAL), "--pool", POOL
    yield "Export a person", costs.muster(site, "person", "export", *person)
    yield (
        "Erase a person with 3 posts, index files too",
        costs.muster(site, "person", "erase", *person, "--yes"),
    )


def figures(stock: Stock) -> Iterator[Figure]:
    small, large = (stock.pool(people)[0] for people in stock.sizes)
    for (_, short), (work, long) in zip(use(small), use(large), strict=True):
        yield Figure(work, "command", pool_size(stock.people), long.seconds, TENTH, short.seconds, str(long))


def replay_figures(stock: Stock) -> Iterator[Figure]:
    with stock.copy(stock.new_site()[0]) as site:
        for log in ("companies", "movie_tweets"):
            cost = costs.muster(site, "replay", log_path(log), "-k", SIZES[log])
            yield Figure(f"Replay {log}", "command", f"{SIZES[log]} entities", cost.seconds, note=str(cost))


def back_up_and_restore(stock: Stock, people: int) -> Iterator[tuple[str, Cost]]:
    with stock.copy(stock.new_site()[0]) as new:
        file = new.folder / "backup.zip"
        yield "Back up", costs.muster(stock.pool(people)[0], "backup", file)
        yield "Restore", costs.muster(new, "restore", file, "--overwrite")


def backup_figures(stock: Stock) -> Iterator[Figure]:
    small, large = (back_up_and_restore(stock, people) for people in stock.sizes)
    for (_, short), (work, long) in zip(small, large, strict=True):
        yield Figure(work, "command", pool_size(stock.people), long.seconds, TENTH, short.seconds, str(long))
