"""From a query's phrases to a score for every post on the topic."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from recruit.arrays import Array, locate, without
from recruit.formation.induction import induce_types
from recruit.formation.query import Meaning, QueryPhrase
from recruit.formation.results import Expansion, Phrase
from recruit.formation.sampling import Associates, Sample, best_posts, draw_sample
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores, count_by, mix, score_posts
from recruit.formation.senses import choose_sense, family, in_sense, synonyms
from recruit.formation.tuning import Tuning
from recruit.index.summaries import rarity

GRAPH_PHRASES = 60
PHRASES_TYPED = 100
# A post that does not name the topic is evidence in itself if its expansions bring it to this score.
LEAST_SCORE = 0.3
# Each kind of expansion may read this many postings. Those left out are the commonest, which say least.
POSTINGS_BUDGET = 200_000
# A phrase in fewer posts than this cannot confirm anything, so the graph's word is taken for it.
TOO_RARE = 3
# Scores are measured against the mean of this many of the best posts.
YARDSTICK_POSTS = 30
# What is left of a post's score if it has a phrase's words but not the phrase.
SCATTERED = 0.7
# What a word counts for that only shares a stem with the query's.
SAME_STEM = 0.3


@dataclass(frozen=True)
class Topic:
    phrases: list[Phrase]
    expansions: list[Expansion]
    terms: dict[int, str]  # Every phrase that was looked for, by key.
    own_keys: list[list[int]]  # For each of `phrases`: its key, and those of its words.
    qualifying: Array  # The posts that are evidence in themselves.
    direct: PostScores  # By the query's own words. Here and below, the best posts score about 1.
    posts: PostScores  # With the expansions too.
    associates: Associates  # Everything that goes with the topic, apart from the query's own words.
    types: list[Array]  # Groups of the associates.


def understand(scope: Scope, phrases: list[QueryPhrase], tuning: Tuning) -> Topic:
    index = scope.index
    own = np.array(sorted({key for phrase in phrases for key in phrase.keys}), np.uint64)
    described, parts, samples, from_graph = [], [], [], dict[int, float]()
    named: list[Array] = []
    for phrase in phrases:
        weights = _own_weights(scope, phrase)
        whole = scope.postings(np.array([phrase.key, phrase.tag], np.uint64)).posts
        parts.append(in_sense(scope, phrase, _matches(scope, phrase, weights)))
        samples.append(draw_sample(index, parts[-1], tuning.sample_size))
        others = {word for other in phrases if other is not phrase for word in other.words}
        meaning = choose_sense(phrase, samples[-1], others)
        described.append(phrase.describe(meaning))
        akin = phrase.relatives if len(phrase.words) == 1 else []
        named += [whole, _with_all(scope, phrase.words), scope.postings(np.array(akin, np.uint64)).posts]
        if meaning and tuning.graph_weight:
            terms = _from_graph(samples[-1], meaning, own, phrase.posts < TOO_RARE)
            if same := synonyms(index, phrase, meaning):
                parts.append(_credible(scope, same))
                named.append(parts[-1].posts)
            terms = same | terms
            scale = max([1, *weights.values()])
            from_graph |= {key: weight / scale for key, weight in terms.items()}

    direct = mix([(part, 1) for part in parts])
    direct = direct.times(1 / yardstick(scope, direct))
    related = _credible(scope, from_graph)
    seeds = mix([(direct, 1), (related, tuning.graph_weight)])
    sample = draw_sample(index, seeds, tuning.sample_size) if from_graph or len(phrases) != 1 else samples[0]
    associates = sample.associates(without(sample.shared_phrases(), own))
    types = induce_types(sample, associates.keys[:PHRASES_TYPED], tuning.subtopics)
    chosen = _affordable(associates.frequencies[: tuning.mined_phrases])
    mined = dict(zip(associates.keys[chosen].tolist(), associates.lifts[chosen].tolist(), strict=True))
    similar = _credible(scope, mined)

    shares = [(seeds, 1 - tuning.mined_share), (similar, tuning.mined_share)]
    posts = mix([(part, share / (part.at(sample.posts.posts).sum() or 1)) for part, share in shares])
    posts = posts.times(1 / yardstick(scope, posts))
    strong = posts.where(posts.scores >= LEAST_SCORE).posts
    expanded = (strong[locate(part.posts, strong)[0]] for part in (related, similar))
    qualifying = np.concatenate([*named, *expanded])
    keys = np.array([*own.tolist(), *from_graph, *mined], np.uint64)
    spelled = {key: text for key, text in zip(keys.tolist(), index.spell(keys), strict=True) if text}
    expansions = _expansions(spelled, from_graph, mined)
    own_keys = [phrase.keys for phrase in phrases]
    return Topic(described, expansions, spelled, own_keys, qualifying, direct, posts, associates, types)


def _matches(scope: Scope, phrase: QueryPhrase, weights: dict[int, float]) -> PostScores:
    if phrase.tag == phrase.key:
        return _credible(scope, weights)
    apart = {key: weight for key, weight in weights.items() if key != phrase.tag}
    worded = _credible(scope, apart)
    factors = np.full(len(worded.posts), SCATTERED)
    factors[locate(worded.posts, scope.postings(np.array([phrase.key], np.uint64)).posts)[1]] = 1
    worded = worded.times(factors)
    # A tag without capitals cannot be split, so it stands for the phrase and each of its words.
    tagged = _credible(scope, {phrase.tag: max(sum(apart.values()), weights.get(phrase.tag, 0))})
    extra = PostScores(tagged.posts, np.maximum(tagged.scores - worded.at(tagged.posts), 0))
    return mix([(worded, 1), (extra, 1)])


def _own_weights(scope: Scope, phrase: QueryPhrase) -> dict[int, float]:
    """For those of the phrase's keys that the pool uses."""
    frequencies = scope.index.frequencies(np.array(phrase.keys, np.uint64))
    weights = rarity(scope.index, frequencies)
    akin = np.isin(np.array(phrase.keys, np.uint64), np.array(phrase.relatives, np.uint64))
    # However rare a word with the same stem is, it must not outweigh the query's own.
    weights[akin] = SAME_STEM * np.minimum(weights[akin], weights[~akin].min())
    return dict(compress(zip(phrase.keys, weights.tolist(), strict=True), frequencies))


