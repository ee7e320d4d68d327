"""The requester's pages, API routes and admin lists over HTTP, each beside itself at a tenth of the size."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.common import Timing, best_times
from benchmarks.costs import private_megabytes
from benchmarks.fixtures import POOL, TENTH, Fixtures, campaign_size, pool_size
from benchmarks.formation import queries
from benchmarks.requester import Requester
from benchmarks.sites import Site

ROUNDS = 3
PAGE_SIZE = 50
# A page that is slower than this is not asked for again.
SLOW_SECONDS = 2
WORKSPACE = "/w/default"
CAMPAIGN = f"{WORKSPACE}/campaigns/1"

POOL_PAGES = {
    "Pool": "{workspace}/pools/{pool}/",
    "People": "{workspace}/pools/{pool}/people/",
    "Search people": "{workspace}/pools/{pool}/people/?q=person777",
    "The most active person": "{workspace}/pools/people/{person}/",
    "Their matches, before an erasure": "{workspace}/pools/people/{person}/erase/",
    "Imports": "{workspace}/pools/{pool}/imports/",
    "Pool settings": "{workspace}/pools/{pool}/settings/",
    "Crowd": "{workspace}/crowds/{crowd}/",
    "Compare the methods": "{workspace}/crowds/{crowd}/methods/",
    "List people": "/api/pools/{pool}/people",
    "Export a crowd": "/api/crowds/{crowd}/export",
    "Export the most active person": "/api/people/{person}/export",
    "Admin: people": "/admin/recruit/person/",
    "Admin: search people": "/admin/recruit/person/?q=person777",
    "Admin: posts": "/admin/recruit/post/",
}
CAMPAIGN_PAGES = {
    "Overview": f"{WORKSPACE}/",
    "Dashboard": f"{CAMPAIGN}/",
    "Outlook": f"{CAMPAIGN}/outlook/",
    "Review queue": f"{CAMPAIGN}/review/",
    "Entities": f"{CAMPAIGN}/entities/",
    "Search entities": f"{CAMPAIGN}/entities/?q=kan",
    "Workers": f"{CAMPAIGN}/workers/",
    "Payments": f"{CAMPAIGN}/payments/",
    "Progress": "/api/campaigns/1/progress",
    "List entities": "/api/campaigns/1/entities",
    "List workers": "/api/campaigns/1/workers",
    "Export entities as CSV": f"{CAMPAIGN}/export/entities.csv",
    "Export answers as CSV": f"{CAMPAIGN}/export/answers.csv",
    "Admin: entities": "/admin/collection/entity/",
    "Admin: answers": "/admin/collection/answer/",
    "Admin: tasks": "/admin/collection/task/",
    "Admin: ledger": "/admin/collection/ledgerentry/",
}
# Their first visit fills a cache, or loads spaCy.
SLOW_AT_FIRST = {"Outlook", "Crowd"}
PRINT_MOST_ACTIVE_PERSON = """
from recruit.models import Person
from recruit.models.people import LISTED
print(Person.objects.filter(LISTED).latest("post_count").pk)
"""

RequestTimes = Iterator[tuple[str, str, float]]


def time_pages(requester: Requester, pages: dict[str, str]) -> RequestTimes:
    """Yield each page's name, interface and best time, and also the first time of those in SLOW_AT_FIRST."""
    for name, path in pages.items():
        times = [requester.time_request(path)]
        while len(times) < ROUNDS and (times[0] < SLOW_SECONDS or name in SLOW_AT_FIRST):
            times.append(requester.time_request(path))
        interface = "API" if path.startswith("/api") else "page"
        if name in SLOW_AT_FIRST:
            yield f"{name}, first time", interface, times[0]
        yield name, interface, min(times)


def pool_id(requester: Requester) -> int:
    [pool] = [each["id"] for each in requester.request("/api/pools").json()["items"] if each["name"] == POOL]
    return int(pool)


