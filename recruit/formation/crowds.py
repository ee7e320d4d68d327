"""The one way in: a query and a method's name, to a crowd."""

from muster.errors import MusterError
from recruit.formation.explain import explain
from recruit.formation.operators import parse_query
from recruit.formation.pin import kwm, pin, pinopt, pinsim
from recruit.formation.query import read_query
from recruit.formation.results import FormedCrowd
from recruit.formation.scope import Options, Scope
from recruit.formation.wise.crowd import wise
from recruit.index import Index

PIN_METHODS = {"pin": pin, "pinopt": pinopt, "pinsim": pinsim, "kwm": kwm}
METHODS = ("wise", *PIN_METHODS)
LARGEST_CROWD = 1000


def form_crowd(
    index: Index, query: str, k: int = 10, method: str = "wise", options: Options | None = None
) -> FormedCrowd:
    if method not in METHODS:
        raise MusterError(f"There is no method “{method}”. Choose from {', '.join(METHODS)}.", field="method")
    scope = Scope(index, options or Options())
    check_size(scope, k)
    parsed = parse_query(scope, query)
    scope = parsed.narrow(scope)
    if method == "wise":
        choice = wise(scope, parsed, k)
    elif parsed.alternatives:
        choice = PIN_METHODS[method](scope, read_query(scope, parsed.text), k)
    else:
        raise MusterError("Only the method wise can work from example people alone.", field="method")
    return explain(scope, query, parsed.text, method, k, choice)


def check_query(index: Index, query: str) -> None:
    """Raise the error that `form_crowd` would raise for this query, if any."""
    parse_query(Scope(index, Options()), query)


def check_size(scope: Scope, k: int) -> None:
    if not 1 <= k <= LARGEST_CROWD:
        raise MusterError(f"A crowd has from 1 to {LARGEST_CROWD:,} people.", field="k")
    if len(scope.pinned) > k:
        raise MusterError(
            f"{len(scope.pinned)} people are pinned, which is more than a crowd of {k}.", field="k"
        )
