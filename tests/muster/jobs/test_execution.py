import errno
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from muster.errors import MusterError
from muster.jobs import execution, services
from muster.jobs.execution import Interrupted, Postponed, Run, claim, execute, run_to_completion
from muster.jobs.models import Job
from muster.workspaces.models import AuditEvent
from tests.processes import wait_for
from tests.threads import at_once


def now(job):
    return Job.objects.get(pk=job.pk)


def expire(job):
    Job.objects.filter(pk=job.pk).update(leased_until=timezone.now() - timedelta(seconds=1))
    services.sweep()


def raising(error):
    def handler(run):
        raise error

    return handler


def test_a_job_runs_once_and_keeps_its_result(add):
    job = add(lambda run: {"sheep": 3})
    assert [execute(job.pk), execute(job.pk)] == [True, False]
    assert (now(job).state, now(job).result, now(job).progress) == ("done", {"sheep": 3}, 1)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("same_job", [True, False], ids=["one job", "one subject"])
def test_only_one_of_many_simultaneous_claims_wins(add, same_job):
    jobs = [add()] * 8 if same_job else [add(subject="pool:1") for _ in range(8)]
    assert sum(won is not None for won in at_once(claim, [job.pk for job in jobs])) == 1


def test_jobs_wait_only_for_running_jobs_with_the_same_subject(add):
    first, second, other, free, also_free = (add(subject=s) for s in ("a", "a", "b", "", ""))
    run = Run(claim(first.pk))
    claim(free.pk)
    assert list(services.runnable()) == [other, also_free]
    services.end(run.held, Job.State.DONE)
    assert claim(second.pk)


def test_the_sweep_takes_back_only_expired_leases(add):
    live, dead = claim(add().pk), claim(add().pk)
    expire(dead)
    assert [(now(job).state, now(job).crashes) for job in (live, dead)] == [("running", 0), ("queued", 1)]


@pytest.mark.django_db(transaction=True)
def test_the_heartbeat_renews_the_lease_of_a_job_that_reports_no_progress(add, monkeypatch):
    monkeypatch.setattr(execution, "HEARTBEAT_SECONDS", 0.02)

    def silent(run):
        return {"renewed": wait_for(lambda: now(run.job).leased_until > run.job.leased_until)}

    assert run_to_completion([add(silent)])[0].result == {"renewed": True}


def test_a_stale_attempt_cannot_commit(add):
    stale = Run(claim(add().pk))
    expire(stale.job)
    claim(stale.job.pk)
    with pytest.raises(Interrupted), stale.transaction(checkpoint={"row": 5}):
        stale.actor.audit("wrote")
    assert not AuditEvent.objects.exists()
    assert now(stale.job).checkpoint == {}


@pytest.mark.parametrize(
    "error", [None, MusterError("No."), ValueError(), Interrupted(), Postponed(timedelta())]
)
def test_a_stale_attempt_cannot_end_the_job(add, error):
    def overtaken(run):
        expire(run.job)
        claim(run.job.pk)
        if error:
            raise error

    job = add(overtaken)
    execute(job.pk)
    assert (now(job).state, now(job).attempt) == ("running", 2)


def test_a_job_that_keeps_crashing_fails(add):
    job = add()
    while claim(job.pk):
        expire(job)
    assert (now(job).state, now(job).attempt) == ("failed", services.MOST_CRASHES)
    assert "kept stopping" in now(job).error


@pytest.mark.parametrize("error", [OperationalError("gone"), OSError(errno.ENOSPC, "No space left")])
def test_a_transient_error_is_retried_later(add, error, monkeypatch):
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)  # The test's transaction.
    job = add(raising(error))
    execute(job.pk)
    assert (now(job).state, now(job).crashes) == ("queued", 1)
    assert not services.runnable()


def test_a_refusal_is_shown_even_if_it_quotes_odd_bytes(add):
    job = add(raising(MusterError("Line 3 has \0\udcff in it.")))
    with pytest.raises(MusterError, match=r"Line 3 has \? in it"):
        run_to_completion([job])


def test_a_bug_is_shown_only_to_the_operator_and_without_secrets(add):
    job = add(raising(ValueError("at /answer/" + "t0ken")))
    execute(job.pk)
    assert "ValueError" not in now(job).error
    assert "ValueError: at /answer/[hidden]" in now(job).traceback


def test_a_result_that_cannot_be_stored_fails_the_job(add):
    job = add(lambda run: {"sheep": object()})
    execute(job.pk)
    assert now(job).state == "failed"


def test_postponing_is_no_crash_and_keeps_the_checkpoint(add):
    def later(run):
        run.update(checkpoint={"page": 2})
        raise Postponed(timedelta(minutes=5))

    job = add(later)
    assert [execute(job.pk), execute(job.pk)] == [True, False]
    assert (now(job).state, now(job).crashes, now(job).checkpoint) == ("queued", 0, {"page": 2})


def test_a_process_that_is_stopped_gives_its_job_back(add):
    job = add(raising(SystemExit()))
    with pytest.raises(SystemExit):
        execute(job.pk)
    assert (now(job).state, now(job).crashes) == ("queued", 0)


def test_a_cancelled_job_stops_at_its_next_report(add, actor):
    def cancelled(run):
        services.cancel(actor, run.job)
        run.report(0.5, "Counting")
        return {"went on": True}

    job = add(cancelled)
    execute(job.pk)
    assert (now(job).state, now(job).result) == ("cancelled", {})


def test_a_cancelled_job_whose_process_dies_does_not_start_again(add, actor):
    job = claim(add().pk)
    services.cancel(actor, job)
    expire(job)
    assert now(job).state == "cancelled"
