"""Generated requests against every operation.

They go straight to the WSGI application, and each is rolled back. No job runs, and `sealed_site` fails the
test if anything is looked up or contacted, so an invented server or webhook is at most stored.
"""

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import ignored_auth, positive_data_acceptance

from muster.api.root import api
from tests.api.routes import Fact, facts_of, filled, has_files, operations
from tests.api.rules import rule_for
from tests.api.world import build, rolled_back, sealed_site

pytestmark = [pytest.mark.django_db, pytest.mark.one_database]

EXAMPLES = 8  # Of each kind. The profile in tests/conftest.py makes them the same in every run.
ROUTES = {route.name.removeprefix("api:"): route for route in operations()}
# A service may refuse what fits the schema, with a 400. Only a 422 would mean that the schema is untrue.
CHECKS = {"positive_data_acceptance": {"expected-statuses": ["2xx", "400", "404"]}}
CONFIG = {
    "checks": CHECKS,
    # No schema says that NUL is refused; tests/test_hostile_text.py sends it. The key is always a real one.
    "generation": {"allow-x00": False, "with-security-parameters": False},
}


class Application(WSGIHandler):
    def __call__(self, environ, start_response):
        with rolled_back():
            response = super().__call__(environ, start_response)
            body = b"".join(response)
            response.close()
        return [body]


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    # As in Django's test client: closing the connection would lose the world.
    signals = request_started, request_finished
    for signal in signals:
        signal.disconnect(close_old_connections)
    with sealed_site(django_db_blocker):
        yield build("ours", lambda kind: f"some {kind}")
    for signal in signals:
        signal.connect(close_old_connections)


@pytest.fixture(scope="module")
def schema(world):
    config = schemathesis.Config.from_dict(CONFIG)
    return schemathesis.openapi.from_wsgi("/api/openapi.json", Application(), config=config)


def aim(generated, template, world):
    """Put real ids in place of invented ones, unless it is their type that is being tried."""
    for name, fact in template.items():
        if isinstance(fact, Fact) and isinstance(generated, dict) and generated.get(name) not in (None, ""):
            real = filled(fact, facts_of(world))
            if type(generated[name]) is type(real):
                generated[name] = real


def key_of(world):
    return {"Authorization": f"Bearer {world.keys['owner']}"}


def cases(operation):
    """Requests that fit the schema and, if it takes a query or a body, requests that do not."""
    modes = list(GenerationMode) if operation.query or operation.body else [GenerationMode.POSITIVE]
    return [operation.as_strategy(generation_mode=mode) for mode in modes]


def takes_more_than_ids(name):
    """Otherwise `aim` would make every generated request the good one."""
    route = ROUTES[name]
    operation = api.schema["paths"][route.pattern][route.method.lower()]
    ids = {name for name, value in rule_for(route).arguments.items() if isinstance(value, Fact)}
    return "requestBody" in operation or any(each["name"] not in ids for each in operation["parameters"])


# `schema.parametrize()` would give all of these one test id, which pytest-xdist needs to differ.
@pytest.mark.parametrize("name", [name for name in ROUTES if takes_more_than_ids(name)])
def test_generated_requests_get_the_answers_that_the_schema_promises(name, world, schema):
    route, rule = ROUTES[name], rule_for(ROUTES[name])
    excluded = [ignored_auth]  # It sends each request twice more, and the next test has it.
    if has_files(rule.data):  # Not all that is generated for a file is sent as one.
        excluded.append(positive_data_acceptance)
    for strategy in cases(schema[route.pattern][route.method]):

        @settings(max_examples=EXAMPLES if rule.data else 3, suppress_health_check=list(HealthCheck))
        @given(strategy)
        def check(case):
            aim(case.path_parameters, rule.arguments, world)
            aim(case.body, rule.data, world)
            case.call_and_validate(headers=key_of(world), excluded_checks=excluded)

        check()


@pytest.mark.parametrize("name", ROUTES)
def test_a_good_request_gets_the_answer_that_the_schema_promises(name, world, schema):
    route, rule = ROUTES[name], rule_for(ROUTES[name])
    data = filled(rule.data, facts_of(world))
    sent = {"query": data} if route.method == "GET" else {"body": data, "media_type": "application/json"}
    if has_files(data):
        sent["media_type"] = "multipart/form-data"
    case = schema[route.pattern][route.method].Case(
        path_parameters=filled(rule.arguments, facts_of(world)), **sent
    )
    assert case.call_and_validate(headers=key_of(world)).status_code < 300
