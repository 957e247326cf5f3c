"""Find and remove sharp spectral lines, and seasonal autocorrelation."""

from functools import lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.estimators.learning.posterior.bands import FLOOR, smooth_spectrum
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rows import row_products

_MOST_LINES = 8
# A sinusoid with fewer cycles than this in the series cannot be told from a drift.
_FEWEST_TURNS = 3
# The highest of n noise ordinates is about ln n times the background. A line needs ln n + this.
_MARGIN = 5.0
_SHORTEST_SEASON, _LONGEST_SEASON = 3, 400
# In standard errors of an autocorrelation.
_SEASON_THRESHOLD = 4.2


def find_cycles(x: Batch) -> tuple[Batch, Batch]:
    """The sum of each row's significant sinusoids, and features that describe them.

    These are their number, then the log height and log frequency of the two highest peaks.
    """
    n = x.shape[1]
    transform = scipy.fft.rfft(x, 2 * n, axis=1)[:, 1:]
    power = (transform.real**2 + transform.imag**2) / n + FLOOR
    solver, basis = _background(n)
    background = np.exp(row_products(np.log(power), solver, basis) + np.euler_gamma)
    heights, rest, described = power / background, x.copy(), np.zeros((len(x), 5))
    heights[:, : 2 * _FEWEST_TURNS - 1] = 0
    _fit_lines(rest, power, background, heights, described)
    return x - rest, described


@lru_cache(maxsize=4)
def _background(n: int) -> tuple[Batch, Batch]:
    """Least squares for a log spectrum piecewise linear in log frequency, too stiff for a peak."""
    knots = [2.0, 32.0]
    while knots[-1] < n:
        knots.append(knots[-1] + min(knots[-1], max(n / 6, 32)))
    knots[-1] = n
    if knots[-1] - knots[-2] < 16:
        del knots[-2]
    places = np.log(np.arange(1, n + 1))
    basis = np.array([np.interp(places, np.log(knots), unit) for unit in np.eye(len(knots))])
    return np.linalg.solve(basis @ basis.T, basis).T, basis


@compiled
def _fit_lines(
    rest: Batch, power: Batch, background: Batch, all_heights: Batch, described: Batch
) -> None:
    """Take the lines out of ``rest``, and describe them."""
    rows, n = rest.shape
    threshold = np.log(n) + _MARGIN
    for row in range(rows):
        heights = all_heights[row]
        for attempt in range(2 * _MOST_LINES):
            # Starting from a literal 0 would compile `_vertex` a second time.
            peak, highest = heights.size - 1, -1.0
            for j in range(heights.size):
                if heights[j] > highest:
                    peak, highest = j, heights[j]
            if attempt < 2:
                described[row, 1 + 2 * attempt] = np.log1p(heights[peak])
                described[row, 2 + 2 * attempt] = np.log((peak + 1) / n) * (
                    heights[peak] > threshold
                )
            elif heights[peak] <= threshold or described[row, 0] == _MOST_LINES:
                break
            if heights[peak] > threshold:
                frequency = np.pi * (peak + 1 + _vertex(power[row], peak)) / n
                # The peak may be a side lobe of a line already removed, so this tests it again.
                described[row, 0] += _subtract(
                    rest[row], frequency, threshold * background[row, peak]
                )
            for j in range(max(peak - 3, 0), min(peak + 4, heights.size)):
                heights[j] = 0


@compiled
def _vertex(power: Vector, peak: int) -> float:
    """How far the top of a parabola through three amplitudes lies from the middle one."""
    if peak + 1 == power.size:
        return 0.0
    left, middle, right = np.sqrt(power[peak - 1]), np.sqrt(power[peak]), np.sqrt(power[peak + 1])
    bend = 2 * middle - left - right
    return min(max((right - left) / (2 * bend), -0.5), 0.5) if bend > 0 else 0.0


@compiled
def _subtract(x: Vector, frequency: float, least_power: float) -> bool:
    """Remove a sinusoid whose amplitude may drift linearly, if it has enough power."""
    n = x.size
    waves = np.empty((4, n))
    start = -0.5 * frequency * (n - 1)
    turn = complex(np.cos(frequency), np.sin(frequency))
    phase = complex(np.cos(start), np.sin(start))
    for t in range(n):
        time = (t - (n - 1) / 2) / n
        waves[0, t], waves[1, t] = phase.real, phase.imag
        waves[2, t], waves[3, t] = time * phase.real, time * phase.imag
        phase *= turn
    # About the middle of the series the four waves are all but orthogonal.
    sizes, explained = np.empty(4), 0.0
    for index in range(sizes.size):
        wave, product, norm = waves[index], 0.0, 1e-6
        for t in range(n):
            product += wave[t] * x[t]
            norm += wave[t] * wave[t]
        sizes[index] = product / norm
        explained += product * sizes[index] * (index < 2)
    if explained / 2 < least_power:
        return False
    for index in range(sizes.size):
        wave, size = waves[index], sizes[index]
        for t in range(n):
            x[t] -= size * wave[t]
    return True


def without_season(squares: Batch) -> tuple[Batch, Batch]:
    """Squared cosine coefficients with any seasonal autoregression undone, and its features."""
    rows, n = squares.shape
    whitened = squares / smooth_spectrum(squares)
    whitened[:, 0] = 0
    covariance = scipy.fft.rfft(whitened, 2 * n, axis=1).real
    correlation = covariance / (covariance[:, :1] + FLOOR)
    candidates = abs(correlation[:, _SHORTEST_SEASON : min(n // 8, _LONGEST_SEASON) + 1])
    lag = _SHORTEST_SEASON + candidates.argmax(axis=1)
    first, second = (correlation[np.arange(rows), k * lag] for k in (1, 2))
    found = abs(first) * np.sqrt(n) > _SEASON_THRESHOLD
    phi, angles = first[found, None], np.outer(lag[found], np.pi / n * np.arange(n))
    filtered = squares.copy()
    filtered[found] *= (1 + phi**2 - 2 * phi * np.cos(angles)) / (1 - phi**2 + FLOOR)
    described = [np.log1p(first**2 * n), found * first, found * second, found * np.log(lag)]
    return filtered, np.column_stack(described)
