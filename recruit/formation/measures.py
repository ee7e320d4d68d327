"""The measures of section 6.2 of the PIN paper."""

import math

from recruit.formation.results import FormedCrowd


def overlap(crowd: FormedCrowd, baseline: FormedCrowd) -> float:
    """The share of the crowd's members who are in the baseline's too."""
    ours, theirs = ({member["person_id"] for member in each["members"]} for each in (crowd, baseline))
    return len(ours & theirs) / len(ours) if ours else 0.0


def coverage(crowd: FormedCrowd) -> float:
    """The share of the query's types that some member has."""
    covered = [subtopic["coverage"] > 0 for subtopic in crowd["subtopics"]]
    return sum(covered) / len(covered) if covered else 0.0


def entropy(crowd: FormedCrowd) -> float:
    """In bits, how evenly the members spread over the query's types, counting each type that each has."""
    held = [strength["key"] for member in crowd["members"] for strength in member["subtopics"]]
    return sum(
        held.count(key) / len(held) * math.log2(len(held) / held.count(key)) for key in sorted(set(held))
    )
