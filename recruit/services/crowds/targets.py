"""Asking a pool about a campaign's values. Call these outside a transaction, as `open_index` requires."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from muster.text import storable
from muster.workspaces.access import Actor
from recruit.formation import FormedCrowd, Options, targets
from recruit.formation.targets import Affinities, Wanted
from recruit.index import Index
from recruit.models import Pool
from recruit.services.bulk import slices
from recruit.services.crowds.choices import CrowdChoices
from recruit.services.crowds.crowds import run_method
from recruit.services.pools.indexes import open_index


def search(
    actor: Actor,
    pool: Pool,
    query: str,
    target: Sequence[Wanted],
    size: int,
    choices: CrowdChoices | None = None,
    *,
    taken: Collection[int] = (),
    at_work: Sequence[Affinities] = (),
) -> FormedCrowd:
    """Form a crowd for a target without storing it. Those `taken` get no seat, but their posts are read."""

    def form_crowd(index: Index, options: Options) -> FormedCrowd:
        options = replace(options, taken={*options.taken, *taken})
        return targets.form_for_target(index, storable(query), target, size, options, at_work)

    return run_method(actor, pool, choices or CrowdChoices(), form_crowd)


def affinities(pool: Pool, values: Sequence[Wanted], ids: Collection[int]) -> dict[int, dict[str, float]]:
    """How much each of these people's posts are about each value. Those without posts are left out."""
    if not pool.manifest:
        return {}
    return targets.affinities(open_index(pool), values, ids, Options(exclude=pool.departed))


def affinities_of_authors(
    pool: Pool, values: Sequence[Wanted], authors: Collection[str]
) -> dict[str, dict[str, float]]:
    """The same by author id. An id that several sources use is left out, since it could be either's."""
    ids: dict[str, list[int]] = {}
    for some in slices([author for author in set(authors) if author == storable(author)]):
        for pk, author in pool.people.filter(author_id__in=some).values_list("pk", "author_id"):
            ids.setdefault(author, []).append(pk)
    author_of = {pks[0]: author for author, pks in ids.items() if len(pks) == 1}
    return {author_of[pk]: found for pk, found in affinities(pool, values, author_of).items()}
