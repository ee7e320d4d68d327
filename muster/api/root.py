from functools import cached_property
from importlib.metadata import version
from typing import Any

from django.http import HttpRequest
from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation
from ninja.security import HttpBearer

from muster.api.errors import MEANINGS, Problem, add_error_handlers
from muster.api.keys import actor_for_key
from muster.api.parsing import StrictParser
from muster.api.reference import INTRODUCTION, Reference
from muster.workspaces.access import Actor

ROUTERS = [
    "recruit.api.router",
    "collection.api.router",
    *(f"muster.api.routes.{name}.router" for name in ("jobs", "team", "keys", "webhooks")),
]


class WorkspaceKey(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Actor | None:
        return actor_for_key(token)


class MusterAPI(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        return self.schema

    @cached_property
    def schema(self) -> OpenAPISchema:
        """Ninja's schema, with the errors of every operation. It is cached, being slow to make and public."""
        schema = super().get_openapi_schema()
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
        schema["components"]["schemas"]["Problem"] = Problem.json_schema()
        schema["components"]["responses"] = {
            f"Error{status}": {"description": meaning, "content": content}
            for status, meaning in MEANINGS.items()
        }
        for methods in schema["paths"].values():
            for operation in methods.values():
                for status in MEANINGS:
                    operation["responses"][status] = {"$ref": f"#/components/responses/Error{status}"}
        return schema


api = MusterAPI(
    title="Muster",
    version=version("muster"),
    description=INTRODUCTION,
    urls_namespace="api",
    auth=WorkspaceKey(),
    parser=StrictParser(),
    docs=Reference(),
)
add_error_handlers(api)
for router in ROUTERS:
    api.add_router("", router)
