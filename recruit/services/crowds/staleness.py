"""What has changed in a pool since a crowd was formed from it."""

from typing import Any

from recruit.models import Crowd, Pool
from recruit.services.people.attributes import imports_with_any
from recruit.services.pools.linkers import current_linking

# The keys of `pool_state`, as users know them.
PARTS = {"pool_posts": "posts", "pool_graphs": "graphs", "pool_attributes": "attributes"}


def pool_state(pool: Pool, with_attributes: bool) -> dict[str, Any]:
    """Return what a crowd's explanation records of its pool. A changed graph has a new folder."""
    state = {"pool_posts": pool.post_count, "pool_graphs": current_linking(pool)["graphs"]}
    if with_attributes:
        state["pool_attributes"] = list(imports_with_any(pool).values_list("pk", flat=True))
    return state


def changed_parts(crowd: Crowd) -> list[str]:
    then = crowd.explanation
    now = pool_state(crowd.pool, with_attributes="pool_attributes" in then)
    return [PARTS[key] for key in now if then.get(key, now[key]) != now[key]]
