"""A pool on a throwaway PostgreSQL, which shares the cores: importing beside SQLite, and then its upkeep."""

from collections.abc import Iterator

from benchmarks import commands, costs, pages
from benchmarks.common import Timing
from benchmarks.fixtures import POOL, Fixtures, pool_size
from benchmarks.processes import PostgresServer
from benchmarks.sites import Site


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    for people in fixtures.sizes:
        with fixtures.on_postgresql() as (site, server):
            yield from time_pool(fixtures, server, site, people)


def time_pool(fixtures: Fixtures, server: PostgresServer, site: Site, people: int) -> Iterator[Timing]:
    size, on_sqlite = f"{pool_size(people)} on PostgreSQL", fixtures.pool(people)[1]
    before = costs.cpu_seconds(server.popen.pid)
    cost = costs.muster(site, "ingest", fixtures.posts(people), "--pool", POOL)
    in_server = costs.cpu_seconds(server.popen.pid) - before
    note = f"{cost} and {in_server:.3g} s in the server, against {on_sqlite}"
    yield Timing("Import", "command", size, cost.seconds, "SQLite", on_sqlite.seconds, note)

    # Autovacuum does this within minutes of an import, and would otherwise do it during a timing.
    assert server.succeeds("vacuumdb", "--analyze", site.env["DATABASE_URL"])
    yield from pages.time_far_pages(site, people, size)
    yield commands.time_backup(site, site.folder / "backup.zip", [site.home, server.data / "base"], size)
    yield from commands.time_erasure(fixtures, site, people, size)
