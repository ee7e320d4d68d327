import pytest
from django.core.files.base import ContentFile

from muster.errors import MusterError
from muster.jobs import services as jobs
from muster.jobs.models import Job
from recruit.services.graphs import graphs
from recruit.services.imports import imports
from tests.conftest import run_jobs


def upload(actor, name, content):
    origin = imports.import_uploads(actor, "Birders", [ContentFile(content, name)])
    run_jobs()
    return origin, Job.objects.get(pk=origin.job_id)


def test_a_job_links_to_its_subject_and_shows_its_result(actor, owner_client):
    origin, job = upload(actor, "posts.csv", b"author,text\nada,A heron\nada,An owl\n")
    page = owner_client.get(job.get_absolute_url()).text
    assert f'href="{origin.get_absolute_url()}"' in page
    assert "<dt>Posts added</dt><dd>2</dd>" in page


def test_the_job_of_a_paused_import_says_that_it_asked(actor, owner_client):
    _, job = upload(actor, "posts.csv", b"Qx,Zy\nada,A heron\n")
    assert "stopped to ask a question" in owner_client.get(job.get_absolute_url()).text


def test_a_failed_import_is_not_tried_again_and_keeps_its_error(actor, owner_client):
    _, job = upload(actor, "posts.zip", b"PK\x03\x04 cut short")
    assert job.state == "failed"
    assert "Try again" not in owner_client.get(job.get_absolute_url()).text
    with pytest.raises(MusterError, match="start a new one"):
        jobs.retry(actor, job)
    assert Job.objects.values_list("state", "error").get(pk=job.pk) == ("failed", job.error)


def test_a_graph_is_tried_again_until_it_is_deleted(actor):
    graph = graphs.add_upload(actor, ContentFile(b"name\nowl\n", "birds.csv"))
    jobs.cancel(actor, graph.job)
    assert Job.objects.get(pk=graph.job_id).can_retry
    graphs.delete(actor, graph)
    assert not Job.objects.get(pk=graph.job_id).can_retry
