"""What a requester decides about a crowd besides its topic. Stored as JSON, so dates are ISO text."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from django.db.models import Q, TextChoices
from django.utils import timezone

from muster.errors import MusterError
from recruit.formation import Options, coauthors
from recruit.index import Index
from recruit.models import Pool
from recruit.models.people import LISTED
from recruit.services.people import attributes


class Reach(TextChoices):
    ANYONE = "", "Anyone"
    SOMEHOW = "somehow", "With an e-mail address, handle or profile"
    EMAIL = "email", "With an e-mail address"


REACHABLE = {Reach.SOMEHOW: ~Q(email="", handle="", url=""), Reach.EMAIL: ~Q(email="")}


@dataclass(frozen=True)
class CrowdChoices:
    senses: dict[str, str] = field(default_factory=dict)  # A phrase to a sense's key, or to "" for none.
    dropped: list[str] = field(default_factory=list)  # Keys of subtopics.
    removed: list[str] = field(default_factory=list)  # Phrases that may not be added to the topic.
    # These six hold ids of people, and `Crowd.PEOPLE_CHOICES` names them.
    examples: list[int] = field(default_factory=list)
    right: list[int] = field(default_factory=list)
    wrong: list[int] = field(default_factory=list)
    pinned: list[int] = field(default_factory=list)
    excluded: list[int] = field(default_factory=list)
    coauthors_of: list[int] = field(default_factory=list)  # Their co-authors are excluded.
    # These three are keyed by the name of an attribute.
    only: dict[str, list[str]] = field(default_factory=dict)  # A person needs one of these values.
    without: dict[str, list[str]] = field(default_factory=dict)  # A person may have none of these.
    at_most: dict[str, int] = field(default_factory=dict)  # The most people who may share a value.
    since: str = ""
    until: str = ""  # Both days count.
    min_posts: int = 1
    reach: str = ""

    def options(self, pool: Pool, index: Index) -> Options:
        allowed = self._allowed(pool)
        # Their posts are still read, so that leaving out a field's authors does not change what it is about.
        refused = {*self.excluded, *self.excluded_coauthors(index), *self._filtered_out(pool)}
        # Somebody who was marked right and fails a filter loses their seat, but still shows what is wanted.
        right = [pk for pk in self.right if pk not in refused and (allowed is None or pk in allowed)]
        return Options(
            senses=self.senses,
            dropped=self.dropped,
            removed=self.removed,
            examples=[*self.examples, *(pk for pk in self.right if pk not in right)],
            right=right,
            wrong=self.wrong,
            pinned=self.pinned,
            exclude=pool.departed,
            allowed=allowed,
            taken=refused,
            since=_midnight(self.since, "since", days_later=0),
            until=_midnight(self.until, "until", days_later=1),
            min_posts=self.min_posts,
        )

    def excluded_coauthors(self, index: Index) -> set[int]:
        """Return the people who are out only as co-authors. A later pin or mark lets one of them in."""
        if not self.coauthors_of:
            return set()
        return set(coauthors(index, self.coauthors_of)) - {*self.excluded, *self.pinned, *self.right}

    def _allowed(self, pool: Pool) -> set[int] | None:
        if self.reach not in Reach.values:
            raise MusterError(f"Choose who can be reached from {', '.join(REACHABLE)}.", field="reach")
        filters = [attributes.people_with(pool, name, values) for name, values in self.only.items()]
        if self.reach:
            people = pool.people.filter(LISTED, REACHABLE[Reach(self.reach)])
            if not (reachable := set(people.values_list("pk", flat=True))):
                what = Reach(self.reach).label.removeprefix("With ")
                raise MusterError(
                    f"Nobody in {pool} has {what}. Add addresses, or choose anyone.", field="reach"
                )
            filters.append(reachable)
        return set.intersection(*filters) if filters else None

    def _filtered_out(self, pool: Pool) -> set[int]:
        return {
            pk for name, values in self.without.items() for pk in attributes.people_with(pool, name, values)
        }


def _midnight(day: str, name: str, days_later: int) -> datetime | None:
    if not day:
        return None
    try:
        moment = datetime.combine(date.fromisoformat(day) + timedelta(days_later), time())
    except (ValueError, OverflowError):
        raise MusterError(f"“{day}” is not a date. Write it as 2024-12-31.", field=name) from None
    return timezone.make_aware(moment)
