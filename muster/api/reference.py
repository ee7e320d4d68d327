"""The docs page, drawn from the schema. It needs no script, so the Content-Security-Policy stays strict."""

import json
from collections import defaultdict
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html, format_html_join
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase

from muster.api.errors import MEANINGS

Node = dict[str, Any]
LIMITS = {"default": "Default", "minimum": "At least", "maximum": "At most", "maxLength": "Longest"}


class Reference(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        schema = api.get_openapi_schema()
        shapes = Shapes(schema["components"]["schemas"])
        sections = defaultdict(list)
        for path, methods in schema["paths"].items():
            for method, operation in methods.items():
                sections[operation.get("tags", ["other"])[0]].append(
                    shapes.operation(method, path, operation)
                )
        context = {
            "sections": dict(sections),
            "shapes": shapes.mentioned(),
            "errors": MEANINGS,
            "site": settings.MUSTER_URL,
        }
        return render(request, "api/reference.html", context)


class Shapes:
    """Puts JSON schemas into words, and remembers the named ones that it has linked to."""

    def __init__(self, named: dict[str, Node]) -> None:
        self.named = named
        self.linked = {"Problem"}

    def resolve(self, node: Node) -> Node:
        return self.named[node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    def describe(self, node: Node) -> str:
        shape = self.resolve(node)
        if "$ref" in node and "properties" in shape:
            name = node["$ref"].rpartition("/")[2]
            if set(shape["properties"]) == {"items", "count"}:
                return format_html("a page of {}", self.describe(shape["properties"]["items"]["items"]))
            self.linked.add(name)
            return format_html('<a href="#{0}">{0}</a>', name)
        if choices := shape.get("enum"):
            return format_html_join(", ", "<code>{}</code>", ([choice] for choice in choices))
        if options := shape.get("anyOf") or shape.get("allOf"):
            return format_html_join(" or ", "{}", ([self.describe(option)] for option in options))
        if "items" in shape:
            return format_html("list of {}", self.describe(shape["items"]))
        return str(shape.get("format") or shape.get("type", "anything"))

    def field(self, name: str, node: Node, *notes: str) -> Node:
        limits = (f"{word} {json.dumps(node[key])}." for key, word in LIMITS.items() if key in node)
        words = filter(None, [*notes, node.get("description"), *limits])
        return {"name": name, "type": self.describe(node), "notes": " ".join(words)}

    def fields(self, node: Node) -> list[Node]:
        shape = self.resolve(node)
        return [
            self.field(name, each, "" if name in shape.get("required", ()) else "Optional.")
            for name, each in shape.get("properties", {}).items()
        ]

    def operation(self, method: str, path: str, operation: Node) -> Node:
        inputs = [self.field(p["name"], p["schema"], f"In the {p['in']}.") for p in operation["parameters"]]
        for body in operation.get("requestBody", {}).get("content", {}).values():
            inputs += self.fields(body["schema"]) or [self.field("(body)", body["schema"])]
        answers = [
            (
                status,
                next((self.describe(c.get("schema", {})) for c in answer.get("content", {}).values()), ""),
            )
            for status, answer in operation["responses"].items()
            if int(status) not in MEANINGS
        ]
        return {
            "id": operation["operationId"],
            "method": method.upper(),
            "path": path,
            "summary": operation["summary"].capitalize(),
            "description": operation.get("description", ""),
            "needs_key": "security" in operation,
            "inputs": inputs,
            "answers": answers,
        }

    def mentioned(self) -> dict[str, list[Node]]:
        described: dict[str, list[Node]] = {}
        while waiting := self.linked - described.keys():
            described |= {name: self.fields(self.named[name]) for name in waiting}
        return dict(sorted(described.items()))
