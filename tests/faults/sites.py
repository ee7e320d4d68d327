"""A site under trial, as its requester and its operator see it."""

import json
import os
import resource
import time
import uuid
from contextlib import contextmanager

import pytest

from tests.faults.posts import FIRST_POSTS, POSTS, QUERIES, essence
from tests.muster.trial import SETTINGS
from tests.processes import Site, wait_for

ON_POSTGRES = os.environ.get("DATABASE_URL", "").startswith("postgres")


@contextmanager
def timed(what):
    """docs/reliability.md takes its figures from these lines."""
    started = time.monotonic()
    yield
    print(f"\n{what}: {time.monotonic() - started:.1f} s")


@contextmanager
def full_disk(server):
    """No file of the server's can be written to, which needs no root. PostgreSQL keeps its own disk."""
    if not hasattr(resource, "prlimit"):
        pytest.skip("Only Linux can limit a running process")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    for pid in (family := server.family()):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        for pid in family:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)


class Gate:
    """Stops the next process that reaches the place of this name in `trial.gates`."""

    def __init__(self, folder, name):
        self.path = folder / f"{name}.gate"
        self.earlier = self.passages()
        self.path.touch()

    def passages(self):
        return set(self.path.parent.glob(f"{self.path.name}.*"))

    def reached(self):
        """Wait for a process to stop here, and give its id."""
        (self.held,) = wait_for(lambda: self.passages() - self.earlier)
        return int(self.held.suffix[1:])

    def open(self):
        self.held.unlink()


class TrialSite(Site):
    def __init__(self, folder, database_url="", redis_url="", **settings):
        # Invitations are refused while links would point at loopback. Nothing looks this name up.
        settings = {**SETTINGS, "MUSTER_URL": "http://muster.example", **settings}
        super().__init__(folder, database_url, redis_url, **settings)

    def gate(self, name):
        return Gate(self.folder, name)

    def ask(self, control, **arguments):
        """Call a function of `trial.controls` in the site's server."""
        response = self.request("POST", f"/trial/{control}", json=arguments)
        assert response.ok, self.errors()
        return response.json()

    def errors(self):
        lines = [line for log in self.folder.glob("*.log") for line in log.read_text().splitlines()]
        errors = sorted(line for line in lines if '"level": "ERROR"' in line and line.endswith("}"))
        return "\n".join(json.loads(line)["message"] for line in errors[-3:])

    def sign_in(self):
        self.session = self.request("POST", "/trial/sign_in", json={})

    def upload(self, pool, posts):
        """Send the form that starts an import."""
        return self.request(
            "POST",
            "/w/default/pools/imports/files/",
            data={"name": pool, "language": "en", "csrfmiddlewaretoken": self.session.json()},
            files={"files": ("posts.jsonl", "".join(posts))},
            cookies=self.session.cookies,
            allow_redirects=False,
        )

    def start_import(self, pool, posts):
        self.ask("start_import", pool=pool, posts=posts)

    def new_pool(self, posts=FIRST_POSTS):
        name = uuid.uuid4().hex
        self.start_import(name, posts)
        self.finish_work()
        return name

    def finish_work(self):
        wait_for(lambda: time.sleep(0.1) or not self.ask("unfinished"))

    def finished(self, pk):
        return wait_for(lambda: (job := self.ask("job", pk=pk))["state"] == "done" and job)

    def crowds(self, pool):
        """The pool's crowds, or the words with which they were refused."""
        found = self.ask("search", pool=pool, queries=QUERIES)
        return found if isinstance(found, str) else essence(found)

    def assert_whole(self, pool, undisturbed):
        self.finish_work()
        assert self.crowds(pool) == undisturbed
        assert self.ask("check_pool", pool=pool)["posts"] == len(POSTS)
        wait_for(lambda: not list(self.home.glob("batches/*/*")))

    def assert_logs_hide_tokens(self, server):
        assert self.get("/trial/answer/s3cret-t0ken/").status_code == 500
        assert self.get("/join/s3cret-t0ken/x/y/z").status_code == 404
        wait_for(lambda: "/join/[hidden]" in server.output)
        assert "s3cret" not in server.output
        assert "ValueError: /trial/answer/[hidden]" in self.errors()