def _credible(scope: Scope, terms: dict[int, float]) -> PostScores:
    posts = score_posts(scope, terms)
    return posts.times(scope.index.prose.take(posts.posts))


def _with_all(scope: Scope, words: list[int]) -> Array:
    """The posts that have all of several words, wherever they stand."""
    keys = np.unique(np.array(words if len(words) > 1 else [], np.uint64))
    posts, found = count_by(scope.postings(keys).posts)
    complete: Array = posts[found == len(keys)]
    return complete


def _from_graph(sample: Sample, meaning: Meaning, own: Array, on_trust: bool) -> dict[int, float]:
    """Weights for the phrases under a sense that the pool confirms."""
    members = family(meaning)
    keys = without(members.keys, own)
    if on_trust:
        frequencies = sample.index.frequencies(keys)
        best = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]
        keys, frequencies, trust = keys[best], frequencies[best], np.ones(len(best))
    else:
        keys, frequencies, lifts, _ = sample.associates(keys)
        trust = np.minimum(lifts / 2, 1)
    weights = rarity(sample.index, frequencies) * members.priors[locate(members.keys, keys)[1]] * trust
    chosen = _affordable(frequencies[:GRAPH_PHRASES])
    return dict(zip(keys[chosen].tolist(), weights[chosen].tolist(), strict=True))


def _affordable(frequencies: Array) -> Array:
    rarest = np.argsort(frequencies, kind="stable")
    return np.sort(rarest[np.cumsum(frequencies[rarest]) <= POSTINGS_BUDGET])


def yardstick(scope: Scope, posts: PostScores) -> float:
    """What the best posts score."""
    best = best_posts(scope.index, posts, YARDSTICK_POSTS).scores
    return float(best.mean()) if len(best) else 1.0


def _expansions(
    names: dict[int, str], from_graph: dict[int, float], mined: dict[int, float]
) -> list[Expansion]:
    expansions: list[Expansion] = [
        {"phrase": names[key], "weight": round(weight / max(from_graph.values()), 4), "origin": "graph"}
        for key, weight in from_graph.items()
    ]
    expansions += (
        {"phrase": names[key], "weight": round(weight / max(mined.values()), 4), "origin": "pool"}
        for key, weight in mined.items()
        if key not in from_graph
    )
    return expansions
