"""Asking a pool about a campaign's values. Call these outside a transaction, as `open_index` requires."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from muster.errors import MusterError
from muster.jobs.execution import storable
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.formation import Crowd, targets
from recruit.formation.targets import Affinities, Wanted
from recruit.models import Pool
from recruit.services.choices import Choices
from recruit.services.indexes import open_index


def search(
    actor: Actor,
    pool: Pool,
    query: str,
    target: Sequence[Wanted],
    size: int,
    choices: Choices | None = None,
    *,
    taken: Collection[int] = (),
    at_work: Sequence[Affinities] = (),
) -> Crowd:
    """Form a crowd for a target without storing it. Those `taken` get no seat, but their posts are read."""
    actor.require(Role.VIEWER, pool.workspace_id)
    if not pool.manifest:
        raise MusterError(f"{pool} has no posts yet. Wait for its first import to finish.", field="pool")
    index, options = open_index(pool), (choices or Choices()).options(pool)
    if taken:
        allowed = index.person_ids if options.allowed is None else list(options.allowed)
        options = replace(options, allowed=np.setdiff1d(allowed, list(taken)).tolist())
    try:
        return targets.form_for_target(index, storable(query), target, size, options, at_work)
    except MusterError as error:
        raise MusterError(str(error), field="size" if error.field == "k" else error.field) from None


def affinities(pool: Pool, values: Sequence[Wanted], ids: Collection[int]) -> dict[int, dict[str, float]]:
    """How much each of these people's posts are about each value. Those without posts are left out."""
    if not pool.manifest:
        return {}
    return targets.affinities(open_index(pool), values, ids, Choices().options(pool))


def affinities_of_authors(
    pool: Pool, values: Sequence[Wanted], authors: Collection[str]
) -> dict[str, dict[str, float]]:
    """The same by author id. An id that several sources use is left out, since it could be either's."""
    ids: dict[str, list[int]] = {}
    for pk, author in pool.people.values_list("pk", "author_id").iterator():
        if author in authors:
            ids.setdefault(author, []).append(pk)
    author_of = {pks[0]: author for author, pks in ids.items() if len(pks) == 1}
    return {author_of[pk]: found for pk, found in affinities(pool, values, author_of).items()}
