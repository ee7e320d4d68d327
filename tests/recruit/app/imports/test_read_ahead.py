"""An import gives the same result whichever process reads its files."""

import itertools
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from muster.jobs import execution
from muster.jobs import services as jobs
from muster.jobs.models import Job
from muster.workspaces import deleting
from recruit.models import Person, Post
from recruit.services.imports import imports
from recruit.services.imports.steps import batches, read_ahead
from recruit.services.imports.steps.storing import PostWriter
from recruit.services.people import erasure
from recruit.services.pools.schedule import READ, SEGMENT
from recruit.services.pools.temporary_data import batch_folder
from tests.conftest import run_jobs
from tests.recruit.app.community import POSTS, assert_consistent, post, write_posts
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
        if path.suffix == ".draft" and next(saves) == 3:
            write(path, data[:10])
            raise error
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", failing)


def outcome(origin):
    assert_consistent(origin.pool)
    assert not batch_folder(origin.job).exists()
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


def test_a_file_that_is_replaced_is_not_imported_half_from_each_version(
    start_import, free_process, monkeypatch
):
    origin, store = start_import(FEED), PostWriter._store_authors

    def replace_the_file(*args):
        write_posts(Path(origin.request["paths"][0]), POSTS)
        return store(*args)

    monkeypatch.setattr(PostWriter, "_store_authors", replace_the_file)
    run_jobs()
    origin.refresh_from_db()
    assert (origin.state, Post.objects.count()) == ("failed", 0)
    assert "changed while it was being imported" in origin.error


def test_a_question_deep_in_the_file_is_still_asked(actor, ingest, free_process):
    origin = ingest([*POSTS, post("ada", "An owl", created_at="01/02/2024")])
    assert origin.question["about"] == "dates"
    assert not batch_folder(origin.job).exists()
    imports.answer(actor, origin, day_first=True)
    run_jobs()
    assert Post.objects.get(text="An owl").posted_at.month == 2


def test_a_cancelled_import_leaves_no_batches(actor, start_import, free_process, monkeypatch):
    origin, waiting = start_import(FEED), set()

    def cancel(*args):
        waiting.update(batch_folder(origin.job).iterdir())
        jobs.cancel(actor, origin.job)
        return 0

    monkeypatch.setattr(PostWriter, "_store_posts", cancel)
    run_jobs()
    origin.refresh_from_db()
    assert (origin.state, len(waiting)) == ("cancelled", 5)
    assert not batch_folder(origin.job).exists()


def test_a_killed_reader_does_not_read_the_files_again(ingest, free_process, monkeypatch):
    fail_once_at_third_save(monkeypatch, Killed())
    read, readings = read_ahead.read_files, []
    monkeypatch.setattr(read_ahead, "read_files", lambda *args: readings.append(1) or read(*args))
    assert ingest(FEED).state == "done"
    assert len(readings) == 1


def test_cancelling_stops_a_segment_that_the_import_builds_while_it_waits(actor, start_import, monkeypatch):
    origin, built = start_import(FEED), []

    def taken_by_a_slow_process(*args, **kwargs):
        return execution.claim(jobs.enqueue(*args, **kwargs).pk)

    def build(run):
        jobs.cancel(actor, origin.job)
        run.report(0.5, "Embedding posts")
        built.append(run.job)

    monkeypatch.setattr(read_ahead, "enqueue", taken_by_a_slow_process)
    monkeypatch.setattr(read_ahead, "LEFT_TO_OTHERS", timedelta())
    monkeypatch.setitem(execution.handlers, SEGMENT, build)
    run_jobs()
    origin.refresh_from_db()
    assert (origin.state, built) == ("cancelled", [])


@pytest.fixture
def killed_import(pool, start_import, free_process, monkeypatch):
    """An import that was killed with batches waiting, and is back in the queue."""

    def kill(*args):
        raise Killed

    origin = start_import(FEED, "Other")
    with monkeypatch.context() as patch:
        patch.setattr(PostWriter, "_store_posts", kill)
        with pytest.raises(Killed):
            run_jobs()
    jobs.requeue(Job.objects.filter(pk=origin.job_id))
    assert any(b"kestrel" in path.read_bytes() for path in batch_folder(origin.job).iterdir())
    return origin


def test_an_erasure_removes_the_batches_of_a_killed_import(actor, pool, killed_import):
    erasure.erase(actor, pool.people.get(author_id="ada"), also=[])
    assert not batch_folder(killed_import.job).exists()


def test_deleting_the_workspace_removes_the_batches_of_a_killed_import(actor, killed_import):
    folder = batch_folder(killed_import.job)
    deleting.delete(actor, actor.workspace)
    run_jobs()
    assert not folder.exists()


def test_another_attempt_removes_the_batches_of_the_last(killed_import, monkeypatch):
    left, store, seen = set(batch_folder(killed_import.job).iterdir()), PostWriter._store_posts, set()

    def look(*args):
        seen.update(batch_folder(killed_import.job).iterdir())
        return store(*args)

    monkeypatch.setattr(PostWriter, "_store_posts", look)
    run_jobs()
    assert seen
    assert not seen & left


def test_an_erasure_during_the_import_loses_nobody_else(actor, read_alone, ingest, free_process, monkeypatch):
    stranger = ingest([post("zed", "Nothing to do with any birds.")], "Other").pool.people.get()
    store, calls = PostWriter._store_authors, itertools.count(1)

    def erase_at_third_batch(*args):
        if next(calls) == 3:
            erasure.erase(actor, stranger)
        return store(*args)

    monkeypatch.setattr(PostWriter, "_store_authors", erase_at_third_batch)
    assert outcome(ingest(FEED)) == read_alone
    assert not Person.objects.filter(author_id="zed").exists()
