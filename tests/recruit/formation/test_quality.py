import pytest

from benchmarks.crowds_data import build_index, judge, read_posts, read_queries
from recruit.formation import form_crowd
from recruit.graph import wordnet
from recruit.linking import Linker
from tests.shared_cache import shared_cache

BEST_BM25 = {"newsgroups": 0.671, "answers": 0.412}
NOISE = 0.05


@pytest.mark.realdata
def test_wise_stays_level_with_bm25_or_better_on_real_posts(tmp_path):
    linker = Linker("en", [wordnet(shared_cache())], cache=shared_cache())
    for corpus, baseline in BEST_BM25.items():
        index = build_index(tmp_path, read_posts(corpus), linker)
        crowds = [form_crowd(index, query) for query in read_queries(corpus)]
        assert judge(corpus, crowds)["precision"] > baseline - NOISE
