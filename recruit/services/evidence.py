"""Why each person has their seat: their best posts with the matching phrases marked, to show or to export."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from muster.files.exports import Rows
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.linking import Linker, find_spans
from recruit.models import Crowd, Post, Seat
from recruit.services.linkers import current_linking, linker_for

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
    linker, posts = linker_for(current_linking(crowd.pool)), _best_posts(seats)
    return [
        Explained(
            seat,
            [
                Quote(post, list(_excerpt(linker, post.text, match["phrases"])))
                for match in seat.evidence.get("posts", [])
                if (post := posts.get(match["id"]))
            ],
        )
        for seat in seats
    ]


def table(actor: Actor, crowd: Crowd) -> tuple[list[str], Rows]:
    """The crowd as a header and rows, for export."""
    actor.require(Role.VIEWER, crowd.pool.workspace_id)
    actor.audit("exported the crowd", crowd)
    identity = ["source", "author_id", "name", "handle", "url", "email"]
    header = ["rank", *identity, "score", "matching_posts", "subtopics", "concepts"]
    header += [f"post_{number + 1}" for number in range(POSTS_EXPORTED)]
    seats = list(crowd.seats.select_related("person"))
    posts = _best_posts(seats)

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


def _best_posts(seats: Iterable[Seat]) -> dict[int, Post]:
    ids = [match["id"] for seat in seats for match in seat.evidence.get("posts", [])]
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
