"""Types for mined phrases, induced from which of them occur together."""

import numpy as np

from recruit.arrays import Array, locate
from recruit.formation.sampling import Sample

# Ward's distance. Two phrases that keep wholly different company are 1.41 apart.
LEAST_DISTANCE = 1.0


def induce_types(sample: Sample, keys: Array, most: int) -> list[Array]:
    """Groups of phrases that keep the same company in the sample, as places among `keys`, in order."""
    if len(keys) < 2:
        return [np.arange(1)] * len(keys)
    from scipy.cluster.hierarchy import ward

    place = np.full(len(sample.keys), -1)
    place[locate(sample.keys, keys)[1]] = np.arange(len(keys))
    kept = place[sample.columns] >= 0
    uses = np.zeros((len(keys), len(sample.posts.posts)))
    uses[place[sample.columns[kept]], sample.rows[kept]] = 1
    # A long post that has every phrase says little about which belong together.
    uses = _unit_rows(uses / np.sqrt(uses.sum(axis=0) + 1))
    company = np.einsum("ip,jp->ij", uses, uses)
    np.fill_diagonal(company, 0)
    np.fill_diagonal(company, company.max(axis=1) + 1e-6)
    tree = ward(_unit_rows(company))
    merges, distances = tree[:, :2].astype(int), tree[:, 2]
    count = min(int(np.count_nonzero(distances >= LEAST_DISTANCE)) + 1, most)
    groups = {leaf: [leaf] for leaf in range(len(keys))}
    for node, (left, right) in enumerate(merges[: len(keys) - count].tolist(), len(keys)):
        groups[node] = groups.pop(left) + groups.pop(right)
    return [np.sort(group) for group in sorted(groups.values(), key=min)]


def _unit_rows(matrix: Array) -> Array:
    unit: Array = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    return unit
