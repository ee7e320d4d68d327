"""The model's fast parts, beside slow and obvious versions."""

from collections import Counter

import numpy as np
import pytest

from recruit.formation.greedy import greedy, lazy_greedy
from recruit.formation.scope import Options, Scope
from recruit.formation.wise import constants, guards
from recruit.formation.wise.choosing import NewEvidence
from recruit.formation.wise.scorers import Term, WordScorer
from recruit.index.sketches import BINS


def test_word_scores_are_bm25(index, posts):
    weights, language = {"hockey": 2.0, "puck": 0.5, "sport": 1.0}, index.linker.language
    scorer = WordScorer(
        Scope(index, Options()), [Term(language.key(word), word, weight) for word, weight in weights.items()]
    )
    numbers = np.arange(index.post_count)
    for number, post_id, score in zip(numbers, index.column("post_ids"), scorer.scores(numbers), strict=True):
        counts = Counter(posts[post_id - 1].text.split())
        damping = constants.K1 * (1 - constants.B + constants.B * index.relative_lengths[number])
        terms = (
            weight * counts[word] * (constants.K1 + 1) / (counts[word] + damping)
            for word, weight in weights.items()
        )
        assert score == pytest.approx(sum(terms), rel=1e-5)


def test_novelty_is_that_of_comparing_every_pair(index):
    rng = np.random.default_rng(0)
    posts, groups = rng.integers(index.post_count - 40, index.post_count, 60), rng.integers(0, 4, 60)
    sketches = index.take("sketches", posts).reshape(60, 2, BINS)

    def jaccard(first, second):
        filled = [(a, b) for a, b in zip(first, second, strict=True) if a or b]
        return sum(a == b for a, b in filled) / max(len(filled), 1)

    for at, found in enumerate(guards.novelty(index, posts, groups)):
        earlier = sketches[:at][groups[:at] == groups[at]]
        nearest = max((max(map(jaccard, sketches[at], each)) for each in earlier), default=0)
        assert found == pytest.approx(np.clip(2 - 2 * nearest / constants.COPY_SIMILARITY, 0, 1))


@pytest.mark.parametrize("seed", range(3))
def test_lazy_greedy_is_exact_with_shared_texts(seed):
    rng = np.random.default_rng(seed)
    arguments = (
        (300, 4),
        rng.integers(0, 1200, 900),
        rng.integers(0, 200, 900),
        rng.random(900),
        rng.random(4),
    )
    assert lazy_greedy(NewEvidence(*arguments), 30) == greedy(NewEvidence(*arguments), 30)
