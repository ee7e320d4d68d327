"""Gathering an import's records into batches."""

import pytest

from recruit.services.imports.steps import skip_report
from recruit.services.imports.steps.batches import in_batches
from recruit.sources import PostRecord, Skipped
from recruit.sources.records import Reason
from tests.recruit.app.community import post

POST = PostRecord("table", "ada", None, "A heron", None)


def test_skipped_rows_do_not_part_the_posts_by_which_an_author_is_recognised(small_batches):
    skipped = [Skipped("a.csv", line, Reason.REPOST) for line in range(2, 102)]
    [batch] = in_batches([POST, *skipped, POST])
    assert (len(batch.posts["table", "ada"]), batch.skipped.total) == (2, 100)


@pytest.mark.parametrize("posts_between", [0, 20])
@pytest.mark.parametrize(
    "rows", ["ada:Old ADA:New", "ada:New ada:Old ada:New", "ada:New ADA:Old ada:New", "ADA:Old ada:New ada:"]
)
def test_an_authors_last_name_is_kept_wherever_batches_end(ingest, small_batches, rows, posts_between):
    posts = []
    for author, name in (row.split(":") for row in rows.split()):
        posts.append(post(author, f"Wren {len(posts)}", name=name))
        posts += [post("ben", f"Owl {len(posts)} {n}", name="Ben") for n in range(posts_between)]
    assert ingest(posts).pool.people.get(folded_id="ada").name == "New"


def test_the_reports_of_batches_add_up_to_the_report_of_the_whole(small_batches):
    records, whole, summed = [], skip_report.SkipReport(), skip_report.SkipReport()
    for line in range(1, 60):
        for number in range(line * 10):
            # Some lines hold many skipped items, and some reasons have more lines than are listed.
            skip = Skipped("a.csv", line * 1000 + number, Reason.BAD_ROW, f"Fault {number % 2}")
            for each in (skip, Skipped("b.csv", line // 2, Reason.BOT)):
                records.append(each)
                whole.add(each.reason, 1, each.file, each.line, each.detail)
        records.append(POST)
    for batch in in_batches(records):
        summed.extend(batch.skipped)
    assert summed.entries == whole.entries
