"""The PIN paper's Algorithm 1 in plain Python: every round works out every person's utility afresh."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from recruit.formation import Options
from recruit.formation.pin_query import represent
from recruit.formation.query import read_query
from recruit.formation.scope import Scope
from recruit.formation.scoring import exact
from recruit.index import Index


@lru_cache(maxsize=1)
def by_name(index: Index) -> list[int]:
    """Return every person's number, in the order in which Muster breaks ties."""
    names = index.names(np.arange(len(index.person_ids)))
    return sorted(range(len(names)), key=names.__getitem__)


def prepare(index: Index, text: str, k: int) -> Callable[[], list[int]]:
    """Return the search, to be timed. Loading the profiles is left out of its time, which favours it."""
    scope = Scope(index, Options())
    query = represent(scope, read_query(scope, text))
    worth = dict(zip(query.worth, exact(np.fromiter(query.worth.values(), float)).tolist(), strict=True))
    types = [set(keys.tolist()) for keys in query.type_phrases]
    people, weights = by_name(index), query.weights.tolist()
    keys = list(set(query.worth).union(*types))
    by_number: defaultdict[int, Counter[int]] = defaultdict(Counter)
    phrases, posts, counts = index.postings(np.array(keys, np.uint64))
    for phrase, person, count in zip(phrases, index.authors[posts], counts.tolist(), strict=True):
        by_number[person][keys[phrase]] += count
    # Profiles are built in the order in which the search reads them, for locality in memory.
    profiles = [dict(by_number.get(person, ())) for person in people]
    totals = index.link_totals[people].tolist()

    def uses(person: int) -> list[int]:
        return [sum(count for key, count in profiles[person].items() if key in kind) for kind in types]

    def utility(person: int, covered: set[int]) -> tuple[float, float]:
        """Return similarity times diversity gain. Without a gain, similarity alone breaks the tie."""
        similarity = sum(worth.get(key, 0) * count for key, count in profiles[person].items())
        if not similarity:
            return 0, 0
        by_type = uses(person)
        share = sum(map(float.__mul__, weights, by_type)) / max(totals[person], 1)
        gain = sum(1 for kind, count in enumerate(by_type) if count and kind not in covered)
        return (similarity * share * gain, 0) if gain else (0, similarity)

    def search() -> list[int]:
        left, crowd, covered = list(range(len(people))), [], set[int]()
        for _ in range(k):
            crowd.append(max(left, key=lambda person: utility(person, covered)))
            left.remove(crowd[-1])
            covered |= {kind for kind, count in enumerate(uses(crowd[-1])) if count}
        return [int(index.person_ids[people[place]]) for place in crowd]

    return search
