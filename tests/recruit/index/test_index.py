import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from recruit import arrays
from recruit.formation import profile
from recruit.index import DamagedError, Index, frequent_phrases, write_segment
from recruit.linking import Linker
from tests.recruit.formation.pools import community, english, index_of, posts_of

ROWS = [
    ("ann", "Ice hockey, hockey and Big Data"),
    ("bo", ""),
    ("bo", "Big Data"),
    ("ann", "big data, hockey"),
]


@pytest.fixture(scope="module")
def linker():
    return english()


@pytest.fixture
def segment(tmp_path, linker):
    write_segment(tmp_path / "segment", posts_of(ROWS), linker)
    return tmp_path / "segment"


@pytest.mark.parametrize("segments", [1, 3, 6])
def test_segments_read_as_one_pool(tmp_path, linker, segments):
    index = index_of(tmp_path, posts_of(ROWS), linker, segments)
    keys = np.array([linker.language.key(text) for text in ("hockey", "big data", "oak")], np.uint64)
    phrases, posts, counts = index.postings(keys)
    found = zip(phrases, index.take("post_ids", posts), counts, strict=True)
    assert sorted(found) == [(0, 1, 2), (0, 4, 1), (1, 1, 1), (1, 3, 1), (1, 4, 1)]
    assert index.frequencies(keys).tolist() == [2, 3, 0]
    assert index.spell(keys) == ["hockey", "Big Data", ""]
    assert index.names(index.people([2, 99, 1])) == [("made-up", "bo"), ("made-up", "ann")]


def overwrite(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("name", ["arrays", "header.json"])
@pytest.mark.parametrize(
    "damage",
    [os.remove, overwrite, lambda path: os.truncate(path, 0), lambda path: os.truncate(path, 100)],
)
def test_damage_is_reported(segment, linker, name, damage):
    damage(segment / name)
    with pytest.raises(DamagedError) as caught:
        Index([segment], linker)
    assert caught.value.folder == segment


def test_a_copy_opens(segment, linker, tmp_path):
    shutil.copytree(segment, tmp_path / "copy", copy_function=shutil.copyfile)
    assert Index([tmp_path / "copy"], linker).post_count == 4


def test_a_segment_in_another_language_has_to_be_rebuilt(segment):
    with pytest.raises(DamagedError):
        Index([segment], Linker("de"))


def test_writing_twice_leaves_one_segment_and_no_scratch(segment, linker):
    write_segment(segment, posts_of(ROWS), linker)
    assert list(segment.parent.iterdir()) == [segment]


def test_racing_builders_build_once_and_damage_is_repaired(tmp_path):
    builds = []

    def build():
        builds.append(time.sleep(0.05))
        return {"values": np.arange(3)}

    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: arrays.cached(tmp_path / "cache", build), range(4)))
    assert [result["values"].tolist() for result in results] == [[0, 1, 2]] * 4
    assert len(builds) == 1
    (tmp_path / "cache" / "arrays").unlink()
    assert arrays.cached(tmp_path / "cache", build)["values"].tolist() == [0, 1, 2]


def test_a_profile_has_graph_concepts_mined_ones_and_types(tmp_path, linker):
    posts = posts_of(community())
    index = index_of(tmp_path, posts, linker, 2)
    found = profile(index, next(post.person_id for post in posts if post.author == "tennis0"), limit=6)
    assert {"tennis", "racket"} <= {concept["name"] for concept in found["concepts"]}
    assert [kind["name"] for kind in found["types"]] == ["sport"]
    assert profile(index, 10**9) == {"concepts": [], "types": []}


def test_frequent_phrases_that_the_graphs_lack_come_first(segment, linker):
    phrases = frequent_phrases(Index([segment], linker), 10)
    assert (sorted(phrases[:3]), phrases[3:]) == (["Big", "Big Data", "Data"], ["hockey"])
    assert frequent_phrases(Index([], linker), 10) == []


def test_a_segment_without_phrases_is_passed_over(tmp_path, linker):
    index = index_of(tmp_path, posts_of([("bo", "?"), ("ann", "hockey")]), linker, 2)
    keys = np.array([0, linker.language.key("hockey"), 2**64 - 1], np.uint64)
    assert index.frequencies(keys).tolist() == [0, 1, 0]
    assert index.spell(keys) == ["", "hockey", ""]
    assert index.contents(np.arange(2))[1].tolist() == [keys[1]]
