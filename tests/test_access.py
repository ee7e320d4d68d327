"""Every route, as everybody. tests/api/rules.py says who should get through."""

from dataclasses import replace
from datetime import timedelta
from itertools import chain

import pytest
from django.db.models import Model
from django.utils import timezone

from muster.api.models import ApiKey
from tests.api.routes import Caller, Route, discover, facts_of, filled
from tests.api.rules import (
    ANYONE,
    API,
    AUDITED,
    EDITOR,
    NOTHING,
    OPERATOR,
    PAGES,
    SESSION,
    VIEWER,
    WORKER,
    rule_for,
)
from tests.api.world import METRICS_TOKEN, build, sealed_site

pytestmark = pytest.mark.django_db

ROUTES = discover()
PRIVATE = "zanzibar"  # It is in all the text of our workspace.
SIGN_IN_PAGES = ("/sign-in/?next=", "/admin/login/?next=")


@pytest.fixture(scope="module")
def worlds(django_db_setup, django_db_blocker):
    with sealed_site(django_db_blocker):
        ours = build("ours", lambda kind: f"{PRIVATE} {kind}")
        theirs = build("theirs", lambda kind: f"another {kind}")
        # A key's last use is noted once a minute, which must not count as a change to the data.
        ApiKey.objects.update(used_at=timezone.now() + timedelta(days=1))
        yield ours, theirs


@pytest.fixture(scope="module")
def callers(worlds):
    ours, theirs = worlds
    return {
        "stranger": Caller(),
        "worker": Caller(key=ours.worker.token),
        "monitor": Caller(key=METRICS_TOKEN),
        "outsider": Caller(theirs.users["owner"], theirs.keys["owner"]),
        **{role: Caller(user, ours.keys[role]) for role, user in ours.users.items()},
    }


@pytest.fixture(scope="module")
def links(worlds):
    """What would let a viewer answer, or opt a worker out."""
    campaign = worlds[0].campaign
    return {
        campaign.open_token,
        campaign.public_token,
        *chain(*campaign.workers.values_list("token", "stop_token")),
    }


def links_in(reply, links):
    return {link for link in links if link in reply.text}


def is_refused(reply):
    place = reply.response.get("Location", "")
    if reply.response.wsgi_request.path == "/admin/logout/":
        return place == "/admin/" or reply.status == 405
    return reply.status in (401, 403, 404, 405) or place.startswith(SIGN_IN_PAGES)


def rows_named_by(rule, world):
    facts = []
    filled([rule.arguments, rule.data], facts.append)
    return {fact for fact in facts if isinstance(facts_of(world)(fact), Model)}


def who_tries(route, rule):
    """Everybody, except an operator whom the rule admits, who has a test of their own."""
    everybody = ANYONE | rule.who
    if route.name.startswith("admin:") and route.name not in ("admin:index", "admin:login"):
        # The console's routes share one guard, which everybody tries at its front page.
        everybody = {"operator", "owner", "stranger"}
    return sorted(everybody - (rule.who & OPERATOR))


def assert_got_through(reply, rule, attempt):
    assert reply.status < 400, (attempt, reply.text)
    assert not is_refused(reply), attempt
    assert reply.written if rule.writes is None else reply.written <= rule.writes, attempt


def test_every_route_works_for_the_operator_or_its_own_user(worlds, callers):
    """This makes every route's queries once, so it is the part that CI runs on each kind of database."""
    for route in ROUTES:
        rule = rule_for(route)
        for who in rule.who & OPERATOR or rule.who:
            assert_got_through(callers[who].follow(route, rule, facts_of(worlds[0])), rule, str(route))


@pytest.mark.one_database
@pytest.mark.parametrize("route", ROUTES, ids=str)
def test_only_those_whom_its_rule_names_get_through(route, worlds, callers, links):
    (ours, theirs), rule = worlds, rule_for(route)
    assert route.method != "GET" or rule.writes in (NOTHING, AUDITED, SESSION), "A GET changes no data."
    rows = rows_named_by(rule, ours)
    for who in who_tries(route, rule):
        asked = rule
        if rule.who == WORKER and who != "worker":
            # Being a member does not stand in for the token.
            asked = replace(rule, arguments=rule.arguments | {"token": ours.keys.get(who, "made-up")})
        reply = callers[who].follow(route, asked, facts_of(ours))
        assert who in EDITOR | WORKER or not links_in(reply, links), who
        if who in rule.who:
            assert_got_through(reply, rule, who)
            continue
        if who == "outsider" and not (route.view or rows or rule.who == WORKER):
            # An API route that names no row acts in whichever workspace the key belongs to.
            assert reply.status < 400, reply.text
        else:
            assert is_refused(reply), (who, reply.status)
            assert not reply.written, who
        assert who in VIEWER or PRIVATE not in reply.text.lower(), who

    if not route.name.startswith("admin:"):
        for row in rows:
            # Their slug, key or token, and their own rows except for one.
            reply = callers["outsider"].follow(route, rule, mixed(ours, theirs, row))
            assert not reply.written, row
            assert PRIVATE not in reply.text.lower(), row
        if "workspace" in rule.arguments and rule.who:
            assert PRIVATE not in callers["outsider"].follow(route, rule, facts_of(theirs)).text.lower()


def mixed(ours, theirs, row):
    return lambda fact: facts_of(ours if fact == row else theirs)(fact)


def test_every_rule_has_a_route():
    assert {*PAGES, *(f"api:{name}" for name in API)} <= {route.name for route in ROUTES}


@pytest.mark.parametrize(
    "route", [Route("new", "GET", "/new/", print), Route("api:new", "GET", "/api/new")], ids=str
)
def test_a_route_without_a_rule_fails(route):
    with pytest.raises(AssertionError, match="who may use"):
        rule_for(route)


def test_editors_alone_can_download_the_links(worlds, callers, links):
    ours, _ = worlds
    campaign = ours.campaign

    def shown_to(who, path):
        return links_in(callers[who].call("GET", path), links)

    for path in (
        f"/api/campaigns/{campaign.pk}/export?table=links",
        f"{campaign.get_absolute_url()}export/links.csv",
    ):
        assert not shown_to("viewer", path)
        assert ours.worker.token in shown_to("editor", path)
    assert shown_to("editor", f"/api/campaigns/{campaign.pk}/open-link") == {campaign.open_token}
