"""Noticing that a table numbers its authors as an earlier one did, though they may be other people."""

from collections.abc import Mapping

from muster.files.layouts import Layout
from recruit import sources
from recruit.services.imports.questions import CollidingIdsError
from recruit.services.imports.steps.batches import Batch
from recruit.services.imports.steps.identities import StoredPerson, last_person_id
from recruit.services.imports.steps.stored_copies import count_shared, load_posts
from recruit.services.people.recognition import LONG_NUMBER, SERIAL, Identity
from recruit.sources.formats.plain import DEFAULT_NETWORK
from recruit.sources.ids import fold_id

PEOPLE_COMPARED = 50


def table_signature(layout: Layout) -> tuple[object, ...]:
    """Return a key that tables from one tool share, whichever details of their authors they have."""
    return layout["columns"]["author"], layout["columns"]["text"], frozenset(layout["ignored"])


class CollisionCheck:
    """Checks one table. `is_like_earlier` says whether an earlier table had its signature."""

    def __init__(self, layout: Layout, is_like_earlier: bool) -> None:
        self._file, self._is_like_earlier = layout["file"], is_like_earlier
        self._last_earlier_person = last_person_id()
        self._is_decided = False

    def check(self, found: Mapping[Identity, StoredPerson], batch: Batch) -> None:
        """Raise CollidingIdsError unless something shows that these authors are the people found for them."""
        if self._is_decided:
            return
        colliding = {each: row for each, row in found.items() if self._may_collide(row)}
        if not colliding:
            return
        described = colliding.keys() & batch.profiles.keys()
        verdicts = [_details_agree(batch.profiles[each], colliding[each]) for each in described]
        agreeing, differing = verdicts.count(True), verdicts.count(False)
        # Somebody may change both their name and their address, but most people do not.
        is_doubtful = differing >= agreeing if agreeing or differing else self._could_be_chance(colliding)
        if is_doubtful and not _share_posts(colliding, batch, against_details=bool(differing)):
            whose = "people with other names or addresses" if differing else "people from an earlier table"
            raise CollidingIdsError(
                f"{self._file} numbers its authors, and {whose} have the same numbers in this pool. "
                "They may be the same people, or others."
            )
        self._is_decided = True

    def _may_collide(self, person: StoredPerson) -> bool:
        is_from_earlier_table = person.id <= self._last_earlier_person and person.source == DEFAULT_NETWORK
        return is_from_earlier_table and bool(SERIAL.fullmatch(person.author_id.lower()))

    def _could_be_chance(self, colliding: Mapping[Identity, StoredPerson]) -> bool:
        """Whether the ids are short numbers, in tables from different tools or counted from one."""
        numbers = [
            int(author) for _, author in colliding if author.isdecimal() and not LONG_NUMBER.fullmatch(author)
        ]
        return bool(numbers) and (not self._is_like_earlier or min(numbers) <= 1)


def _details_agree(profile: sources.AuthorDetails, person: StoredPerson) -> bool | None:
    """Whether any detail is the same, or None if there is none that both have."""
    pairs = zip(profile.details, person.details, strict=True)
    same = [fold_id(new) == fold_id(old) for new, old in pairs if new and old and new != profile.author]
    return any(same) if same else None


def _share_posts(colliding: Mapping[Identity, StoredPerson], batch: Batch, against_details: bool) -> bool:
    """Whether these authors share a distinctive post with those people, or bring no new post.

    It takes both to outweigh other names or addresses, since strangers can choose one answer in a survey.
    """
    compared = list(colliding.items())[:PEOPLE_COMPARED]
    stored = load_posts([person.id for _, person in compared])
    pairs = [(stored[person.id], batch.rows_of(each)) for each, person in compared]
    are_all_repeats = all(old.possible_copies(post) for old, new in pairs for post in new)
    has_distinctive_post = any(count_shared(old, new) for old, new in pairs)
    if against_details:
        return are_all_repeats and has_distinctive_post
    return are_all_repeats or has_distinctive_post
