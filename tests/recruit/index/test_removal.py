import random
from dataclasses import fields, replace

import numpy as np
import pytest

from recruit.arrays import Ragged
from recruit.index import open_segment, write_segment, write_without
from tests.recruit.formation.pools import english, posts_of

WORDS = [
    "hockey",
    "Hockey",
    "HOCKEY",
    "ice",
    "Ice",
    "oak",
    "oaks",
    "the",
    "1984",
    "big data",
    "Big Data",
    ".",
]
BY_SPELLING = {"spellings", "spelling_counts", "spelling_hashes", "words", "variants"}


@pytest.fixture(scope="module")
def linker():
    return english()


def written(folder, posts, linker):
    write_segment(folder, posts, linker)
    return open_segment(folder, linker)


def facts(segment):
    """Everything in a segment, apart from the order of its words and spellings, which means nothing."""
    found = {}
    for name in {field.name for field in fields(segment)} - BY_SPELLING:
        value = getattr(segment, name)
        parts = (value.bounds, value.values) if isinstance(value, Ragged) else (value,)
        found[name] = [repr(np.asarray(part).tolist()) for part in parts]
    texts = [list(map(segment.words.text, segment.spellings.row(n))) for n in range(len(segment.spellings))]
    keys = segment.keys.repeat(np.diff(segment.spelling_bounds))
    return found, sorted(zip(keys, texts, segment.spelling_counts, segment.spelling_hashes, strict=True))


@pytest.mark.parametrize("seed", range(8))
def test_removing_people_in_turn_gives_the_segment_of_those_who_are_left(tmp_path, linker, seed):
    rng = random.Random(seed)
    rows = [(f"p{rng.randrange(6)}", " ".join(rng.choices(WORDS, k=rng.randrange(7)))) for _ in range(20)]
    posts = posts_of(rows)
    segment, people = written(tmp_path / "all", posts, linker), sorted({post.person_id for post in posts})
    for person in rng.sample(people, len(people) - 1):
        assert write_without(tmp_path / f"without {person}", segment, [person, 99])
        segment = open_segment(tmp_path / f"without {person}", linker)
        posts = [post for post in posts if post.person_id != person]
        assert facts(segment) == facts(written(tmp_path / f"afresh {person}", posts, linker))


def test_no_word_or_name_of_theirs_stays_in_the_file(tmp_path, linker):
    posts = posts_of([("annika", "HoCkEy with zebrafinches, whereupon"), ("bo", "hockey")])
    assert write_without(tmp_path / "rest", written(tmp_path / "all", posts, linker), [posts[0].person_id])
    before, after = ((tmp_path / name / "arrays").read_bytes() for name in ("all", "rest"))
    for trace in (b"annika", b"HoCkEy", b"zebrafinches", b"whereupon"):
        assert (trace in before, trace in after) == (True, False)


def test_a_segment_that_records_too_little_is_left_to_be_built_again(tmp_path, linker):
    segment = written(tmp_path / "all", posts_of([("ann", "oak " * 300), ("bo", "Oak")]), linker)
    assert not write_without(tmp_path / "rest", segment, [1])
    assert not write_without(tmp_path / "rest", replace(segment, variants=None), [2])
    assert not (tmp_path / "rest").exists()


def test_people_can_be_removed_where_no_post_has_a_phrase(tmp_path, linker):
    segment = written(tmp_path / "all", posts_of([("ann", "the"), ("bo", "")]), linker)
    assert write_without(tmp_path / "rest", segment, [1])
    assert open_segment(tmp_path / "rest", linker).person_ids.tolist() == [2]
