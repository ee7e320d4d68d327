"""Mixing an embedding model's view of the posts into a topic."""

from dataclasses import replace

import numpy as np

from recruit.embedding import UNIT
from recruit.formation.query import QueryPhrase
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores, mix
from recruit.formation.senses import in_sense
from recruit.formation.topic import Topic, yardstick
from recruit.formation.tuning import Tuning

# A post is evidence in itself if its cosine with the query is this far above the median post's.
LEAST_LEAD = 0.35


def with_similarity(scope: Scope, phrases: list[QueryPhrase], topic: Topic, tuning: Tuning) -> Topic:
    """Some post is always the nearest, even to nonsense, so a topic that no words match is left empty."""
    index, encoder = scope.index, scope.index.linker.encoder
    if encoder is None or not len(topic.qualifying):
        return topic
    query = encoder.encode([" ".join(phrase.text for phrase in phrases)])[0]
    posts = np.arange(index.post_count)
    cosines = PostScores(posts, index.products(query) / UNIT**2).where(scope.readable(posts))
    leads = PostScores(cosines.posts, cosines.scores - np.median(cosines.scores))
    leads = leads.where(leads.scores > 0)
    similar = leads.times(index.prose[leads.posts])
    for phrase in phrases:
        similar = in_sense(scope, phrase, similar)
    similar = similar.times(1 / yardstick(scope, similar))

    def blend(by_words: PostScores) -> PostScores:
        both = mix([(by_words, 1 - tuning.similar_share), (similar, tuning.similar_share)])
        return both.times(1 / yardstick(scope, both))

    qualifying = np.concatenate([topic.qualifying, leads.posts[leads.scores > LEAST_LEAD]])
    return replace(topic, posts=blend(topic.posts), direct=blend(topic.direct), qualifying=qualifying)
