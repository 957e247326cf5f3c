"""Signs that some of a series' numbers are not measurements: missing-value codes, flat stretches.

The file reader and `estimate` both use these, and each gives its own advice.
"""

import math
import re
from collections.abc import Callable

import numpy as np

from lrdbench.core.arrays import Batch, Mask, Vector

# A sample's index -> where it stands in the user's data.
Place = Callable[[int], str]

_CODE = re.compile(r"-?(99+(\.9+)?|3276[78]|65535|2\.14748e\+09|[\d.]+e\+(20|3\d|30\d))")
_SMALLEST_CODE = 98.9
_LEAST_FLAT = 16


def worth_checking(x: Batch, lowest: Vector, highest: Vector) -> Mask:
    """A quick pass that clears nearly every row in which the checks below would find nothing."""
    # Any flat stretch that is long enough holds one of these pairs of neighbours.
    step = _LEAST_FLAT - 1
    suspect = (x[:, :-1:step] == x[:, 1::step]).any(axis=1)
    for extremes in (lowest, highest):
        rows = np.flatnonzero(abs(extremes) > _SMALLEST_CODE)
        suspect[rows] |= np.array([_is_code(value) for value in extremes[rows].tolist()], bool)
    return suspect


def _is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:g}"))


def missing_codes(values: Vector, place: Place) -> list[str]:
    """Describe each value, such as -9999, that probably means "missing". Values are finite."""
    codes, rest = [], values
    for extreme in (np.min, np.max):
        while rest.size and _is_code(extreme(rest)):
            codes.append(float(extreme(rest)))
            rest = rest[rest != codes[-1]]
            if len(codes) > 3:
                break
    if not codes or not rest.size:
        return []
    low, high = float(rest.min()), float(rest.max())
    return [
        f"{code:g}, far from the other values, stands in {(values == code).sum():,} of the samples "
        f"(first at {place(int((values == code).argmax()))})"
        for code in codes
        if code < 0 <= low or max(low - code, code - high) > (high - low) / 2
    ]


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
