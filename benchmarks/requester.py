"""A signed-in owner with an API key, who times what they ask a running site for."""

import secrets
import time
from pathlib import Path
from typing import Any

import requests

from benchmarks.sites import Site

SIGN_IN = """
import secrets
from django.contrib.auth.models import User
from django.test import Client
from muster.api import keys
from muster.workspaces.services import operator_of
actor, client = operator_of("default"), Client()
user = User.objects.create_superuser(f"{secrets.token_hex(4)}@example.org")
actor.workspace.memberships.create(user=user, role="owner")
client.force_login(user, "django.contrib.auth.backends.ModelBackend")
print(client.cookies["sessionid"].value, keys.create(actor, user.username, "owner")[1])
"""
POLLED_EVERY = 0.1


class Requester:
    def __init__(self, site: Site) -> None:
        self.site = site
        session, key = site.python(SIGN_IN).split()
        token = secrets.token_hex(16)
        self.headers = {
            "Cookie": f"sessionid={session}; csrftoken={token}",
            "X-CSRFToken": token,
            "Authorization": f"Bearer {key}",
        }

    def ask(self, path: str, method: str = "GET", **sent: Any) -> requests.Response:
        """A redirect is not followed, and counts as a failure unless a form was sent."""
        options = {"headers": self.headers, "allow_redirects": False, "timeout": 3600, **sent}
        response: requests.Response = self.site.request(method, path, **options)
        if not response.ok or (response.is_redirect and method == "GET"):
            raise SystemExit(f"{method} {path} failed with {response.status_code}: {response.text[:500]}")
        return response

    def seconds(self, path: str, method: str = "GET", **sent: Any) -> float:
        started = time.perf_counter()
        self.ask(path, method, **sent)
        return time.perf_counter() - started

    def upload(self, file: Path, pool: str) -> tuple[float, int]:
        """The seconds from when the upload is accepted until its job is done, and the import's id."""
        with file.open("rb") as posts:
            origin = self.ask("/api/imports", "POST", data={"pool": pool}, files={"files": posts}).json()
        return self.wait(origin["job_id"]), origin["id"]

    def wait(self, job: int) -> float:
        started = time.perf_counter()
        while (found := self.ask(f"/api/jobs/{job}").json())["state"] in ("queued", "running"):
            time.sleep(max(POLLED_EVERY, (time.perf_counter() - started) / 100))
        if found["state"] != "done":
            raise SystemExit(f"A job did not finish: {found}")
        return time.perf_counter() - started
