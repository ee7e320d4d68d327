"""The docs page: the Swagger UI that comes with Ninja, served from the site's own static files."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase

INTRODUCTION = f"""
An owner makes a key under “API keys” in the workspace's menu. It acts in one workspace, with a role.

    curl -H "Authorization: Bearer $KEY" {settings.MUSTER_URL}/api/workspace

To try a route here, give the key under **Authorize**. What you send changes your real data.

The usual order is `POST /imports`, `POST /crowds`, `POST /campaigns`, and then the campaign's `/progress` and
`/export`. A list takes `limit` and `offset`, and answers with its `items` and their full `count`. An error
has a `detail`, and the `field` at fault if there is one.
"""


class Reference(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        return render(request, "api/reference.html")
