import logging
import traceback

import pytest

from muster.errors import MusterError
from muster.network import outbound
from recruit.graph.providers import combine
from recruit.graph.providers.google import Google
from recruit.graph.providers.wikidata_live import Wikidata
from tests.recruit.graph_providers.helpers import hit, item, outline, wikidata

KEY = "made-up-key-123"
ITEMS = [
    item(1, "Kubernetes", aliases=["k8s"], types=[2, 404], language="mul"),
    item(2, "software", types=[3]),
    item(3, "Kubernetes Podcast"),
    item(4, "K8s", types=[4167410]),
    item(5, "Mercury", gloss="a planet"),
    item(6, "mercury", gloss="a metal"),
]


@pytest.fixture
def waits():
    return []


@pytest.fixture
def http():
    with outbound.session("ops@example.org", allow_private=True, retries=1) as session:
        yield session


@pytest.fixture
def wiki(service, http, waits):
    service.respond = wikidata(ITEMS)
    return Wikidata(http, waits.append)


@pytest.fixture
def google(service, http, waits):
    return Google(http, waits.append, KEY)


def test_wikidata_gives_whole_names_with_their_types(wiki, service, waits):
    found = wiki.look_up(["kubernetes", "k8s", "kuber"], "en")
    expected = {"Kubernetes": ({"k8s"}, {"software"}), "software": (set(), set())}
    assert (outline(found["kubernetes"]), outline(found["k8s"]), found["kuber"]) == (expected, expected, [])
    assert waits == [Wikidata.interval] * 5
    assert all(request.query["maxlag"] == ["5"] for request in service.requests)
    assert service.requests[0].headers["User-Agent"] == "Muster (ops@example.org)"


def test_senses_are_as_likely_as_the_search_ranks_them(wiki):
    senses = wiki.look_up(["mercury"], "en")["mercury"]
    assert [(each.gloss, *each.aliases.values()) for each in senses] == [("a planet", 0.8), ("a metal", 0.2)]


def test_ids_are_fetched_in_batches_of_fifty_and_types_only_once(wiki, service):
    service.respond = wikidata([item(0, "thing"), *(item(n, f"n{n}x", types=[0]) for n in range(1, 62))])
    found = wiki.look_up([f"n{n}x" for n in range(1, 61)], "en") | wiki.look_up(["n61x"], "en")
    assert all(outline(concepts)[phrase][1] == {"thing"} for phrase, concepts in found.items())
    sizes = [len(each.query["ids"][0].split("|")) for each in service.requests if "ids" in each.query]
    assert sorted(sizes) == [1, 1, 10, 50]


def test_an_id_that_fails_the_call_costs_no_other(wiki, service):
    sound, refusal = service.respond, (200, {"error": {"code": "no-such-entity"}}, {})
    service.respond = lambda request: (
        refusal if "Q404" in request.query.get("ids", [""])[0] else sound(request)
    )
    assert outline(wiki.look_up(["k8s"], "en")["k8s"])["Kubernetes"][1] == {"software"}


def test_lag_and_rate_limits_are_waited_out(wiki, service, waits):
    sound = service.respond
    replies = [
        (200, {"error": {"code": "maxlag"}}, {"Retry-After": "7"}),
        (429, b"slow down", {"Retry-After": "40"}),
        (429, b"", {}),
    ]
    service.respond = lambda request: replies.pop(0) if replies else sound(request)
    assert wiki.look_up(["mercury"], "en")["mercury"]
    assert waits[1:4] == [7, 40, 20]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((429, {}, {}), "rate limit did not lift"),
        ((200, {"error": {"code": "badvalue"}}, {}), r"refused the look-up \(badvalue\)"),
        ((403, b"no", {}), "HTTP 403"),
        ((200, b"<html>", {}), "does not understand"),
        ((200, {"search": [{}]}, {}), "does not understand"),
        (None, "did not answer"),
    ],
)
def test_a_failed_look_up_raises_instead_of_finding_nothing(wiki, service, reply, message):
    service.respond = lambda request: reply
    with pytest.raises(MusterError, match=message):
        wiki.look_up(["mercury"], "en")


def test_google_gives_scored_senses_with_their_types(google, service):
    hits = [hit("Swift", 60, "ComputerLanguage"), hit("Taylor Swift", 30, "Person"), hit("Swallow", 10)]
    service.respond = lambda request: (200, {"itemListElement": [*hits, {"result": {"@id": "kg:/g/1"}}]}, {})
    concepts = google.look_up(["swift"], "de")["swift"]
    assert [each.aliases for each in concepts[:2]] == [{"Swift": 0.6}, {"swift": 0.15}]
    assert {name: types for name, (_, types) in outline(concepts).items() if types} == {
        "Swift": {"computer language"},
        "Taylor Swift": {"person"},
    }
    assert service.requests[0].query == {"query": ["swift"], "languages": ["de"], "limit": ["5"]}
    assert service.requests[0].headers["X-Goog-Api-Key"] == KEY


def test_google_may_find_nothing(google):
    assert google.look_up(["swift"], "en") == {"swift": []}


@pytest.mark.parametrize(
    "reply", [(400, {"error": {"message": f"{KEY} is wrong"}}, {}), (302, b"", {"Location": "/away"}), None]
)
def test_the_key_is_in_no_message_or_log_and_follows_no_redirect(google, service, caplog, reply):
    caplog.set_level(logging.DEBUG)
    service.respond = lambda request: reply
    with pytest.raises(MusterError) as raised:
        google.look_up(["swift"], "en")
    assert "swift" in caplog.text
    assert KEY not in caplog.text + "".join(traceback.format_exception(raised.value))
    assert {request.path for request in service.requests} == {"/Google"}


def test_a_bare_type_does_not_replace_the_full_concept(wiki):
    found = wiki.look_up(["software", "k8s"], "en")
    assert outline(combine([*found["software"], *found["k8s"]]))["software"][1] == {"Kubernetes Podcast"}
