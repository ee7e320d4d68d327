import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from muster.errors import MusterError
from muster.jobs import runner, services
from muster.jobs.execution import claim, execute
from muster.jobs.models import Job
from tests.processes import wait_for

LONG_AGO = timezone.now() - timedelta(hours=1)


@pytest.mark.django_db(transaction=True)
def test_outside_jobs_run_in_parallel_and_are_requeued_at_shutdown(add, monkeypatch):
    monkeypatch.setattr(runner, "OUTSIDE_THREADS", 3)
    monkeypatch.setattr(runner.django, "setup", lambda: None)
    threads, over = [], threading.Event()

    def hang(run):
        threads.append(threading.current_thread())
        over.wait()

    def poll(take_job):
        wait_for(lambda: not take_job() and len(threads) == 3)
        raise SystemExit

    for function in (hang, hang, lambda run: None, hang, hang):
        add(function, queue="outside")
    monkeypatch.setattr(runner, "poll", poll)
    with pytest.raises(SystemExit):
        runner.work_in_threads()
    over.set()
    for thread in threads:
        thread.join()
    jobs = list(Job.objects.order_by("pk").values_list("state", "attempt"))
    assert jobs == [("queued", 1), ("queued", 1), ("done", 1), ("queued", 1), ("queued", 0)]


def test_a_job_that_fails_after_it_was_cancelled_ends_as_cancelled(add, actor):
    def fail(run):
        services.cancel(actor, run.job)
        raise MusterError("The server did not answer.")

    execute(add(fail).pk)
    assert Job.objects.values_list("state", "error").get() == ("cancelled", "")


@pytest.mark.parametrize(
    ("queue", "behind_another", "moving"),
    [("long", True, True), ("long", False, False), ("short", True, False)],
)
def test_readiness_reports_a_queued_job_that_no_worker_claims(add, client, queue, behind_another, moving):
    if behind_another:
        claim(add(queue=queue).pk)
    add(queue=queue, due_at=LONG_AGO)
    assert (client.get("/readyz").status_code, client.get("/readyz").json()["jobs"]) == (200, moving)
    assert client.get("/readyz?require=jobs").status_code == (200 if moving else 503)


def test_readiness_reports_an_expired_lease_that_is_not_swept(add, client):
    add(state="running", leased_until=LONG_AGO)
    assert client.get("/readyz?require=jobs").status_code == 503