def time_far_pages(site: Site, people: int, size: str) -> Iterator[Timing]:
    """Time the slowest page of each list of people, in any of its orders, beside the list's first page."""
    with site:
        requester = Requester(site)
        site.serve()
        pool, last = pool_id(requester), people // PAGE_SIZE
        orders = [sign + name for name in ("name", "email", "source", "posts") for sign in ("", "-")]
        filters = ["", f"&pool__id__exact={pool}", "&opted_out__exact=0", "&opted_out__exact=1"]
        admin_pages = 1, min(people // 200, 100)  # The admin offers 100 pages of 100.
        lists = {
            "page": (
                f"{WORKSPACE}/pools/{pool}/people/",
                [f"sort={order}&page={page}" for order in orders for page in (1, last // 2, last)],
            ),
            "API": (f"/api/pools/{pool}/people", [f"offset={rows}" for rows in (people // 2, people - 100)]),
            "admin": (
                "/admin/recruit/person/",
                [f"p={page}{each}" for each in filters for page in admin_pages],
            ),
        }
        for interface, (path, far_pages) in lists.items():
            visits = {each: partial(requester.request, f"{path}?{each}") for each in ("", *far_pages)}
            times = best_times(visits)
            slowest = max(far_pages, key=times.__getitem__)
            work = "The slowest page of people"
            yield Timing(work, interface, size, times[slowest], "the first page", times[""], slowest)


def people_timings(fixtures: Fixtures) -> Iterator[Timing]:
    return time_far_pages(fixtures.pool(fixtures.people)[0], fixtures.people, pool_size(fixtures.people))


def time_pool_requests(requester: Requester) -> RequestTimes:
    pool, (first, *topics) = pool_id(requester), queries(21)

    def by_api(query: str) -> float:
        return requester.time_request("/api/crowds", "POST", json={"pool_id": pool, "query": query})

    def by_page(query: str) -> float:
        form = {"pool": pool, "query": query, "size": 10}
        return requester.time_request(f"{WORKSPACE}/crowds/", "POST", data=form)

    yield "First `wise` crowd after a restart", "API", by_api(first)
    yield "`wise` crowd, median", "API", statistics.median(map(by_api, topics))
    yield "`wise` crowd, median", "page", statistics.median(map(by_page, topics))
    crowd = requester.request("/api/crowds").json()["items"][0]["id"]
    person = requester.site.python(PRINT_MOST_ACTIVE_PERSON)
    ids = {"workspace": WORKSPACE, "pool": pool, "crowd": crowd, "person": person}
    yield from time_pages(requester, {name: path.format(**ids) for name, path in POOL_PAGES.items()})


def time_campaign_requests(requester: Requester) -> RequestTimes:
    return time_pages(requester, CAMPAIGN_PAGES)


def compare(
    sites: list[Site], size: str, use: Callable[[Requester], RequestTimes], beside: str = TENTH
) -> Iterator[Timing]:
    """Time the same requests on two sites in turn, and give the second's times beside the first's."""
    with sites[0] as first, sites[1] as second:
        requesters = Requester(first), Requester(second)
        servers = first.serve(), second.serve()
        totals = [0.0, 0.0]
        for (*_, short), (work, interface, long) in zip(*map(use, requesters), strict=True):
            totals = [totals[0] + short, totals[1] + long]
            yield Timing(work, interface, size, long, beside, short)
        low, high = (private_megabytes(server.popen.pid) for server in servers)
        note = f"the server then holds {high:.0f} MB of its own, against {low:.0f}"
        yield Timing("All of these", "", size, totals[1], beside, totals[0], note)


def pool_timings(fixtures: Fixtures) -> Iterator[Timing]:
    sites = [fixtures.pool(people)[0] for people in fixtures.sizes]
    return compare(sites, pool_size(fixtures.people), time_pool_requests)


def campaign_timings(fixtures: Fixtures) -> Iterator[Timing]:
    sites = [fixtures.campaign(*campaign_size(people)) for people in fixtures.sizes]
    size = f"{campaign_size(fixtures.people)[0]:,} entities"
    return compare(sites, size, time_campaign_requests)
