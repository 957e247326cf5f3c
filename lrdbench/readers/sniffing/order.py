"""What the order of a column's numbers shows: an axis, a count or a cycle, not a measurement.

Each function takes numbers among which none is missing.
"""

import numpy as np

from lrdbench.core.arrays import Vector

# Fewer rows than this can follow a pattern by chance.
LEAST_ROWS = 8


def known(x: Vector) -> Vector:
    return x[~np.isnan(x)]


def is_whole(x: Vector) -> bool:
    return np.array_equal(x, np.rint(x))


def share_one_way(x: Vector) -> float:
    """The share of the steps that do not go against the others; 0 if it never moves."""
    steps = np.diff(x)
    return float(max((steps >= 0).mean(), (steps <= 0).mean())) if steps.any() else 0.0


def is_strict(x: Vector) -> bool:
    steps = np.diff(x)
    return bool(steps.size and ((steps > 0).all() or (steps < 0).all()))


def is_even(x: Vector, tolerance: float = 0.01) -> bool:
    """Whether they lie on an even grid, apart from rounding, jitter or a few gaps."""
    steps = np.diff(x)
    if share_one_way(x) < 0.9 or not (usual := np.median(steps)):
        return False
    if (np.abs(steps / usual - 1) <= tolerance).mean() >= 0.9:
        return True
    return bool(x.size >= 64 and np.abs(x - np.linspace(x[0], x[-1], x.size)).max() <= abs(usual))


def counts(x: Vector) -> bool:
    """Whether whole numbers count up or down, perhaps with pauses and fresh starts.

    Packet numbers, months, days, trials and the ids of blocks of rows all do.
    """
    steps = np.diff(x)
    rises, falls = sorted((steps[steps > 0], -steps[steps < 0]), key=len, reverse=True)
    if x.size < 2 * LEAST_ROWS or not rises.size:
        return False
    if not falls.size:
        return bool(np.ptp(rises) == 0 or 16 * rises.size <= x.size)
    starts_afresh = (falls >= np.ptp(x) / 2).mean() >= 0.9 and np.median(falls) > rises.min()
    steady = (rises == rises.min()).mean() >= 0.7
    return bool(rises.size >= max(2 * falls.size, 3) and starts_afresh and steady)


def keeps_pace(x: Vector, times: Vector) -> bool:
    """Whether it is the time again in another unit, as a decimal year is. Either may be missing."""
    if x.size != times.size:
        return False
    both = np.isfinite(x) & np.isfinite(times)
    x, times = x[both], times[both]
    if x.size < 2 or times[0] == times[-1] or not (moves := np.abs(np.diff(x))).any():
        return False
    line = x[0] + (times - times[0]) / (times[-1] - times[0]) * (x[-1] - x[0])
    return bool(np.abs(x - line).max() <= 1.5 * np.median(moves[moves > 0]))
