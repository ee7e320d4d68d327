"""What a requester decides about a crowd besides its topic. Stored as JSON, so dates are ISO text."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from django.db.models import Q, TextChoices
from django.utils import timezone

from muster.errors import MusterError
from recruit.formation import Options
from recruit.models import Pool
from recruit.models.people import LISTED


class Reach(TextChoices):
    ANYONE = "", "Anyone"
    SOMEHOW = "somehow", "With an e-mail address, handle or profile"
    EMAIL = "email", "With an e-mail address"


REACHABLE = {Reach.SOMEHOW: ~Q(email="", handle="", url=""), Reach.EMAIL: ~Q(email="")}


@dataclass(frozen=True)
class CrowdChoices:
    senses: dict[str, str] = field(default_factory=dict)  # A phrase to a sense's key, or to "" for none.
    dropped: list[str] = field(default_factory=list)  # Keys of subtopics.
    pinned: list[int] = field(default_factory=list)
    excluded: list[int] = field(default_factory=list)
    since: str = ""
    until: str = ""  # Both days count.
    min_posts: int = 1
    reach: str = ""

    def options(self, pool: Pool) -> Options:
        if self.reach not in Reach.values:
            raise MusterError(f"Choose who can be reached from {', '.join(REACHABLE)}.", field="reach")
        allowed = None
        if self.reach:
            reachable = pool.people.filter(LISTED, REACHABLE[Reach(self.reach)])
            allowed = list(reachable.values_list("pk", flat=True))
            if not allowed:
                what = Reach(self.reach).label.removeprefix("With ")
                raise MusterError(
                    f"Nobody in {pool} has {what}. Add addresses, or choose anyone.", field="reach"
                )
        return Options(
            senses=self.senses,
            dropped=self.dropped,
            pinned=self.pinned,
            exclude=[*self.excluded, *pool.departed],
            allowed=allowed,
            since=_midnight(self.since, "since", days_later=0),
            until=_midnight(self.until, "until", days_later=1),
            min_posts=self.min_posts,
        )


def _midnight(day: str, name: str, days_later: int) -> datetime | None:
    if not day:
        return None
    try:
        moment = datetime.combine(date.fromisoformat(day) + timedelta(days_later), time())
    except (ValueError, OverflowError):
        raise MusterError(f"“{day}” is not a date. Write it as 2024-12-31.", field=name) from None
    return timezone.make_aware(moment)
