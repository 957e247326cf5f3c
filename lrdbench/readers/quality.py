"""Signs that some of a series' numbers are not measurements."""

import math
import re
from collections.abc import Callable

import numpy as np

from lrdbench.core.arrays import Vector

# A sample's index -> where it stands in the user's file.
Place = Callable[[int], str]

_CODE = re.compile(r"-?(99+(\.9+)?|3276[78]|65535|2\.14748e\+09|[\d.]+e\+(20|3\d|30\d))")
_LEAST_FLAT = 16


def suspicions(values: Vector, place: Place) -> list[str]:
    """Warnings, for finite values."""
    if values.size < 4 or values.min() == values.max():
        return []
    return [*_codes(values, place), *_flat_stretch(values, place)]


def _codes(values: Vector, place: Place) -> list[str]:
    codes, rest = [], values
    for extreme in (np.min, np.max):
        while rest.size and _CODE.fullmatch(f"{extreme(rest):g}"):
            codes.append(float(extreme(rest)))
            rest = rest[rest != codes[-1]]
            if len(codes) > 3:
                break
    if not codes or not rest.size:
        return []
    low, high = float(rest.min()), float(rest.max())
    return [
        f"likely_missing_code: {code:g}, far from the other values, stands in "
        f"{(values == code).sum():,} of the samples "
        f"(first at {place(int((values == code).argmax()))})"
        "; list it in na_values if it means missing"
        for code in codes
        if code < 0 <= low or max(low - code, code - high) > (high - low) / 2
    ]


def _flat_stretch(values: Vector, place: Place) -> list[str]:
    same = values[1:] == values[:-1]
    repeats = int(same.sum())
    if repeats < _LEAST_FLAT - 1:
        return []
    starts = np.flatnonzero(np.concatenate([[True], ~same, [True]]))
    lengths = np.diff(starts)
    longest = int(lengths.max())
    # Counts and coarse readings repeat by chance, at the rate that the rest of the series shows.
    rate = (repeats - longest + 2) / (values.size - longest + 2)
    if longest < _LEAST_FLAT or math.log(values.size) + (longest - 1) * math.log(rate) > -7:
        return []
    start = int(starts[lengths.argmax()])
    return [
        f"flat_stretch: {longest:,} samples in a row, from {place(start)}, all equal "
        f"{values[start]:g}; a stuck sensor or a filled gap looks like long memory"
    ]


def unlabelled_total(values: Vector, place: Place) -> list[str]:
    """For finite values in the file's order."""
    if values.size < 5:
        return []
    last, rest = values[-1], values[:-1]
    distinctive = abs(last) > np.abs(rest).max() or (last % 1 and values.size > 20)
    with np.errstate(over="ignore"):
        is_sum = math.isclose(last, rest.sum(), rel_tol=1e-5)
    if not (distinctive and is_sum):
        return []
    return [
        f"possible_totals_row: the last value ({place(values.size - 1)}) is the sum of the others;"
        " set skip_footer: 1 if it is a total"
    ]
