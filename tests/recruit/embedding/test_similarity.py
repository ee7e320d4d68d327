import random

import numpy as np
import pytest

from recruit.embedding import Encoder
from recruit.formation import Options, form_crowd
from recruit.index import DamagedError, Index, write_segment
from recruit.linking import Linker
from tests.recruit.embedding.models import write_model
from tests.recruit.formation.pools import authors, community, english, index_of, posts_of, themes

FAN = [("fan", "A slapshot and the icing"), ("fan", "On the zamboni")]
POSTS = posts_of(community() + FAN)
IDS = {post.author: post.person_id for post in POSTS}


@pytest.fixture
def linker(model):
    return Linker("en", english().graphs, encoder=Encoder(model))


@pytest.fixture
def index(tmp_path, linker):
    return index_of(tmp_path, POSTS, linker)


def test_meaning_finds_people_whom_words_miss(tmp_path, index):
    assert "fan" not in authors(form_crowd(index_of(tmp_path, POSTS, english()), "hockey", 30))
    crowd = form_crowd(index, "hockey", 30)
    members = {member["author"]: member for member in crowd["members"]}
    assert {shown["id"] for shown in members["fan"]["posts"]} == {post.id for post in POSTS[-2:]}
    assert members["hockey0"]["posts"][0]["phrases"]
    assert "idler" not in themes(crowd)


@pytest.mark.parametrize("query", ["xylophone", "heron", "the"])
def test_a_query_that_matches_nobody_gives_an_empty_crowd(index, query):
    assert form_crowd(index, query)["members"] == []


def test_one_match_does_not_seat_its_nearest_strangers(index):
    assert authors(form_crowd(index, "dog")) == ["walker"]


def test_filters_and_senses_hold(index):
    assert "fan" not in authors(form_crowd(index, "hockey", 30, options=Options(exclude=[IDS["fan"]])))
    for sense, theme in ("t:java-coffee", "barista"), ("t:java-language", "coder"):
        assert themes(form_crowd(index, "java", 2, options=Options(senses={"java": sense}))) == [theme] * 2


def test_the_split_of_imports_changes_nothing(tmp_path, linker, index):
    shuffled = index_of(tmp_path, random.Random(0).sample(POSTS, len(POSTS)), linker, segments=7)
    for query in "hockey", "sport", "java":
        assert form_crowd(shuffled, query) == form_crowd(index, query)


def test_products_are_exact(tmp_path, linker, monkeypatch):
    monkeypatch.setattr("recruit.index.pool.VECTORS_AT_ONCE", 50)
    index = index_of(tmp_path, POSTS, linker, segments=3)
    vectors = index.column("vectors").astype(np.int64)
    assert index.products(vectors[-1]).tolist() == (vectors @ vectors[-1]).tolist()


def test_an_empty_pool(linker):
    assert form_crowd(Index([], linker), "hockey")["members"] == []


def test_segments_without_this_model_s_vectors_are_refused(tmp_path, linker, model):
    write_segment(tmp_path / "plain", POSTS[:5], english())
    write_segment(tmp_path / "old", POSTS[:5], linker)
    write_model(tmp_path / "model", seed=1)
    for name in "plain", "old":
        with pytest.raises(DamagedError):
            Index([tmp_path / name], Linker(encoder=Encoder(model)))


def test_floods_and_stuffing_buy_no_seat(tmp_path, linker):
    flood = [("flooder", f"The hockey and the puck of the goalie {n}") for n in range(100)]
    stuffing = [("stuffer", "hockey puck goalie zamboni icing slapshot " * n) for n in range(3, 20)]
    index = index_of(tmp_path, posts_of(community() + flood + stuffing), linker)
    assert themes(form_crowd(index, "hockey", 5)) == ["hockey"] * 5
