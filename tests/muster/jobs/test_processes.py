"""The runner and Celery as real processes. Each test tells one long story, since starting them is slow."""

import json
import os
import re
import signal
import time

import pytest

from tests.muster.trial import SETTINGS
from tests.processes import Site, is_alive, postgres, redis, wait_for

pytestmark = pytest.mark.processes


def add(site, queue="long", gate=""):
    started = time.monotonic()
    response = site.request("POST", "/trial/jobs", data={"queue": queue, "gate": str(gate)})
    assert time.monotonic() - started < 5, "The request waited for the broker"
    return response.json()["id"]


def job(site, pk):
    return site.get(f"/trial/jobs/{pk}").json()


def done(site, pk):
    return wait_for(lambda: (found := job(site, pk))["state"] == "done" and found)


def process_of(site, pk, other_than=None):
    return wait_for(lambda: (pid := job(site, pk)["checkpoint"].get("process")) != other_than and pid)


def assert_logs_hide_tokens(site, server):
    assert site.get("/trial/answer/s3cret-t0ken/").status_code == 500
    assert site.get("/join/s3cret-t0ken/x/y/z").status_code == 404
    wait_for(lambda: "/join/[hidden]" in server.output)
    assert "s3cret" not in server.output
    lines = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    assert any("ValueError: /trial/answer/[hidden]" in line["message"] for line in lines)


@pytest.fixture
def gate(tmp_path):
    (tmp_path / "gate").touch()
    return tmp_path / "gate"


def test_serve_runs_jobs_through_kills_and_restarts(tmp_path, gate):
    with Site(tmp_path, **SETTINGS) as site:
        server = site.serve()
        assert site.get(re.search(r"/link/\S+", server.output)[0]).ok
        assert_logs_hide_tokens(site, server)

        held = add(site, gate=gate)
        first = process_of(site, held)
        done(site, add(site, "short"))
        os.kill(first, signal.SIGKILL)
        second = process_of(site, held, other_than=first)
        assert job(site, held)["crashes"] == 1

        assert server.stop() == 0
        assert not is_alive(second)
        server.start()
        third = process_of(site, held, other_than=second)
        assert job(site, held)["crashes"] == 1

        server.stop(signal.SIGKILL)
        wait_for(lambda: not is_alive(third), 10)


def test_the_runner_replaces_a_dead_child(tmp_path):
    script = """
from muster.jobs.models import Job
from muster.jobs.runner import runner
from muster.jobs.services import enqueue
from muster.workspaces.services import operator_of
import multiprocessing, time
actor = operator_of("default")
parent = enqueue(actor, "trial.wait", "Not the runner's", {"gate": ""})
with runner(["long"], parent.pk):
    multiprocessing.active_children()[0].kill()
    child = enqueue(actor, "trial.wait", "Wait", {"gate": ""}, parent=parent)
    deadline = time.monotonic() + 60
    while not Job.objects.get(pk=child.pk).ended and time.monotonic() < deadline:
        time.sleep(0.1)
print(*Job.objects.order_by("pk").values_list("state", flat=True), len(multiprocessing.active_children()))
"""
    assert Site(tmp_path, **SETTINGS).python(script) == "queued done 0"


def test_celery_and_gunicorn_start_on_an_empty_database_and_outlast_faults(tmp_path, gate):
    settings = {**SETTINGS, "MUSTER_METRICS_TOKEN": "scraper", "MUSTER_LOG_LEVEL": "INFO"}
    with (
        postgres() as database,
        redis() as broker,
        Site(tmp_path, database.url(), broker.url, **settings) as site,
    ):
        workers = [site.worker("short"), site.worker("long"), site.beat()]
        server = site.gunicorn("--access-logfile", "-")
        assert_logs_hide_tokens(site, server)

        held = add(site, gate=gate)
        first = process_of(site, held)
        done(site, add(site, "short"))
        os.kill(first, signal.SIGKILL)
        process_of(site, held, other_than=first)

        forgotten = add(site)
        broker.client().flushall()
        gate.unlink()
        assert (done(site, held)["attempt"], done(site, forgotten)["attempt"]) == (2, 1)

        broker.send(signal.SIGSTOP)
        waiting = [add(site, "short")]
        broker.kill()
        waiting += [add(site, "short"), add(site, "long")]
        assert site.get("/readyz").ok
        database.stop()
        assert (site.get("/healthz").status_code, site.get("/readyz").status_code) == (200, 503)
        database.start()
        broker.start()
        assert [done(site, pk)["attempt"] for pk in waiting] == [1, 1, 1]
        assert all('"level": "INFO"' in worker.output for worker in workers)

        # Two processes took these requests, and either one reports them all.
        for _ in range(30):
            site.get("/api/workspace")
        scraped = site.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
        assert re.search(r'muster_request_seconds_count\{method="GET",status="401",.*\} 30\.0', scraped)
        assert 'muster_jobs{queue="short",state="done"} 3.0' in scraped
