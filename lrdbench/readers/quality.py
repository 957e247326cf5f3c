"""Signs that some of a series' numbers are not measurements."""

import math

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.numerics.suspicions import Place, flat_stretch, missing_codes


def suspicions(values: Vector, place: Place) -> list[str]:
    """Warnings, for finite values."""
    if values.size < 4 or values.min() == values.max():
        return []
    return [
        f"likely_missing_code: {found}; list it in na_values if it means missing"
        for found in missing_codes(values, place) or _lone_negative(values, place)
    ] + [
        f"flat_stretch: {found}; a stuck sensor or a filled gap looks like long memory"
        for found in flat_stretch(values, place)
    ]


def _lone_negative(values: Vector, place: Place) -> list[str]:
    """As -1 is among counts. In a series of -1, 0 and 1, or of small steps, it is a value."""
    lowest = float(values.min())
    if lowest not in (-1, -9, -9.9):
        return []
    is_lowest = values == lowest
    rest = values[~is_lowest]
    if rest.min() < 0 or np.median(rest) < 3 * abs(lowest):
        return []
    return [
        f"{lowest:g}, the only negative value, stands in {is_lowest.sum():,} of the samples "
        f"(first at {place(int(is_lowest.argmax()))})"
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
