"""Which sense of a phrase is meant, and which of the graph's phrases under it the pool confirms."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, distinct, locate, without
from recruit.formation.query import Meaning, QueryPhrase
from recruit.formation.results import Phrase
from recruit.formation.scope import Scope
from recruit.formation.wise import constants
from recruit.formation.wise.feedback import Feedback, select_terms
from recruit.formation.wise.forms import with_own_senses
from recruit.formation.wise.scorers import MeaningScorer, Term, WordScorer, direction_of, resemble
from recruit.formation.wise.topic import Topic, vector_of
from recruit.index import Index
from recruit.language.words import Kind


class ExpandedSense(NamedTuple):
    """A sense of a phrase, with the other phrases that go with it."""

    meaning: Meaning
    narrower: Array  # The sorted keys of its other names, and of the concepts under it or in its domain.
    priors: Array  # How likely each of those is to be meant so.
    clues: Array  # Those keys, the names of the concepts above it, and the words of its gloss.


def senses_of(index: Index, phrase: QueryPhrase, meanings: list[Meaning]) -> list[ExpandedSense]:
    own = np.array([phrase.key, phrase.tag, *phrase.words], np.uint64)
    return [_sense(index, meaning, own, constants.CANDIDATES // len(meanings)) for meaning in meanings]


def supported_sense(senses: list[ExpandedSense], feedback: Feedback) -> ExpandedSense | None:
    """Return the sense that the posts clearly point to. Without one, the pool's own usage stands."""
    if not senses:
        return None
    clues = [feedback.lifts(sense.clues) for sense in senses]
    # One clue can be a coincidence, as "spoken" is for the dialogue of a play, so rival senses need a second.
    supports = [feedback.support(lifts.without_first() if len(senses) > 1 else lifts) for lifts in clues]
    best = int(np.argmax(supports))
    # That is reached if half of the posts have a clue that is e times as common among them as in the pool.
    return senses[best] if supports[best] >= 1 / 2 else None


def lacks_chosen_sense(index: Index, phrase: QueryPhrase, feedback: Feedback) -> bool:
    """Whether the requester chose a sense in which even the best posts do not seem to use the phrase."""
    if not (phrase.settled and phrase.meanings) or phrase.posts < constants.FEEDBACK_AUTHORS:
        return False
    return supported_sense(senses_of(index, phrase, phrase.meanings), feedback) is None


def expand(scope: Scope, topic: Topic, feedback: Feedback) -> tuple[list[Phrase], list[Term]]:
    """Return the topic's phrases, each with any chosen or supported sense, and the graphs' terms."""
    index, phrases, terms = scope.index, [], dict[int, Term]()
    left_out = scope.removed_keys | {term.key for term in topic.terms}
    for phrase, covers in zip(topic.phrases, topic.phrase_covers, strict=True):
        senses = senses_of(index, phrase, phrase.meanings)
        sense = supported_sense(senses, feedback) if phrase.posts else None
        sense = senses[0] if senses and phrase.settled else sense
        shown = sense and sense.meaning in with_own_senses(index.linker, phrase, strict=True).meanings
        phrases.append(phrase.describe(sense.meaning if sense and shown else None))
        if not senses:
            continue
        # So few posts can confirm nothing, and then the graph's word is taken.
        if phrase.posts < constants.FEEDBACK_AUTHORS:
            found = _trusted_terms(index, sense or max(senses, key=partial(_presence, index)))
        else:
            found = _confirmed_terms(senses, feedback)
        share = len(phrase.words) / len(topic.word_weights)
        terms |= {
            term.key: term._replace(weight=share * term.weight, covers=covers)
            for term in found
            if term.key not in left_out
        }
    return phrases, list(terms.values())


def _trusted_terms(index: Index, sense: ExpandedSense) -> list[Term]:
    frequencies = index.frequencies(sense.narrower)
    used = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]
    weights = sense.priors * index.idf(frequencies)
    return select_terms(index, sense.narrower[used], frequencies[used], weights[used])


