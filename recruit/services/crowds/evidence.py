"""Why each person has their seat: their best posts with the matching phrases marked, to show or to export."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from muster.files.exports import Rows
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.formation.results import MatchedPost
from recruit.formation.wise import constants
from recruit.linking import Linker, find_spans
from recruit.models import Crowd, Pool, Post, Seat
from recruit.services.people import attributes
from recruit.services.people.attributes import Attributes
from recruit.services.pools.linkers import current_linking, linker_for

EXCERPT_CHARACTERS = 420
BRIEF_CHARACTERS = 90
POSTS_EXPORTED = 3


class Piece(NamedTuple):
    text: str
    marked: bool


@dataclass(frozen=True)
class Quote:
    post: Post
    pieces: list[Piece]


@dataclass(frozen=True)
class Explained:
    seat: Seat
    quotes: list[Quote]
    attributes: Attributes


def explained(crowd: Crowd, seats: Sequence[Seat], *, brief: bool = False) -> list[Explained]:
    """With `brief`, each person has only a line from their best post."""
    matches = [seat.evidence.get("posts", [])[: 1 if brief else None] for seat in seats]
    theirs = attributes.of_people(crowd.pool, [seat.person_id for seat in seats])
    quoted = quotes(crowd.pool, matches, crowd.query, BRIEF_CHARACTERS if brief else EXCERPT_CHARACTERS)
    return [Explained(seat, each, theirs[seat.person_id]) for seat, each in zip(seats, quoted, strict=True)]


def quotes(
    pool: Pool, matches: Sequence[Sequence[MatchedPost]], topic: str = "", length: int = EXCERPT_CHARACTERS
) -> list[list[Quote]]:
    """Each person's best posts, as far as they are still there."""
    linker, posts = linker_for(current_linking(pool)), _best_posts(matches)
    topic_words = set(linker.language.words(topic.casefold()))
    return [
        [
            Quote(post, list(_excerpt(linker, post.text, match["phrases"], topic_words, length)))
            for match in theirs
            if (post := posts.get(match["id"]))
        ]
        for theirs in matches
    ]


def table(actor: Actor, crowd: Crowd) -> tuple[list[str], Rows]:
    """The crowd as a header and rows, for export."""
    actor.require(Role.VIEWER, crowd.pool.workspace_id)
    actor.audit("exported the crowd", crowd)
    identity = ["source", "author_id", "name", "handle", "url", "email"]
    header = ["rank", *identity, "score", "matching_posts", "subtopics", "concepts"]
    header += [f"post_{number + 1}" for number in range(POSTS_EXPORTED)]
    seats = list(crowd.seats.select_related("person"))
    names = attributes.names_in(crowd.pool)
    theirs = attributes.of_people(crowd.pool, [seat.person_id for seat in seats])
    # The prefix keeps an attribute called “score” or “name” apart from those columns.
    header += [f"attribute_{name}" for name in names]
    posts = _best_posts(seat.evidence["posts"] for seat in seats)

    def row(seat: Seat) -> list[object]:
        evidence = seat.evidence
        texts = [posts[match["id"]].text for match in evidence["posts"] if match["id"] in posts]
        return [
            seat.rank,
            *(getattr(seat.person, field) for field in identity),
            seat.score,
            evidence["matching_posts"],
            "; ".join(evidence["subtopics"]),
            "; ".join(concept["name"] for concept in evidence["concepts"]),
            *(texts + [""] * POSTS_EXPORTED)[:POSTS_EXPORTED],
            *("; ".join(theirs[seat.person_id].get(name, ())) for name in names),
        ]

    return header, map(row, seats)


def _best_posts(matches: Iterable[Sequence[MatchedPost]]) -> dict[int, Post]:
    ids = [match["id"] for theirs in matches for match in theirs]
    return {post.pk: post for post in Post.objects.filter(pk__in=ids)}


def _excerpt(
    linker: Linker, text: str, phrases: list[str], topic_words: set[str], length: int
) -> Iterator[Piece]:
    """The whole of a short post, and of a long one the stretch that has the most matches.

    Phrases that have one of the topic's own words count before those that were added to it.
    """
    spans = find_spans(linker, text, phrases, constants.SAME_MEANING)
    start, end, lead = 0, len(text), length // 4
    if end > length:
        reach = length - lead
        own = [phrase for phrase in phrases if topic_words.intersection(phrase.casefold().split())]
        firsts = [
            first for first, _ in (find_spans(linker, text, own, constants.SAME_MEANING) or spans)[:200]
        ]
        best = max(firsts, key=lambda at: sum(at <= other < at + reach for other in firsts), default=0)
        if best > lead:
            start = text.find(" ", best - lead, best) + 1 or best
        if (limit := start + length) < end:
            end = space if (space := text.rfind(" ", best + 1, limit)) > limit - lead else limit
    if start:
        yield Piece("… ", False)
    for first, last in spans:
        if start <= first and last <= end:
            yield from (Piece(text[start:first], False), Piece(text[first:last], True))
            start = last
    yield Piece(text[start:end] + (" …" if end < len(text) else ""), False)
