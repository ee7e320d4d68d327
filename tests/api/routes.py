"""Finding every route that the site has, and calling one."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import Model
from django.test import Client
from django.urls import URLResolver, get_resolver

from muster.api.root import api
from muster.workspaces.views import BACKEND
from tests.api.world import rolled_back

PARAMETER = re.compile(r"\(\?P<(\w+)>.*?\)|<(?:\w+:)?(\w+)>|{(\w+)}")
WRITE = re.compile(r'\b(?:INSERT(?: OR \w+)? INTO|(?<!FOR )(?<!KEY )(?<!DO )UPDATE|DELETE FROM) "?(\w+)')


class Fact(str):
    """Stands for an attribute of the world, such as "worker.token", or for the id of one that is a row."""


class Upload(bytes):
    """Stands for a file."""


@dataclass(frozen=True)
class Route:
    name: str
    method: str
    pattern: str
    view: object = field(default=None, compare=False)

    def __str__(self):
        return f"{self.method} {self.name}"

    @property
    def parameters(self):
        return ["".join(groups) for groups in PARAMETER.findall(self.pattern)]

    def path(self, arguments):
        return PARAMETER.sub(lambda match: str(arguments[match[match.lastindex]]), self.pattern)


def operations():
    for pattern, methods in api.schema["paths"].items():
        for method, operation in methods.items():
            yield Route(f"api:{operation['operationId']}", method.upper(), pattern)


def patterns(resolver, prefix="/", namespace=""):
    for each in resolver.url_patterns:
        pattern = prefix + str(each.pattern).strip("^$")
        if isinstance(each, URLResolver):
            yield from patterns(each, pattern, f"{each.namespace}:" if each.namespace else namespace)
        else:
            yield namespace + (each.name or pattern), pattern, each.callback


def discover():
    """The API's operations, and a GET and a POST for every other pattern: a Django view takes any method."""
    routes = list(operations())
    described = {route.name for route in routes}
    for name, pattern, view in patterns(get_resolver()):
        if name not in described:
            routes += [Route(name, method, pattern, view) for method in ("GET", "POST")]
    return routes


def filled(template, look_up):
    """The template, with what each `Fact` in it stands for."""
    match template:
        case Fact():
            found = look_up(template)
            return found.pk if isinstance(found, Model) else found
        case dict():
            return {key: filled(value, look_up) for key, value in template.items()}
        case list():
            return [filled(value, look_up) for value in template]
    return template


def facts_of(world):
    return lambda fact: attrgetter(fact)(world)


@dataclass
class Reply:
    response: object
    body: bytes
    written: set[str]  # The tables that the request tried to change.
    queries: int

    @property
    def status(self):
        return self.response.status_code

    @cached_property
    def text(self):
        return self.body.decode(errors="replace")


class Caller:
    """Somebody with perhaps a session and perhaps a key. Nothing that they do is kept."""

    def __init__(self, user=None, key=""):
        self.client = Client(headers={"Authorization": f"Bearer {key}"} if key else {})
        if user:
            self.client.force_login(user, BACKEND)
        self.cookies = self.client.cookies.output(header="", sep=";")

    def follow(self, route, rule, look_up):
        """Send the request that the route's rule describes."""
        return self.call(
            route.method, route.path(filled(rule.arguments, look_up)), filled(rule.data, look_up)
        )

    def call(self, method, path, data=None):
        statements = []

        def note(execute, sql, *rest):
            statements.append(sql)
            return execute(sql, *rest)

        self.client.cookies.clear()
        self.client.cookies.load(self.cookies)
        with rolled_back(), connection.execute_wrapper(note):
            response = send(self.client, method, path, data or {})
            body = response.getvalue()
        return Reply(response, body, set(WRITE.findall(" ".join(statements))), len(statements))


def has_files(data):
    return any(isinstance(each, Upload) for value in data.values() for each in listed(value))


def listed(value):
    return value if isinstance(value, list) else [value]


def send(client, method, path, data):
    """As the query of a GET, as JSON to the API unless there is a file, and otherwise as a form."""
    request = getattr(client, method.lower())
    if path.startswith("/api/") and method != "GET" and not has_files(data):
        return request(path, data, content_type="application/json")

    def part(value):
        return SimpleUploadedFile("table.csv", value) if isinstance(value, Upload) else value

    return request(path, {name: [*map(part, listed(value))] for name, value in data.items()})
