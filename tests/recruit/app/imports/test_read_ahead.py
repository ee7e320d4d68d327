"""An import gives the same result whichever process reads its files."""

import itertools
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from muster.jobs import execution
from muster.jobs import services as jobs
from muster.jobs.models import Job
from recruit.models import Post
from recruit.services.imports import imports
from recruit.services.imports.steps import batches, read_ahead
from recruit.services.imports.steps.storing import PostWriter
from recruit.services.pools.schedule import READ
from recruit.services.pools.temporary_data import batch_folder
from tests.conftest import run_jobs
from tests.recruit.app.community import POSTS, assert_consistent, post
from tests.recruit.app.imports.test_imports import Killed

FEED = [
    *POSTS,
    post("ADA", "A kestrel hovered.", name="Ada Renamed", created_at="one day"),
    post("ben", "RT @ada: A kestrel hovered."),
    *POSTS[:7],
    post("cy", "", id="1.23E+18"),
    *(post(f"new{number % 4}", f"Bird number {number}") for number in range(20)),
    post("new3", "Goodbye", opted_out="yes"),
]


@pytest.fixture(autouse=True)
def any_file_is_large(monkeypatch, small_batches):
    monkeypatch.setattr(read_ahead, "WORTHWHILE_BYTES", 0)


@pytest.fixture
def free_process(monkeypatch):
    """Does each reader's job as soon as it is queued. If killed, it leaves an expired lease."""

    def enqueue(*args, **kwargs):
        job = jobs.enqueue(*args, **kwargs)
        try:
            execution.execute(job.pk)
        except Killed:
            Job.objects.filter(pk=job.pk).update(leased_until=timezone.now() - timedelta(seconds=1))
        return job

    monkeypatch.setattr(read_ahead, "enqueue", enqueue)


def fail_once_at_third_save(monkeypatch, error):
    write, saves = Path.write_bytes, itertools.count(1)

    def failing(path, data):
        if path.is_relative_to(batch_folder(0).parent) and next(saves) == 3:
            write(path, data[:10])
            raise error
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", failing)


def outcome(origin):
    assert_consistent(origin.pool)
    assert not batch_folder(origin.job_id).exists()
    posts = Post.objects.filter(origin=origin).order_by("pk")
    return {
        "posts": list(posts.values_list("person__author_id", "person__name", "text", "timestamp", "digest")),
        "skips": [(entry["reason"], entry["count"], entry["lines"]) for entry in origin.report],
        "notes": [note.partition(".jsonl")[2] or note for note in origin.notes],
        "columns": [layout["columns"] for layout in origin.tables],
    }


@pytest.fixture
def read_alone(ingest, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(read_ahead, "WORTHWHILE_BYTES", 10**9)
        return outcome(ingest(FEED, "Alone"))


def test_another_process_reads_all_but_the_first_batch(read_alone, ingest, free_process, monkeypatch):
    fill, fills = batches.Batch.fill, []
    monkeypatch.setattr(batches.Batch, "fill", lambda *args: fills.append(1) or fill(*args))
    assert outcome(ingest(FEED)) == read_alone
    assert Job.objects.get(kind=READ).state == Job.State.DONE
    # Each process also fills one empty batch, before the table starts.
    assert len(fills) == (1 + 6) + (1 + 1)


def test_with_no_process_free_the_import_reads_for_itself(read_alone, ingest):
    assert outcome(ingest(FEED)) == read_alone
    assert Job.objects.get(kind=READ).state == Job.State.CANCELLED


@pytest.mark.parametrize(("error", "attempts"), [(Killed(), 2), (OSError("The disk is full"), 1)])
def test_a_reader_that_stops_loses_and_repeats_nothing(
    read_alone, ingest, free_process, monkeypatch, error, attempts
):
    fail_once_at_third_save(monkeypatch, error)
    assert outcome(ingest(FEED)) == read_alone
    assert Job.objects.get(kind=READ).attempt == attempts


def test_a_question_deep_in_the_file_is_still_asked(actor, ingest, free_process):
    origin = ingest([*POSTS, post("ada", "An owl", created_at="01/02/2024")])
    assert origin.question["about"] == "dates"
    assert not batch_folder(origin.job_id).exists()
    imports.answer(actor, origin, day_first=True)
    run_jobs()
    assert Post.objects.get(text="An owl").posted_at.month == 2


def test_a_cancelled_import_leaves_no_batches(actor, start_import, free_process, monkeypatch):
    origin, waiting = start_import(FEED), set()

    def cancel(*args):
        waiting.update(batch_folder(origin.job_id).iterdir())
        jobs.cancel(actor, origin.job)
        return 0

    monkeypatch.setattr(PostWriter, "_store_posts", cancel)
    run_jobs()
    origin.refresh_from_db()
    assert (origin.state, len(waiting)) == ("cancelled", 5)
    assert not batch_folder(origin.job_id).exists()
