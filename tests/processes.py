"""Real processes for tests, on free loopback ports. Each is stopped by its own id, on leaving its `with`.

with postgres() as database, redis() as broker, Site(tmp_path, database.url(), broker.url) as site:
    site.gunicorn(), site.worker("short"), site.worker("long"), site.beat()
    site.python("from muster.jobs.models import Job; print(Job.objects.count())")
"""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks import sites
from benchmarks.processes import NGINX, PATIENCE, ROOT, Process, free_port, redis_server, wait_for
from benchmarks.sites import SITE_SETTINGS
from tests.shared_cache import share_cache_with

__all__ = ["PATIENCE", "ROOT", "SITE_SETTINGS", "Process", "free_port", "wait_for"]


def is_alive(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


def succeeds(*command):
    return subprocess.run(list(map(str, command)), capture_output=True).returncode == 0


def redis():
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    return redis_server()


class Postgres(Process):
    def __init__(self, programs, folder):
        self.programs, port = programs, free_port()
        self.address = f"postgresql://muster@127.0.0.1:{port}"
        # PostgreSQL refuses to run as root.
        options = {"cwd": folder, "user": "postgres" if os.geteuid() == 0 else None}
        if options["user"]:
            shutil.chown(folder, "postgres")
        create = [programs / "initdb", "-D", "data", "-U", "muster", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*create, "--locale", "C"], check=True, capture_output=True, **options)
        command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        super().__init__(command, folder / "log", self.answers, **options)

    def answers(self):
        return succeeds(self.programs / "pg_isready", "-d", f"{self.address}/postgres")

    def url(self, copy_of="template1"):
        """The address of a new database, empty unless it is given another's address to copy."""
        name, template = f"site_{uuid.uuid4().hex}", copy_of.rpartition("/")[2]
        create = [self.programs / "createdb", "--maintenance-db", f"{self.address}/postgres"]
        assert succeeds(*create, "--template", template, name)
        return f"{self.address}/{name}"

    def stop(self, number=signal.SIGINT):
        """End it at once, cutting its connections."""
        return super().stop(number)

    def __exit__(self, *exception):
        # Its children have groups of their own, and its shared memory needs freeing.
        self.stop(signal.SIGQUIT)


@contextmanager
def postgres():
    installed = [
        shutil.which("initdb"),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True),
    ]
    initdb = next(filter(None, installed), None) or pytest.skip("PostgreSQL is not installed")
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(Path(initdb).resolve().parent, Path(folder)) as server,
    ):
        yield server


class Site(sites.Site):
    """A site that uses the test run's cache, and skips the test if it needs a missing program."""

    def __init__(self, *arguments, empty_cache=False, **settings):
        super().__init__(*arguments, **settings)
        self.empty_cache = empty_cache

    def command(self, arguments):
        if not self.empty_cache:
            share_cache_with(self.home)
        return super().command(arguments)

    def behind_nginx(self, *arguments, **options):
        if not NGINX:
            pytest.skip("nginx is not installed")
        return super().behind_nginx(*arguments, **options)
