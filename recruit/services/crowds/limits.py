"""At most so many people for each value of an attribute.

The methods can limit one group a person. Here there may be several attributes, and a person with several
values counts towards each, so a crowd that breaks a limit is formed again without the people who do not fit.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

from recruit.formation import FormedCrowd, Options
from recruit.models import Pool
from recruit.services.people import attributes

# An attribute's name, and the key of one of its values.
Group = tuple[str, str]


def form_within(
    pool: Pool, at_most: Mapping[str, int], form: Callable[[Options], FormedCrowd], options: Options
) -> FormedCrowd:
    """People who are pinned or marked right count towards the limits, but keep their seats."""
    if not at_most:
        return form(options)
    groups = _groups_by_person(pool, at_most)
    strictest = min(sorted(at_most), key=at_most.__getitem__)
    one_each = {pk: value for pk, theirs in groups.items() for name, value in theirs if name == strictest}
    options = replace(options, groups=one_each, max_per_group=at_most[strictest])
    kept = {*options.pinned, *options.right}
    while True:
        crowd = form(options)
        seated: set[int] = set()
        counts: Counter[Group] = Counter()
        for pk in (member["person_id"] for member in crowd["members"]):
            if pk in kept or all(counts[group] < at_most[group[0]] for group in groups.get(pk, ())):
                seated.add(pk)
                counts.update(groups.get(pk, ()))
        if len(seated) == len(crowd["members"]):
            return crowd
        full = {group for group, count in counts.items() if count >= at_most[group[0]]}
        no_room = {pk for pk, theirs in groups.items() if not full.isdisjoint(theirs)} - seated
        options = replace(options, taken={*options.taken, *no_room})


def _groups_by_person(pool: Pool, at_most: Mapping[str, int]) -> dict[int, list[Group]]:
    groups: dict[int, list[Group]] = defaultdict(list)
    for name in at_most:
        for pk, values in attributes.values_by_person(pool, name).items():
            groups[pk] += [(name, attributes.value_key(value)) for value in values]
    return groups
