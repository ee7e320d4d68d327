"""Choosing the set of workers whose answers bring the collected mix nearest the target (CrowdDEC, section 4).

Every selector is called as ``selector(dice, target, collected)``:

- ``dice``: the paper's worker model, a matrix of the chance that each worker gives each value at one time
  point. A worker may give nothing, so a row sums to one or less.
- ``target``: the wanted share of each value; zeros are allowed.
- ``collected``: how many entities each value has so far.

It returns a `Selection`, which is never empty. A worker whose row is all zeros is chosen only when every
row is. `best_effort` also takes ``deadline`` in seconds; `enumeration` raises MusterError for more than
`ENUMERATION_LIMIT` workers.
"""

from collection.selection.best_effort import best_effort
from collection.selection.enumeration import ENUMERATION_LIMIT, enumeration
from collection.selection.local_search import local_search
from collection.selection.objective import Selector
from collection.selection.relaxed import relaxed

SELECTORS: dict[str, Selector] = {
    "enumeration": enumeration,
    "best-effort": best_effort,
    "local-search": local_search,
    "relaxed": relaxed,
}
DEFAULT_SELECTOR = "relaxed"
# Enumeration is for experiments: it refuses a crowd of any real size.
LIVE_SELECTORS = [name for name in SELECTORS if name != "enumeration"]
