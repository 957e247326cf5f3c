"""Runs of equal values that are no measurements."""

import math

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.core.missing_codes import Place

_LEAST_FLAT = 16


def flat_stretch(values: Vector, place: Place) -> list[str]:
    """Describe the longest run of equal values, if it is too long to be chance."""
    same = values[1:] == values[:-1]
    repeats = int(same.sum())
    if repeats < _LEAST_FLAT - 1:
        return []
    starts = np.flatnonzero(np.concatenate([[True], ~same, [True]]))
    lengths = np.diff(starts)
    longest = int(lengths.max())
    start = int(starts[lengths.argmax()])
    # Counts and coarse readings repeat by chance, at the rate that the rest of the series shows,
    # or more often if the value is the commonest, as zero is among rare events.
    share = (np.count_nonzero(values == values[start]) - longest) / (values.size - longest + 2)
    rate = max(share, (repeats - longest + 2) / (values.size - longest + 2))
    if longest < _LEAST_FLAT or math.log(values.size) + (longest - 1) * math.log(rate) > -7:
        return []
    return [f"{longest:,} samples in a row, from {place(start)}, all equal {values[start]:g}"]
