"""Why each person has their seat: their best posts with the matching phrases marked, to show or to export."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from muster.files.exports import Rows
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.formation.results import MatchedPost
from recruit.linking import Linker, find_spans
from recruit.models import Crowd, Pool, Post, Seat
from recruit.services.pools.linkers import current_linking, linker_for

EXCERPT_CHARACTERS = 420
LEAD_CHARACTERS = 100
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


def explained(crowd: Crowd, seats: Sequence[Seat]) -> list[Explained]:
    return list(map(Explained, seats, quotes(crowd.pool, [seat.evidence.get("posts", []) for seat in seats])))


def quotes(pool: Pool, matches: Sequence[Sequence[MatchedPost]]) -> list[list[Quote]]:
    """Each person's best posts, as far as they are still there."""
    linker, posts = linker_for(current_linking(pool)), _best_posts(matches)
    return [
        [
            Quote(post, list(_excerpt(linker, post.text, match["phrases"])))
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
        ]

    return header, map(row, seats)


def _best_posts(matches: Iterable[Sequence[MatchedPost]]) -> dict[int, Post]:
    ids = [match["id"] for theirs in matches for match in theirs]
    return {post.pk: post for post in Post.objects.filter(pk__in=ids)}


def _excerpt(linker: Linker, text: str, phrases: list[str]) -> Iterator[Piece]:
    """The whole of a short post, and of a long one the stretch that has the most matches."""
    spans = find_spans(linker, text, phrases)
    start, end = 0, len(text)
    if end > EXCERPT_CHARACTERS:
        reach = EXCERPT_CHARACTERS - LEAD_CHARACTERS
        firsts = [first for first, _ in spans[:200]]
        best = max(firsts, key=lambda at: sum(at <= other < at + reach for other in firsts), default=0)
        if best > LEAD_CHARACTERS:
            start = text.find(" ", best - LEAD_CHARACTERS, best) + 1 or best
        if (limit := start + EXCERPT_CHARACTERS) < end:
            end = space if (space := text.rfind(" ", best + 1, limit)) > limit - LEAD_CHARACTERS else limit
    if start:
        yield Piece("… ", False)
    for first, last in spans:
        if start <= first and last <= end:
            yield from (Piece(text[start:first], False), Piece(text[first:last], True))
            start = last
    yield Piece(text[start:end] + (" …" if end < len(text) else ""), False)
