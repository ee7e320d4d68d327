"""What forming a crowd returns: plain data that can be stored as JSON."""

from typing import Literal, NotRequired, TypedDict


class Sense(TypedDict):
    key: str
    name: str
    gloss: str


class Phrase(TypedDict):
    text: str
    posts: int  # How many posts in the pool have it.
    sense: str | None  # The key of the chosen sense, or None if the phrase is taken as the pool uses it.
    senses: list[Sense]  # Every sense on offer, the likeliest first.


class Expansion(TypedDict):
    phrase: str
    weight: float  # The strongest has 1.
    origin: Literal["graph", "pool"]


class Subtopic(TypedDict):
    key: str
    name: str
    phrases: list[str]
    weight: float  # The weights add up to 1.
    coverage: float  # 0 to 1: the greatest strength that a member has on it.


class Strength(TypedDict):
    key: str
    name: str
    # 0 to 1. For `wise`, the score from their posts on this subtopic. For PIN, against the best candidate.
    strength: float


class MatchedConcept(TypedDict):
    name: str
    posts: int


class MatchedPost(TypedDict):
    id: int
    score: float
    phrases: list[str]  # For `recruit.linking.find_spans`.


class Member(TypedDict):
    person_id: int
    source: str
    author: str
    # For `wise`, from 0 to 1 whatever the topic: one post that has all of it gives about 0.5, and eight 0.67.
    score: float
    pinned: bool
    matching_posts: int
    subtopics: list[Strength]  # This and the next two lists have the strongest first.
    concepts: list[MatchedConcept]
    posts: list[MatchedPost]
    affinities: NotRequired[dict[str, float]]  # In a crowd for a target: about how many posts on each value.


class FormedCrowd(TypedDict):
    query: str
    method: str
    phrases: list[Phrase]
    ignored: list[str]  # The query's words that were not searched for.
    expansions: list[Expansion]
    subtopics: list[Subtopic]
    members: list[Member]  # Those pinned first, then those marked right, then in the order chosen.
    shortfall: str | None  # Why there are fewer members than were asked for.
    weak: bool  # Most members have posts that only touch on the topic. Only `wise` can tell.
