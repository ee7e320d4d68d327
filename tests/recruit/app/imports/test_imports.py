import random
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from muster.backups import backup
from muster.errors import MusterError
from muster.jobs import execution
from muster.jobs import services as jobs
from muster.jobs.models import Job
from muster.workspaces.access import actor_for
from recruit.models import Import, Pool, Post
from recruit.services.crowds import crowds
from recruit.services.imports import imports
from recruit.services.people import people
from recruit.services.pools import uploads
from recruit.services.pools.steps.segments import SegmentBuilder
from tests.conftest import run_jobs
from tests.recruit.app.community import BIRDERS, POSTS, assert_consistent, found, post, snapshot
from tests.shared_cache import share_cache_with

NEWCOMERS = [post(f"new{n % 7}", f"The kestrel is bird number {n} on my list.") for n in range(40)]


class Killed(BaseException):
    """Stands for kill -9: no handler hears of it."""


def before_publishing(monkeypatch, action):
    """Runs the action once, when an import has stored and indexed everything."""
    finish = SegmentBuilder.finish

    def interrupted(*args):
        monkeypatch.setattr(SegmentBuilder, "finish", finish)
        segments = finish(*args)
        action()
        return segments

    monkeypatch.setattr(SegmentBuilder, "finish", interrupted)


def upload(actor, content, name="posts.csv", pool="Village"):
    origin = imports.import_uploads(actor, pool, [SimpleUploadedFile(name, content.encode())])
    folder = uploads.root() / origin.request["upload"]
    run_jobs()
    origin.refresh_from_db()
    return origin, folder


def test_an_import_can_be_searched(actor, ingest, small_batches):
    origin = ingest(POSTS)
    assert origin.job.result == {"added": 48, "skipped": 0, "posts": 48, "people": 8}
    assert len(origin.pool.manifest["segments"]) == origin.job.children.count() == 4
    assert set(found(actor, origin.pool, "bird", size=4)) == BIRDERS
    assert_consistent(origin.pool)


def test_the_same_posts_give_the_same_crowd_however_they_are_split(actor, pool, ingest):
    shuffled = random.Random(1).sample(POSTS, len(POSTS))
    for part in (shuffled[:20], shuffled[10:35], shuffled[30:]):
        split = ingest(part, "Split").pool
    for method in ("wise", "pin", "kwm"):
        whole = found(actor, pool, "bird jazz", method=method, size=5)
        assert whole
        assert found(actor, split, "bird jazz", method=method, size=5) == whole


def test_importing_again_adds_and_indexes_only_what_is_new(pool, ingest):
    before = pool.manifest["segments"]
    origin = ingest([*POSTS, *NEWCOMERS])
    assert (origin.added, origin.skipped, origin.report[0]["reason"]) == (40, 48, "already there")
    assert origin.pool.manifest["segments"][:-1] == before
    assert origin.pool.manifest["segments"][-1]["posts"] == 40
    again = ingest(NEWCOMERS)
    assert (again.added, again.pool.manifest) == (0, origin.pool.manifest)


def test_different_posts_with_the_same_id_are_all_kept(ingest):
    same = post("ann", "First", id="1")
    others = [same | {"author": "bob"}, same | {"text": "Second"}, same | {"network": "elsewhere"}]
    dated = [post("ann", "Good morning", date=f"2024-01-0{day}") for day in (1, 2)]
    origin = ingest([same, same, *others, *dated])
    assert (origin.added, origin.skipped, origin.pool.person_count) == (6, 1, 3)


def test_awkward_values_are_stored(ingest):
    long_id = "".join(chr(0x1F300 + random.Random(n).randrange(700)) for n in range(200))
    origin = ingest(
        [
            post("1086316494450032641", "nul \0 and 100% of {braces} and %s", id="9" * 40),
            post(long_id, "NULL", name="a\\N"),
            post("early", "long ago", date="0001-01-01T00:00:00Z"),
        ]
    )
    assert {each.author_id for each in origin.pool.people.all()} == {"1086316494450032641", long_id, "early"}
    assert Post.objects.get(source_id="9" * 40).text == "nul   and 100% of {braces} and %s"
    assert Post.objects.get(person__name="a\\N").text == "NULL"


def test_the_report_has_reasons_and_lines_but_no_content(actor):
    origin, _ = upload(
        actor, "author,text,date\nann,fine,\nbob,,\ncat,RT @ann: fine,\ndan,,\neve,hi,secret\n"
    )
    report = {entry["reason"]: entry["lines"] for entry in origin.report}
    assert report == {"no text": [3, 5], "repost": [4]}
    assert origin.notes == ["Posts that were imported without their date, which could not be read: 1."]
    assert "secret" not in str(Import.objects.values().get())


def test_nothing_shows_until_an_import_is_published(actor, pool, ingest, monkeypatch, small_batches):
    seen = {}

    def look():
        ada = pool.people.get(author_id="ada")
        seen.update(stored=Post.objects.count(), crowd=found(actor, pool, "kestrel"), total=pool.post_count)
        seen.update(people=people.people_of(pool).count(), posts=people.posts_of(ada).count(), name=ada.name)

    before_publishing(monkeypatch, look)
    ingest([*NEWCOMERS, post("ada", "A kestrel!", name="Ada Renamed")])
    assert seen == {"stored": 89, "crowd": [], "total": 48, "people": 8, "posts": 6, "name": "Ada Finch"}
    assert pool.people.get(author_id="ada").name == "Ada Renamed"
    assert_consistent(pool)


