import random

import numpy as np
import pytest

from recruit.embedding import Encoder
from recruit.formation import Options, form_crowd
from recruit.index import DamagedError, Index, write_segment
from recruit.linking import Linker
from tests.recruit.embedding.models import write_model
from tests.recruit.formation.pools import authors, community, english, index_of, posts_of, sentence, themes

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


def test_many_posts_on_the_broad_theme_do_not_outweigh_one_on_the_topic(tmp_path, linker):
    rng = random.Random(0)
    rows = [(f"fan{n % 5}", sentence(rng, ["goalie", "zamboni", "icing"])) for n in range(150)]
    rows += [(f"baker{n % 5}", sentence(rng, ["bread", "sourdough", "bagel"])) for n in range(150)]
    rows += [("regular", sentence(rng, ["goalie", "zamboni", "slapshot"])) for _ in range(12)]
    rows += [(f"mascot{n}", sentence(rng, ["heron", "puck", "slapshot"])) for n in range(8)]
    index = index_of(tmp_path, posts_of(rows), linker)
    assert themes(form_crowd(index, "heron", 8)) == ["mascot"] * 8


def test_a_narrow_topic_still_needs_all_its_words(tmp_path, linker):
    rng = random.Random(0)
    rows = [(f"half{n % 3}", sentence(rng, ["heron", "bagel"])) for n in range(30)]
    rows += [(f"whole{n}", sentence(rng, ["heron", "sourdough"])) for n in range(3)]
    index = index_of(tmp_path, posts_of(community() + rows), linker)
    assert themes(form_crowd(index, "heron sourdough", 3)) == ["whole"] * 3


def test_a_pool_whose_vectors_do_not_vary(tmp_path, linker):
    index = index_of(tmp_path, posts_of([("fan", "On the zamboni")]), linker)
    assert authors(form_crowd(index, "zamboni")) == ["fan"]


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


def test_the_inverse_covariance_matches_the_reference(tmp_path, linker):
    index = index_of(tmp_path, POSTS, linker, segments=3)
    covariance = np.cov(index.column("vectors").T, bias=True)
    shrunk = covariance + np.eye(len(covariance)) * covariance.diagonal().mean()
    np.testing.assert_allclose(index.inverse_covariance @ shrunk, np.eye(len(shrunk)), atol=1e-9)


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
