"""A topic as the model takes it: weighted terms, and a vector."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from recruit.arrays import Array
from recruit.embedding import quantise
from recruit.formation.query import QueryPhrase, is_paragraph, read_query
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores
from recruit.formation.wise import constants
from recruit.formation.wise.feedback import Feedback
from recruit.formation.wise.forms import with_own_senses, word_forms
from recruit.formation.wise.scorers import Term, WordScorer, affordable, keys_of, postings_budget
from recruit.index import Index
from recruit.language.words import Kind
from recruit.linking import Linker

CONJUNCTIONS = {"and", "or", "e", "en", "et", "o", "oder", "ou", "und", "y"}


@dataclass(frozen=True)
class Topic:
    terms: list[Term]
    word_weights: Array  # Of each word to search for.
    vector: Array | None  # None if the pool has no vectors.
    # The rest is for short topics only.
    phrases: list[QueryPhrase] = field(default_factory=list)
    phrase_covers: list[int] = field(default_factory=list)  # The bits of each phrase's words.
    needs_all: bool = False  # Whether a post should have every word.
    # For a topic made from example people, the BM25 of their own posts.
    example_score: float | None = None

    @property
    def full_score(self) -> float:
        """The BM25 of a post that has the whole topic. Of a paragraph, a part is enough."""
        return self.example_score or float(self.word_weights.sum() * np.sqrt(self.brevity)) or 1.0

    @property
    def related_weight(self) -> float:
        """Related terms and meaning count as much as a short topic's words, but little beside many words."""
        return self.brevity**2 / 2

    def share_of(self, covered: Array) -> Array:
        """Return the share of a short topic's idf that lies in the words with these bits."""
        places = np.minimum(np.arange(len(self.word_weights)), constants.SHORT_TOPIC)
        weights = np.einsum("ij,j->i", covered[:, None] >> places & 1, self.word_weights)
        shares: Array = weights / self.word_weights.sum()
        return shares

    @property
    def brevity(self) -> float:
        """1 for a short topic, falling towards 0 as a paragraph grows."""
        return constants.SHORT_TOPIC / max(len(self.word_weights), constants.SHORT_TOPIC)


def read_topic(scope: Scope, text: str) -> Topic:
    return _paragraph(scope, text) if is_paragraph(scope.index.linker, text) else _short_topic(scope, text)


def topic_of_people(scope: Scope, people: Array) -> Topic:
    """Return what marks out these people's posts, with each person counting alike."""
    index = scope.index
    posts = index.posts_by(people)
    posts = posts[scope.readable(posts)]
    authors = index.authors[posts]
    theirs = PostScores(posts, 1 / np.bincount(authors)[authors])
    feedback = Feedback(index, theirs.where(theirs.best_first(index)[: constants.CANDIDATES]))
    terms = feedback.terms(1, scope.removed_keys) if len(posts) >= constants.FEEDBACK_AUTHORS else []
    # A post or two repeat too little for any phrase to stand out, so they are read like a paragraph.
    terms = terms or feedback.all_terms(scope.removed_keys)
    weights = np.array([term.weight for term in terms])
    own_score = WordScorer(scope, terms).scores(feedback.posts)
    return Topic(terms, weights, feedback.centroid, example_score=float(feedback.mean(own_score)))


def _short_topic(scope: Scope, text: str) -> Topic:
    index = scope.index
    phrases = [with_own_senses(index.linker, phrase) for phrase in read_query(scope, text)]
    words = {key: word for phrase in phrases for key, word in phrase.words.items()}
    # A paragraph never comes here, but hashtags and names can add a few words.
    bits = {key: 1 << min(place, constants.SHORT_TOPIC) for place, key in enumerate(words)}
    weights, terms = _word_terms(index, words, list(bits.values()))
    weight_of = dict(zip(words, weights.tolist(), strict=True))
    covers = [sum({bits[key] for key in phrase.words}) for phrase in phrases]

    longer = _longer_phrases(index.linker, text)[0] | {phrase.key: phrase.text for phrase in phrases}
    longer = {key: spelling for key, spelling in longer.items() if key not in words}
    frequencies = index.frequencies(np.fromiter(longer, np.uint64))
    terms += map(Term, longer, longer.values(), (index.idf(frequencies) / 2).tolist())
    # A hashtag without capitals cannot be split, so it stands for its phrase and for all its words.
    for phrase, covered in zip(phrases, covers, strict=True):
        if phrase.tag != phrase.key:
            parts = [weight_of[key] for key in phrase.words]
            terms.append(Term(phrase.tag, phrase.text.replace(" ", ""), sum(parts) + max(parts), covered))
    vector = vector_of(index, " ".join(phrase.text for phrase in phrases))
    needs_all = len(words) > 1 and not _is_list(index.linker, text)
    return Topic(terms, weights, vector, phrases, covers, needs_all)


