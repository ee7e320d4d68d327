"""A forecast is the median of many simulated futures."""

import numpy as np

from collection.estimation.counts import Floats

DRAWS = 500


def median(draws: Floats) -> int:
    return round(float(np.median(draws)))
