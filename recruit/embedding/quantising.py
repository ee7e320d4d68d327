"""Vectors as small whole numbers, which take a byte each, and whose products add up the same in any order."""

import numpy as np

from recruit.arrays import Array

UNIT = 127


def quantise(vectors: Array) -> Array:
    """Scale each vector to the length UNIT, and round it. A vector of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    scaled = vectors * (UNIT / np.where(lengths > 0, lengths, 1))
    rounded: Array = np.rint(scaled, out=scaled).astype(np.int8)
    return rounded