@pytest.mark.parametrize("ending", ["failed", "cancelled"])
def test_an_import_that_stops_leaves_the_pool_as_it_was(
    actor, pool, start_import, monkeypatch, small_batches, ending
):
    def stop():
        if ending == "failed":
            raise MusterError("The file is cut off.")
        jobs.cancel(actor, origin.job)

    before = snapshot()
    changes = [post("ada", "More", name="Ada Renamed"), post("ben", "Bye", opted_out="yes")]
    origin = start_import([*POSTS, *NEWCOMERS, *changes])
    before_publishing(monkeypatch, stop)
    run_jobs()
    origin.refresh_from_db()
    assert (origin.state, origin.repeats.count()) == (ending, 0)
    assert snapshot() == before


def test_an_unreadable_file_leaves_no_pool_and_no_upload(actor):
    origin, folder = upload(actor, "<html><body>Not posts</body></html>", "page.html")
    assert "web page" in origin.error
    assert not Pool.objects.exists()
    assert not folder.exists()


@pytest.mark.parametrize("overtaken", [False, True])
def test_an_import_is_safe_to_run_again_after_a_kill(
    pool, start_import, monkeypatch, small_batches, overtaken
):
    def kill():
        raise Killed

    origin = start_import(NEWCOMERS)
    before_publishing(monkeypatch, kill)
    with pytest.raises(Killed):
        run_jobs()
    Job.objects.filter(pk=origin.job_id).update(leased_until=timezone.now() - timedelta(seconds=1))
    jobs.sweep()
    if overtaken:
        assert execution.run_to_completion([start_import(NEWCOMERS[:10]).job])[0].result["added"] == 10
    run_jobs()
    origin.refresh_from_db()
    assert (origin.added, origin.pool.post_count) == (30 if overtaken else 40, 88)
    assert_consistent(pool)


def test_undoing_keeps_what_another_import_also_held(actor, ingest, small_batches):
    first, second, third = ingest(POSTS[:30]), ingest(POSTS[18:]), ingest(POSTS[24:27])
    pool = first.pool
    crowd = crowds.form(actor, pool, "bird")
    for origin, left in ((first, POSTS[18:]), (second, POSTS[24:27]), (third, [])):
        imports.undo(actor, origin)
        run_jobs()
        assert set(Post.objects.values_list("source_id", flat=True)) == {each["id"] for each in left}
        assert {each.author_id for each in pool.people.all()} == {each["author"] for each in left}
        assert_consistent(pool)
    assert not crowd.seats.exists()
    with pytest.raises(MusterError, match="Only an import that is done"):
        imports.undo(actor, first)
    assert ingest(POSTS).added == 48


def test_undoing_takes_no_query_for_each_person(actor, ingest, django_assert_max_num_queries):
    imports.undo(actor, ingest([post(f"person{n}", "A kestrel.") for n in range(400)]))
    with django_assert_max_num_queries(300):
        run_jobs()
    assert not Post.objects.exists()


def test_undoing_two_imports_of_the_same_posts_leaves_none(actor, ingest):
    first, second = ingest(POSTS), ingest(POSTS)
    for origin in (second, first):
        imports.undo(actor, origin)
    run_jobs()
    assert not Post.objects.exists()


def test_an_import_asks_about_columns_and_then_dates(actor):
    origin, folder = upload(actor, "Wer;Was;Wann\nann;An owl;01/02/2024\n")
    (table,) = origin.question["tables"]
    assert (table["header"], table["rows"][0][0]) == (["Wer", "Was", "Wann"], "ann")
    assert not Pool.objects.exists()
    imports.answer(actor, origin, columns={"author": "Wer", "text": "Was", "date": "Wann"})
    run_jobs()
    imports.answer(actor, origin, day_first=True)
    run_jobs()
    assert Post.objects.get().posted_at.month == 2
    assert not folder.exists()
    with pytest.raises(MusterError, match="no longer waiting"):
        imports.answer(actor, origin, day_first=False)


def test_an_unanswered_upload_expires(actor):
    origin, folder = upload(actor, "Wer;Was\nann;An owl\n")
    assert folder.exists()
    yesterday = timezone.now() - timedelta(days=1, seconds=1)
    Import.objects.update(created_at=yesterday)
    Job.objects.update(due_at=yesterday)
    run_jobs()
    assert not folder.exists()
    assert not Import.objects.filter(pk=origin.pk).exists()


def test_uploads_with_one_name_are_both_read(actor):
    files = [SimpleUploadedFile("posts.csv", f"author,text\n{who},hello\n".encode()) for who in "ab"]
    assert imports.wait(imports.import_uploads(actor, "Village", files))["people"] == 2


def test_refusals_change_nothing(actor, viewer, pool, settings):
    before, file = snapshot(), SimpleUploadedFile("posts.csv", b"author,text\nann,hello\n")
    kept = set(uploads.root().glob("*"))
    with pytest.raises(PermissionDenied):
        imports.import_uploads(actor_for(viewer, "default"), pool, [file])
    with pytest.raises(MusterError, match="name"):
        imports.import_uploads(actor, "  ", [file])
    with pytest.raises(MusterError, match="language of Village"):
        imports.import_uploads(actor, pool, [file], language="es")
    settings.MUSTER_MAX_UPLOAD_BYTES = 5
    with pytest.raises(MusterError, match="at most"):
        imports.import_uploads(actor, pool, [file])
    assert snapshot() == before
    assert set(uploads.root().glob("*")) == kept


def test_a_backup_knows_the_home_folder_during_a_sites_first_import(ingest, monkeypatch, settings, tmp_path):
    settings.MUSTER_HOME = tmp_path / "home"  # As with PostgreSQL, the database is elsewhere.
    share_cache_with(settings.MUSTER_HOME)
    start = SegmentBuilder.start

    def check_and_start(*args):
        backup.refuse_wrong_home([Post])
        start(*args)

    monkeypatch.setattr(SegmentBuilder, "start", check_and_start)
    assert ingest(POSTS).error == ""
