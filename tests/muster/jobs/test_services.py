from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404
from django.utils import timezone

from muster.errors import MusterError
from muster.jobs import broker, services
from muster.jobs.execution import claim, execute
from muster.jobs.models import Job
from muster.workspaces.access import actor_for


def test_cancelling_reaches_children(add, actor):
    parent = add()
    waiting, running = add(parent=parent), claim(add(parent=parent).pk)
    services.cancel(actor, parent)
    states = Job.objects.order_by("pk").values_list("pk", "state", "cancelling")
    assert list(states) == [
        (parent.pk, "cancelled", False),
        (waiting.pk, "cancelled", False),
        (running.pk, "running", True),
    ]


def test_retrying_starts_at_once_from_the_checkpoint(add, actor):
    job = add(lambda run: run.job.checkpoint, checkpoint={"row": 7}, due_at=timezone.now() + timedelta(1))
    with pytest.raises(MusterError, match="Only a failed"):
        services.retry(actor, job)
    services.cancel(actor, job)
    services.retry(actor, job)
    execute(job.pk)
    assert Job.objects.get().result == {"row": 7}


@pytest.mark.parametrize("service", [services.cancel, services.retry])
def test_only_the_workspaces_editors_can_cancel_or_retry_its_jobs(add, actor, outsider, service):
    with pytest.raises(PermissionDenied):
        service(replace(actor, role="viewer"), add())
    with pytest.raises(Http404):
        service(actor_for(outsider, "elsewhere"), add())


def test_the_broker_hears_of_a_job_only_on_commit(
    add, settings, monkeypatch, django_capture_on_commit_callbacks
):
    settings.REDIS_URL, sent = "redis://unused.invalid", []
    monkeypatch.setattr(broker, "send", sent.extend)
    with django_capture_on_commit_callbacks(execute=True):
        with transaction.atomic():
            add()
            transaction.set_rollback(True)
        job = add()
        assert not sent
    assert sent == [job]


def test_the_broker_is_told_again_of_jobs_that_have_not_started(add):
    new, _ = add(), add(sent_at=timezone.now())
    lost = add(sent_at=timezone.now() - 2 * broker.RESEND_AFTER, queue="short")
    first, _ = add(subject="a"), add(subject="a")
    assert broker.unsent(services.runnable()) == {new.pk: "long", lost.pk: "short", first.pk: "long"}


def test_old_hidden_jobs_are_pruned(add):
    def ended(state, days, visible=False, **fields):
        return add(state=state, ended_at=timezone.now() - timedelta(days), visible=visible, **fields)

    retriable = ended("failed", 99, visible=True)
    kept = {retriable, ended("done", 99, parent=retriable), ended("done", 0.5), ended("failed", 9)}
    kept.add(add(visible=False))
    ended("done", 2), ended("cancelled", 2), ended("failed", 31)
    services.prune()
    assert set(Job.objects.all()) == kept


def test_the_page_cancels_and_retries(add, owner_client):
    job = add()
    owner_client.post(f"/w/default/jobs/{job.pk}/cancel/")
    assert "Try again" in owner_client.get(job.get_absolute_url()).text
    owner_client.post(f"/w/default/jobs/{job.pk}/retry/")
    assert Job.objects.get().state == "queued"
