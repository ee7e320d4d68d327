"""What is done to a pool after its first import, at two sizes and on both databases, and adding graphs."""

import csv
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import orjson

from benchmarks import costs
from benchmarks.commands import PRINT_TYPICAL_AUTHOR
from benchmarks.common import DATA, Timing
from benchmarks.fixtures import POOL, TENTH, Fixtures, pool_size
from benchmarks.formation import queries
from benchmarks.pages import RequestTimes, pool_id
from benchmarks.requester import Requester
from benchmarks.sites import Site

GRAPHS = ["wikidata-fb15k.jsonl.gz", "skos/yso-archaeology.ttl"]
TABLE_GRAPH_CONCEPTS = 100_000
FILTERS = {"only": {"team": ["Team 2"]}, "without": {"team": ["Team 3"]}, "at_most": {"team": 1}}


def write_tables(posts: Path, folder: Path) -> tuple[Path, Path]:
    """Write the posts as a table with a name and a team for each author, and a table of their addresses."""
    table, addresses, authors = folder / "posts.csv", folder / "addresses.csv", set()
    with posts.open("rb") as lines, table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["author_id", "id", "text", "date", "author_name", "team"])
        for post in map(orjson.loads, lines):
            authors.add(author := post["author"])
            writer.writerow([*post.values(), f"{author[::-1]} Lee", f"Team {author[-1]}"])
    addresses.write_text("author,email\n" + "".join(f"{each},{each}@example.org\n" for each in authors))
    return table, addresses


def time_commands(site: Site, posts: Path, table: Path) -> RequestTimes:
    pool = "--pool", POOL
    commands: dict[str, tuple[object, ...]] = {
        "Preview a table": ("ingest", table, *pool, "--preview"),
        "Import the same file again": ("ingest", posts, *pool),
        "Import a table with names and an attribute": ("ingest", table, "--pool", "named", "--keep", "team"),
        "Relink without a graph": ("graph", "use", "--none", *pool),
        "Opt a person out": ("person", "opt-out", site.python(PRINT_TYPICAL_AUTHOR), *pool, "--yes"),
        "Import after an opt-out": ("ingest", posts, "--pool", "later"),
    }
    for work, arguments in commands.items():
        yield work, "command", costs.muster(site, *arguments).seconds


def time_requests(site: Site, addresses: Path) -> RequestTimes:
    requester = Requester(site)
    site.serve()
    pool = f"/api/pools/{pool_id(requester)}"
    files = {"file": (addresses.name, addresses.read_bytes())}
    yield "Load everybody's address", "API", requester.time_request(f"{pool}/addresses", "POST", files=files)
    latest = max(each["id"] for each in requester.request("/api/imports").json()["items"])
    undo_job = requester.request(f"/api/imports/{latest}/undo", "POST").json()["id"]
    yield "Undo a whole import", "job", requester.wait_for_job(undo_job)
    yield "Delete the pool", "API", requester.time_request(pool, "DELETE")


def time_changes(site: Site, posts: Path) -> RequestTimes:
    table, addresses = write_tables(posts, site.folder)
    yield from time_commands(site, posts, table)
    yield from time_requests(site, addresses)


def time_on_sqlite(fixtures: Fixtures, people: int) -> RequestTimes:
    with fixtures.copy(fixtures.pool(people)[0]) as site:
        yield from time_changes(site, fixtures.posts(people))


def time_on_postgresql(fixtures: Fixtures, people: int) -> RequestTimes:
    with fixtures.on_postgresql() as (site, _):
        site.muster("ingest", fixtures.posts(people), "--pool", POOL)
        yield from time_changes(site, fixtures.posts(people))


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    """Use the small pool and a tenth of it, since most of these take as long as an import."""
    people = fixtures.sizes[0]
    tenth, whole = (list(time_on_sqlite(fixtures, size)) for size in (people // 10, people))
    for (*_, short), (work, interface, long) in zip(tenth, whole, strict=True):
        yield Timing(work, interface, pool_size(people), long, TENTH, short)
    size, on_postgresql = f"{pool_size(people)} on PostgreSQL", time_on_postgresql(fixtures, people)
    for (*_, on_sqlite), (work, interface, seconds) in zip(whole, on_postgresql, strict=True):
        yield Timing(work, interface, size, seconds, "SQLite", on_sqlite)


def filter_timings(fixtures: Fixtures) -> Iterator[Timing]:
    """Import the large pool from a table with names and an attribute, and form crowds under filters."""
    size, (topic, *others) = pool_size(fixtures.people), queries(4)
    with fixtures.copy(fixtures.new_site()[0]) as site:
        table, _ = write_tables(fixtures.posts(fixtures.people), site.folder)
        cost = costs.muster(site, "ingest", table, "--pool", POOL, "--keep", "team")
        yield Timing(
            "Import a table with names and an attribute", "command", size, cost.seconds, note=str(cost)
        )
        requester = Requester(site)
        site.serve()
        pool = pool_id(requester)

        def time_crowd(query: str, **choices: object) -> float:
            return requester.time_request(
                "/api/crowds", "POST", json={"pool_id": pool, "query": query, **choices}
            )

        time_crowd(topic)  # It opens the index.
        plain = median(map(time_crowd, others))
        first = time_crowd(topic, only={"team": ["Team 1"]})
        yield Timing("The first crowd with a filter", "API", size, first, "no filter", plain)
        for name, choice in FILTERS.items():
            seconds = median(time_crowd(query, **{name: choice}) for query in others)
            yield Timing(f"A crowd with `{name}`", "API", size, seconds, "no filter", plain)


def graph_timings(fixtures: Fixtures) -> Iterator[Timing]:
    with fixtures.copy(fixtures.new_site()[0]) as site:
        for name in GRAPHS:
            cost = costs.muster(site, "graph", "add", DATA / "graphs" / name)
            yield Timing(f"Add the graph {name}", "command", "", cost.seconds, note=str(cost))
        seconds = []
        for count in (TABLE_GRAPH_CONCEPTS // 10, TABLE_GRAPH_CONCEPTS):
            table = site.folder / f"concepts-{count}.csv"
            table.write_text("name,type\n" + "".join(f"thing{n} part,kind{n % 500}\n" for n in range(count)))
            seconds.append(costs.muster(site, "graph", "add", table).seconds)
        size = f"{TABLE_GRAPH_CONCEPTS:,} concepts"
        yield Timing("Add a graph from a table", "command", size, seconds[1], TENTH, seconds[0])