def _confirmed_terms(senses: list[ExpandedSense], feedback: Feedback) -> list[Term]:
    """Each term is confirmed on its own, so the likeliest sense supplies them even if it is not clear."""
    confirmed = [feedback.lifts(sense.narrower) for sense in senses]
    priors = np.array([sense.meaning.prior for sense in senses])
    lifts = confirmed[np.argmax(np.sqrt(priors) * [each.log_lifts.sum() for each in confirmed])]
    weights = np.minimum(lifts.log_lifts, 2) * feedback.index.idf(lifts.frequencies)
    return select_terms(feedback.index, lifts.keys, lifts.frequencies, weights)


def in_chosen_sense(scope: Scope, phrase: QueryPhrase) -> Scope:
    """Leave unread the posts that use a phrase in another sense than the requester chose."""
    if not (phrase.settled and phrase.meanings):
        return scope
    senses = senses_of(scope.index, phrase, phrase.offered)
    posts = distinct(scope.postings(np.array([phrase.key, phrase.tag, *phrase.words], np.uint64)).posts)
    clue_scores = np.stack([_clue_scorer(scope, sense).scores(posts) for sense in senses])
    own, best = clue_scores[phrase.offered.index(phrase.meanings[0])], clue_scores.max(axis=0)
    if len(senses) == 1 and not best.any():
        return scope
    # A gloss has everyday words that turn up anywhere, so a post's meaning must point the same way.
    possible = (own == best) & _nearest_in_meaning(scope, phrase, posts)
    return scope.without(posts[~(possible & resemble(scope, posts, possible & (own > 0)))])


def _nearest_in_meaning(scope: Scope, phrase: QueryPhrase, posts: Array) -> Array:
    """Return a mask of the posts that are nearer to the chosen sense's description than to any other's."""
    cosines = np.zeros((len(phrase.offered), len(posts)))
    for row, (graph, concept, _) in enumerate(phrase.offered):
        near = [concept, *graph.broader.row(concept), *graph.related.row(concept)]
        text = ", ".join([*map(graph.names.text, near), graph.glosses.text(concept)])
        if (vector := vector_of(scope.index, text, left_out=phrase.words)) is not None:
            cosines[row] = MeaningScorer(scope, direction_of(scope.index, vector)).scores(posts)
    own = cosines[phrase.offered.index(phrase.meanings[0])]
    nearest: Array = (own == cosines.max(axis=0)) & (own >= own.max(initial=0) / 2)
    return nearest


def _sense(index: Index, meaning: Meaning, own: Array, most_concepts: int) -> ExpandedSense:
    graph, concept, _ = meaning
    aliases, _ = graph.aliases.places(graph.below(np.array([concept]), most_concepts))
    keys, which = np.unique(graph.aliases.values[aliases], return_inverse=True)
    priors = np.bincount(which, graph.alias_priors[aliases])
    likely = priors >= constants.FLOOR
    likely[locate(keys, own)[1]] = False

    language = index.linker.language
    above = graph.aliases.take(
        np.concatenate([graph.broader.row(concept), graph.related.row(concept)])
    ).values
    gloss = [
        word
        for word in re.findall(r"\w+", graph.glosses.text(concept))
        if language.kind(word) == Kind.CONTENT
    ]
    clues = without(distinct(np.concatenate([keys[likely], above, language.keys(gloss)])), own)
    return ExpandedSense(meaning, keys[likely], priors[likely], clues)


def _presence(index: Index, sense: ExpandedSense) -> float:
    return float(sense.meaning.prior * np.log1p(index.frequencies(sense.narrower).sum()))


def _clue_scorer(scope: Scope, sense: ExpandedSense) -> WordScorer:
    idf = scope.index.idf(scope.index.frequencies(sense.clues))
    return WordScorer(
        scope, [Term(key, "", weight) for key, weight in zip(sense.clues.tolist(), idf, strict=True)]
    )
