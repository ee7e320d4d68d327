"""At most so many people for each value of an attribute.

The methods can limit one group a person. Here there may be several attributes, and a person with several
values counts towards each, so a crowd that breaks a limit is formed again without the people who do not fit.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from recruit.formation import FormedCrowd, Options
from recruit.models import Pool
from recruit.services.people import attributes
from recruit.services.people.attribute_values import value_key

# An attribute's name, and the key of one of its values.
Group = tuple[str, str]


def form_within(
    pool: Pool, at_most: Mapping[str, int], form: Callable[[Options], FormedCrowd], options: Options
) -> FormedCrowd:
    """People who are pinned or marked right count towards the limits, but keep their seats."""
    if not at_most:
        return form(options)
    limited = {name: attributes.values_in(pool, name) for name in at_most}
    strictest = min(sorted(at_most), key=at_most.__getitem__)
    options = replace(options, groups=limited[strictest].one_for_each(), max_per_group=at_most[strictest])
    kept = {*options.pinned, *options.right}
    while True:
        crowd = form(options)
        seated: set[int] = set()
        counts: Counter[Group] = Counter()
        for pk in (member["person_id"] for member in crowd["members"]):
            groups = [(name, value_key(value)) for name, values in limited.items() for value in values.of(pk)]
            if pk in kept or all(counts[group] < at_most[group[0]] for group in groups):
                seated.add(pk)
                counts.update(groups)
        if len(seated) == len(crowd["members"]):
            return crowd
        no_room: set[int] = set()
        for name, values in limited.items():
            full = {key for _, key in counts if counts[name, key] >= at_most[name]}
            no_room |= values.people_with(full)
        options = replace(options, taken={*options.taken, *(no_room - seated)})
