"""Real processes for tests, on free loopback ports. Each is stopped by its own id, on leaving its `with`.

with postgres() as database, redis() as broker, Site(tmp_path, database.url(), broker.url) as site:
    site.gunicorn(), site.worker("short"), site.worker("long"), site.beat()
    site.python("from muster.jobs.models import Job; print(Job.objects.count())")
"""

import shutil
import subprocess

import pytest

from benchmarks import sites
from benchmarks.processes import (
    NGINX,
    PATIENCE,
    ROOT,
    Process,
    free_port,
    postgres_programs,
    postgres_server,
    redis_server,
    wait_for,
)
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


def postgres():
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    return postgres_server(durable=False)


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
