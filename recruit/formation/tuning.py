"""The parameters of `wise`. benchmarks/crowds_tuning.py checks them leave-one-corpus-out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    graph_weight: float = 2.0  # Of the graph's expansions, against the query's own phrases.
    mined_share: float = 0.6  # The part of a post's score that comes from mined phrases.
    mined_phrases: int = 20
    sample_size: int = 200  # Posts read to learn what goes with a topic.
    halfway: float = 0.4  # The score, against the topic's best posts, at which a post counts as half.
    enough_direct: float = 5.0  # With this many posts that name the topic, they count as much as the rest.
    half_life_years: float = 2.0
    oldest_weight: float = 0.75  # What the weight of a post fades to.
    subtopics: int = 6
    diversity: float = 0.8  # The part of the objective that rewards covering subtopics.
    similar_share: float = 0.5  # With an embedding model, the part of a post's score that comes from it.
