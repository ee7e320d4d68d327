"""Importing, upkeep and pages on a throwaway PostgreSQL, which shares the cores, beside SQLite."""

from collections.abc import Iterator

from benchmarks import commands, costs, pages
from benchmarks.common import Timing
from benchmarks.fixtures import POOL, Fixtures, campaign_size, pool_size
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

    server.vacuum(site.env["DATABASE_URL"])
    yield from pages.time_far_pages(site, people, size)
    yield commands.time_backup(site, site.folder / "backup.zip", [site.home, server.data / "base"], size)
    yield from commands.time_erasure(fixtures, site, people, size)


def page_timings(fixtures: Fixtures) -> Iterator[Timing]:
    entities, workers = campaign_size(fixtures.people)
    for original, size, use in (
        (fixtures.campaign(entities, workers), f"{entities:,} entities", pages.time_campaign_requests),
        (fixtures.pool(fixtures.people)[0], pool_size(fixtures.people), pages.time_pool_requests),
    ):
        with fixtures.moved_to_postgresql(original) as moved:
            yield from pages.compare([original, moved], f"{size} on PostgreSQL", use, beside="SQLite")