def _paragraph(scope: Scope, text: str) -> Topic:
    index, language = scope.index, scope.index.linker.language
    written = [word.lower() for word in language.words(text) if language.kind(word) == Kind.CONTENT]
    keys, first, counts = np.unique(language.keys(written), return_index=True, return_counts=True)
    words = dict(zip(keys.tolist(), (written[place] for place in first), strict=True))
    longer, longer_counts = _longer_phrases(index.linker, text)
    texts, counts = words | longer, np.append(counts, longer_counts)
    frequencies = index.frequencies(np.fromiter(texts, np.uint64))
    weights = (1 + np.log(counts)) * index.idf(frequencies)
    terms = list(map(Term, texts, texts.values(), weights.tolist()))
    # Reading more postings than there are posts would take long, and the commonest words add little.
    kept = affordable(frequencies, max(postings_budget(), index.post_count))
    # A paragraph's own coinages, which nobody else has used, say nothing of how well a post matches it.
    word_weights = weights[: len(words)][frequencies[: len(words)] > 0]
    return Topic([terms[at] for at in kept if frequencies[at]], word_weights, vector_of(index, text))


def _word_terms(index: Index, words: dict[int, str], covers: Sequence[int]) -> tuple[Array, list[Term]]:
    """Return each word's weight, and the terms for the forms in which the pool has the words."""
    forms = word_forms(index, words)
    owners = np.arange(len(words)).repeat([len(terms) for terms in forms])
    terms = [term for each in forms for term in each]
    frequencies = np.bincount(owners, index.frequencies(keys_of(terms)), len(words))
    weights = index.idf(np.minimum(frequencies, index.post_count))
    owned = zip(terms, owners.tolist(), strict=True)
    return weights, [term._replace(weight=weights[owner], covers=covers[owner]) for term, owner in owned]


def _longer_phrases(linker: Linker, text: str) -> tuple[dict[int, str], Array]:
    """Return the text's phrases of several words, by key, and how often it has each."""
    if text.strip(", ").isalpha() and text.isascii() and text[1:].islower():  # One plain word.
        return {}, np.empty(0, np.int64)
    links = linker.link([text])
    spellings = links.spelling_of[links.spelling_of >= len(links.words)]
    keys, first, counts = np.unique(links.keys[spellings], return_index=True, return_counts=True)
    return dict(zip(keys.tolist(), map(links.spell, spellings[first]), strict=True)), counts


def _is_list(linker: Linker, text: str) -> bool:
    """Whether the topic is single words of which any will do, as in "banking and finance"."""
    separated = (word.lower() in CONJUNCTIONS or not word for word in linker.language.words(text))
    return all(first or second for first, second in pairwise(separated))


def vector_of(index: Index, text: str, left_out: Collection[int] = ()) -> Array | None:
    """Return a vector of the kind that posts have. A static one ignores the words with these keys."""
    linker, language = index.linker, index.linker.language
    if index.has_vectors and linker.encoder and text:
        return np.asarray(linker.encoder.encode([text])[0])
    words = [word for word in language.words(text) if language.kind(word) == Kind.CONTENT]
    words = [
        word for word, key in zip(words, language.keys(words).tolist(), strict=True) if key not in left_out
    ]
    if not (index.has_vectors and linker.word_vectors and words):
        return None
    return quantise(linker.word_vectors.of_words(words).sum(axis=0))
