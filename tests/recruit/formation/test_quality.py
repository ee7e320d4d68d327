import pytest

from benchmarks.crowds_data import build_index, read_posts, read_queries, score_crowds
from recruit.formation import form_crowd
from recruit.graph import wordnet
from recruit.linking import Linker
from tests.shared_cache import shared_cache

# The results are deterministic. These are just under the figures in docs/recruiting-results.md.
LOWEST_SCORES = {
    "newsgroups": {"precision": 0.88, "subtopics": 0.80},
    "answers": {"precision": 0.40, "subtopics": 0.32},
}


@pytest.mark.realdata
@pytest.mark.parametrize("corpus", LOWEST_SCORES)
def test_wise_keeps_its_documented_precision_and_coverage(tmp_path, corpus):
    linker = Linker("en", [wordnet(shared_cache())], cache=shared_cache())
    index = build_index(tmp_path, read_posts(corpus), linker)
    scores = score_crowds(corpus, [form_crowd(index, query) for query in read_queries(corpus)])
    for measure, lowest in LOWEST_SCORES[corpus].items():
        assert scores[measure] >= lowest, measure
