"""The one way in: a query and a method's name, to a crowd."""

from muster.errors import MusterError
from recruit.formation.explain import explain
from recruit.formation.pin import kwm, pin, pinopt, pinsim
from recruit.formation.query import read_query
from recruit.formation.results import Crowd
from recruit.formation.scope import Options, Scope
from recruit.formation.wise import wise
from recruit.index import Index

METHODS = {"wise": wise, "pin": pin, "pinopt": pinopt, "pinsim": pinsim, "kwm": kwm}
LARGEST_CROWD = 1000


def form_crowd(
    index: Index, query: str, k: int = 10, method: str = "wise", options: Options | None = None
) -> Crowd:
    if method not in METHODS:
        raise MusterError(f"There is no method “{method}”. Choose from {', '.join(METHODS)}.", field="method")
    if not 1 <= k <= LARGEST_CROWD:
        raise MusterError(f"A crowd has from 1 to {LARGEST_CROWD:,} people.", field="k")
    scope = Scope(index, options or Options())
    if len(scope.pinned) > k:
        raise MusterError(
            f"{len(scope.pinned)} people are pinned, which is more than a crowd of {k}.", field="k"
        )
    phrases = read_query(scope, query)
    crowd = explain(scope, query, method, k, METHODS[method](scope, phrases, k))
    if crowd["shortfall"] and not phrases:
        crowd["shortfall"] = (
            "The topic has only words that are too common to search for, short numbers or signs."
        )
    return crowd
