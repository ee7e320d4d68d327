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

    def request(self, path: str, method: str = "GET", **sent: Any) -> requests.Response:
        """Send a request, and exit if it fails. A redirect is not followed, and is a failure for a GET."""
        options = {"headers": self.headers, "allow_redirects": False, "timeout": 3600, **sent}
        response: requests.Response = self.site.request(method, path, **options)
        if not response.ok or (response.is_redirect and method == "GET"):
            raise SystemExit(f"{method} {path} failed with {response.status_code}: {response.text[:500]}")
        return response

    def time_request(self, path: str, method: str = "GET", **sent: Any) -> float:
        started = time.perf_counter()
        self.request(path, method, **sent)
        return time.perf_counter() - started

    def upload(self, file: Path, pool: str) -> tuple[float, int]:
        """Import a file. Return the seconds that its job took, and the import's id."""
        with file.open("rb") as posts:
            origin = self.request("/api/imports", "POST", data={"pool": pool}, files={"files": posts}).json()
        return self.wait_for_job(origin["job_id"]), origin["id"]

    def wait_for_job(self, job: int) -> float:
        """Return the seconds until the job is done. Longer jobs are polled less often."""
        started = time.perf_counter()
        while (found := self.request(f"/api/jobs/{job}").json())["state"] in ("queued", "running"):
            time.sleep(max(POLLED_EVERY, (time.perf_counter() - started) / 100))
        if found["state"] != "done":
            raise SystemExit(f"A job did not finish: {found}")
        return time.perf_counter() - started
