"""What the order of a column's numbers shows: a count, a cycle or an even grid, not a measurement.

Each function takes numbers among which none is missing.
"""

import numpy as np

from lrdbench.core.arrays import Vector

# Fewer rows than this can follow a pattern by chance.
LEAST_ROWS = 8
_LEAST_JITTERED = 64


def known(x: Vector) -> Vector:
    return x[~np.isnan(x)]


def is_whole(x: Vector) -> bool:
    return np.array_equal(x, np.rint(x))


def runs_one_way(x: Vector) -> bool:
    """Whether nine steps in ten do not go back, and some go forward."""
    steps = np.diff(x)
    return bool(steps.any() and max((steps >= 0).mean(), (steps <= 0).mean()) >= 0.9)


def is_strict(x: Vector) -> bool:
    steps = np.diff(x)
    return bool((steps > 0).all() or (steps < 0).all())


def is_even(x: Vector, tolerance: float = 0.01) -> bool:
    """Whether they lie on an even grid, apart from rounding, jitter or a few gaps."""
    steps = np.diff(x)
    if x.size < 2 or not is_strict(x):
        return False
    usual = np.median(steps)
    if (np.abs(steps / usual - 1) <= tolerance).mean() >= 0.9:
        return True
    drift = np.abs(x - np.linspace(x[0], x[-1], x.size)).max()
    return bool(x.size >= _LEAST_JITTERED and drift <= abs(usual))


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


def seconds_per_tick(x: Vector) -> float | None:
    """The unit of Unix times from 2001 to 2039, if these could be such, in s, ms, us or ns."""
    for per_second in (1, 1e3, 1e6, 1e9):
        if x.size and 1e9 < x.min() / per_second <= x.max() / per_second < 2.2e9:
            return 1 / per_second
    return None
