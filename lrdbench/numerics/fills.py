"""Gaps that somebody has filled with a straight line or a constant."""

import numpy as np

from lrdbench.core.arrays import Batch, Mask, Vector, read_only
from lrdbench.numerics.compiled import compiled

_SHORTEST = 5
# A straight run is a fill if the series would make one as long by itself less often than this.
_CHANCE = 0.01
_CLOSE = 0.1
# A first pass looks at every so many points, for two in a row that bend this little.
_STRIDE, _FAINT = 12, 0.005


def find_fills(x: Vector) -> Mask:
    """The values that lie inside such runs. x has no NaN, and its values are evenly spaced."""
    filled, levels = np.zeros(x.size, bool), np.unique(x)
    if levels.size < 2 * _SHORTEST:
        return filled
    # A line that was rounded bends by one unit of its last digit.
    rounding = 1.5 * np.diff(levels / 4).min() + 1e-15 * abs(levels[[0, -1]]).max()
    straight = abs(np.diff(x / 4, 2)) <= rounding
    starts, ends = np.flatnonzero(np.diff(straight, prepend=False, append=False)).reshape(-1, 2).T
    long = ends - starts >= _SHORTEST
    for start, end in zip(starts[long], ends[long], strict=True):
        filled[start + 1 : end + 1] = True
    own = ~filled[1:-1]
    if not filled.any() or own.sum() < 4 * _SHORTEST:
        return np.zeros(x.size, bool)
    # Calm spells make straight points come together, hence the square root.
    rate = np.sqrt((straight[own].sum() + 1) / (own.sum() + 1))
    # A series may rest at a limit that its other values come close to, as rain does at zero.
    steps = np.diff(levels / 4)
    limits = levels[[0, -1]][steps[[0, -1]] < _CLOSE * steps.sum()]
    for start, end in zip(starts[long], ends[long], strict=True):
        run = x[start : end + 2] / 4
        curved = abs(run - np.linspace(run[0], run[-1], run.size)).max() > rounding
        usual = np.median(x[start : end + 2]) in limits
        if curved or usual or x.size * rate ** (end - start) > _CHANCE:
            filled[start + 1 : end + 1] = False
    return filled


def without_fills(x: Batch) -> tuple[Batch, dict[int, int]]:
    """NaN for the fills of each row, and their number by row. Only long ones start a search."""
    counts: dict[int, int] = {}
    for row in np.flatnonzero(_nearly_straight(read_only(x))).tolist():
        known = np.flatnonzero(np.isfinite(x[row]))
        with np.errstate(all="ignore"):
            # The running sum of a series that rests at a limit is straight, and is no fill.
            steps = np.diff(x[row, known])
            margin = np.minimum(steps - steps.min(), steps.max() - steps)
            resting = np.append(False, margin <= 1e-9 * np.ptp(steps))
            filled = known[find_fills(x[row, known]) & ~resting]
        if filled.size:
            x = x if counts else x.copy()
            x[row, filled], counts[row] = np.nan, filled.size
    return x, counts


@compiled
def _nearly_straight(x: Batch) -> Mask:
    found = np.empty(len(x), np.bool_)
    for row in range(len(x)):
        least, most, last = np.inf, 0.0, np.inf
        for t in range(0, x.shape[1] - 3, _STRIDE):
            a, b, c, d = x[row, t], x[row, t + 1], x[row, t + 2], x[row, t + 3]
            bend = abs(a - 2 * b + c) + abs(b - 2 * c + d)
            if bend < np.inf:
                least, most, last = min(least, max(bend, last)), max(most, bend), bend
        found[row] = least <= _FAINT * most and most > 0
    return found
