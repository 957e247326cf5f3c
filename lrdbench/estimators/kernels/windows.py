"""The residual variance of a profile in each window, for statistics other than its plain mean."""

import numpy as np

from lrdbench.core.arrays import Batch, Lengths, Vector
from lrdbench.numerics.compiled import compiled

_EPSILON = float(np.finfo(float).eps)


def window_layout(n: int, scales: Lengths, windows: str) -> tuple[Lengths, Lengths]:
    """For each scale, the distance between the starts of its windows, and their number."""
    steps = np.maximum(scales // 2, 1) if windows == "half_overlap" else scales
    last_start = n - scales - (windows != "forward")
    return steps, last_start // steps + 1


def window_variances(
    profile: Batch, scales: Lengths, order: int, windows: str, both_ends: bool
) -> tuple[Batch, Lengths]:
    """The mean squared residual about a polynomial, and the number of windows of each scale.

    ``profile`` starts with a 0 that is in no window. A row of the result holds the windows of
    each scale in turn. A residual that rounding explains is exactly 0.
    """
    steps, counts = window_layout(profile.shape[1] - 1, scales, windows)
    sides = 1 + both_ends
    return _window_variances(profile, scales, steps, counts, sides, order), counts * sides


@compiled
def _orthonormal_polynomials(ramp: Vector, order: int) -> Batch:
    """Of degrees 0 to ``order``, on points that are symmetric about 0."""
    basis = np.empty((order + 1, ramp.size))
    basis[0] = 1 / np.sqrt(ramp.size)
    norm = 0.0
    for k in range(order):
        this, last, new = basis[k], basis[max(k - 1, 0)], basis[k + 1]
        squares = 0.0
        for t in range(ramp.size):
            new[t] = ramp[t] * this[t] - norm * last[t]
            squares += new[t] * new[t]
        norm = np.sqrt(squares)
        new /= norm
    return basis


@compiled
def _window_variances(
    profile: Batch, scales: Lengths, steps: Lengths, counts: Lengths, sides: int, order: int
) -> Batch:
    """Indices in the inner loops are unsigned, which lets them vectorise."""
    n = profile.shape[1] - 1
    out = np.empty((len(profile), sides * counts.sum()))
    sizes = np.array([np.abs(y).max() for y in profile])
    residual = np.empty(scales.max())
    column = 0
    for index in range(scales.size):
        s, count = scales[index], counts[index]
        ramp, width = np.arange(s) - (s - 1) / 2, np.uint64(s)
        per_tilt = 12 / (s * (s * s - 1.0)) if order else 0.0
        basis = _orthonormal_polynomials(ramp, order if order > 1 else 0)
        for row in range(len(profile)):
            # Each of the s sums that made a window of the profile may have been rounded.
            y, rounding = profile[row], (_EPSILON * sizes[row]) ** 2 * max(s, 16) * 16
            for window in range(sides * count):
                offset = (window - count * (window >= count)) * steps[index]
                start = np.uint64(1 + (offset if window < count else n - s - offset))
                first, level, tilt, squares = y[start], 0.0, 0.0, 0.0
                for t in range(width):
                    level += y[start + t] - first
                    tilt += (y[start + t] - first) * ramp[t]
                level, tilt = first + level / s, tilt * per_tilt
                for t in range(width):
                    residual[t] = y[start + t] - level - tilt * ramp[t]
                    squares += residual[t] * residual[t]
                for k in range(2, order + 1):
                    weight = squares = 0.0
                    for t in range(width):
                        weight += residual[t] * basis[k, t]
                    for t in range(width):
                        residual[t] -= weight * basis[k, t]
                        squares += residual[t] * residual[t]
                out[row, column + window] = squares / s if squares > rounding * s else 0.0
        column += sides * count
    return out
