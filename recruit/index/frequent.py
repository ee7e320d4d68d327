"""The phrases that a pool uses most."""

import numpy as np

from recruit.index.pool import Index

# A phrase that is used this much is likely to be worth a look-up, and to be nobody's private remark.
FEWEST_USES = 2


def frequent_phrases(index: Index, limit: int) -> list[str]:
    """The phrases in most posts, with those that the graphs lack first."""
    keys, which = np.unique(index.column("keys"), return_inverse=True)
    frequencies = np.bincount(
        which, np.concatenate([np.diff(part.postings.bounds) for part in index.segments])
    )
    keys, frequencies = keys[frequencies >= FEWEST_USES], frequencies[frequencies >= FEWEST_USES]
    return index.spell(keys[np.lexsort((-frequencies, index.linker.knows(keys)))[:limit]])
