import io
import json
import re
import shutil
import signal

import pytest
from django.core.management import CommandError, call_command

from benchmarks.common import DATA
from muster.jobs.models import Job
from recruit.models import Crowd, Pool, Post
from tests.processes import ROOT, Site, wait_for
from tests.recruit.app.community import BIRDERS, POSTS, assert_consistent, post, write_posts


def muster(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def test_ingest_then_crowd(db, tmp_path):
    file = write_posts(tmp_path / "posts.jsonl", POSTS)
    for added in (48, 0):
        counts = json.loads(muster("ingest", file, "--pool", "Village", "--json"))
        assert counts == {"added": added, "skipped": 48 - added, "posts": 48, "people": 8}
    result = json.loads(muster("crowd", "bird", "--pool", "Village", "-k", 4, "--json"))
    assert (result["query"], set(result["crowd"])) == ("bird", BIRDERS)
    assert result["ms"] > 0
    assert "Ada Finch" in muster("crowd", "bird", "--pool", "Village")
    assert not Crowd.objects.exists()
    assert not Job.objects.filter(state__in=Job.UNFINISHED).exists()


def test_a_file_of_queries(pool, tmp_path):
    (tmp_path / "topics.txt").write_text("\ufeffjazz\r\n\r\nxylophonist\r\n")
    output = muster("crowd", "--queries", tmp_path / "topics.txt", "--pool", "Village", "--method", "kwm")
    crowds = {line["query"]: set(line["crowd"]) for line in map(json.loads, output.splitlines())}
    assert crowds == {"jazz": {"gus", "hana"}, "xylophonist": set()}


def test_flags_choose_the_columns_and_the_date_order(db, tmp_path):
    (tmp_path / "odd.csv").write_text("Wer,Was,date\nann,An owl,01/02/2024\n")
    command = ["ingest", tmp_path / "odd.csv", "--pool", "Odd"]
    for advice, flags in [
        ("--column", ["--column=author=Wer", "--column=text=Was"]),
        ("--day-first", ["--month-first"]),
    ]:
        with pytest.raises(CommandError, match=advice):
            muster(*command)
        assert not Pool.objects.exists()
        command += flags
    muster(*command)
    assert Post.objects.get().posted_at.day == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["crowd", "bird", "--pool", "Nowhere"], "no pool “Nowhere”. There is: Village"),
        (["crowd", "", "--pool", "Village"], "topic"),
        (["crowd", "--pool", "Village"], "either a topic"),
        (["crowd", "bird", "--pool", "Village", "-k", "0"], "from 1 to"),
        (["crowd", "--queries", "missing.txt", "--pool", "Village"], "missing.txt"),
        (["ingest", "missing.csv", "--pool", "New"], "missing.csv"),
        (["person", "erase", "ada", "--pool", "Village"], "--yes"),
        (["person", "export", "nobody", "--pool", "Village"], "Nobody in Village"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(pool, arguments, message):
    with pytest.raises(CommandError, match=message):
        muster(*arguments)
    assert (Pool.objects.count(), Post.objects.count()) == (1, 48)


def test_crowd_rebuilds_a_lost_index_and_says_so(pool, capsys):
    shutil.rmtree(pool.folder)
    assert "Ada Finch" in muster("crowd", "bird", "--pool", "Village")
    assert "Rebuilding" in capsys.readouterr().err


def test_exporting_and_erasing_a_person(pool):
    assert len(json.loads(muster("person", "export", "ada", "--pool", "Village"))["pools"][0]["posts"]) == 6
    muster("person", "erase", "ada", "--pool", "Village", "--yes")
    assert not pool.people.filter(author_id="ada").exists()
    assert_consistent(pool)


@pytest.mark.processes
def test_ingest_after_a_real_kill(tmp_path):
    """Large enough to start a second process, and for the kill to land among the batches."""
    padding = "lorem ipsum " * 15
    file = write_posts(tmp_path / "big.jsonl", (post(n % 500, f"{padding}{n}") for n in range(40_000)))
    with Site(tmp_path) as site:
        site.python("")
        database, command = site.home / "muster.sqlite3", ["ingest", file, "--pool", "Big", "--json"]
        size = database.stat().st_size
        first = site.start("ingest", ROOT / "manage.py", *command)
        wait_for(lambda: database.stat().st_size > size + 2_000_000)
        assert first.stop(signal.SIGKILL) == -signal.SIGKILL
        site.python(
            "from muster.jobs.models import Job, timezone; Job.objects.update(leased_until=timezone.now())"
        )
        done = site.muster(*command)
    assert json.loads(done.stdout) == {"added": 40_000, "skipped": 0, "posts": 40_000, "people": 500}
    assert done.stderr == "big.jsonl: author from “author”, text from “text”.\n"


@pytest.mark.realdata
@pytest.mark.parametrize("export", ["bluesky", "mastodon", "reddit", "stackexchange"])
def test_real_exports_are_stored_once(db, export):
    file = max(
        (path for path in (DATA / "exports" / export).rglob("*") if path.is_file()),
        key=lambda p: p.stat().st_size,
    )
    first, again = (json.loads(muster("ingest", file, "--pool", export, "--json")) for _ in range(2))
    assert first["added"] == again["posts"] > 0
    assert again["added"] == 0
    assert_consistent(Pool.objects.get())


def test_a_bad_line_of_queries_is_named_before_any_is_answered(pool, tmp_path):
    (tmp_path / "topics.txt").write_text("jazz\n\n-owl\n")
    output = io.StringIO()
    with pytest.raises(CommandError, match=r"topics\.txt, line 3"):
        call_command("crowd", "--queries", tmp_path / "topics.txt", "--pool", "Village", stdout=output)
    assert not output.getvalue()


def test_pools_and_languages_are_named_in_any_case(db, tmp_path):
    file = write_posts(tmp_path / "posts.jsonl", [post("ana", "La energía solar")])
    assert muster("ingest", file, "--pool", "es", "--language", "ES") == (
        "Added 1 post and skipped 0. es has 1 post by 1 person.\n"
    )
    muster("ingest", file, "--pool", "ES")
    assert list(Pool.objects.values_list("name", "language")) == [("es", "es")]
    output = muster("crowd", "la energia solar", "--pool", "Es")
    assert re.search(r"\bana\b", output)
    assert "Too common to search for: la." in output


def test_filters_that_cannot_be_met_say_why(pool):
    for flag, cause in ("--min-posts=-1", "1 or more"), ("--reach=email", "has an e-mail address"):
        with pytest.raises(CommandError, match=cause):
            muster("crowd", "bird", "--pool", "Village", flag)
