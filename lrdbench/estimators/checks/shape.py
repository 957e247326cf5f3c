"""Is the series of the kind that it was declared to be, and does one power law describe it?

Both are read from Haar wavelet variances rather than from the estimator's own plot. For fGn they
follow 2^(j(2H - 1)) exactly, at every level j and every H, whereas a plot such as that of R/S
bends on clean data too. The thresholds were set by simulation: see benchmarks/false_alarms.py.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Mask, Vector, read_only
from lrdbench.numerics.compiled import compiled

_LEAST_COEFFICIENTS = 3
_LEAST_LEVELS = 3
# Read as noise, a stationary series has an H below 1 and a path one above. Close to 1 the two
# cannot be told apart, so each test is against a borderline series, at so many standard errors:
# fGn or fBm with these values of H.
_STRONGEST_NOISE, _ROUGHEST_PATH = 0.9, 0.1
_KIND_Z = 2.5
# The length of a random walk is more than this many times its time to return, once in a hundred.
_MOST_RETURNS = 20
# The steps of the strongest stationary noise read as this H, and those of a random walk as 0.5.
_STEPS_OF_NOISE = 0.2
# A bend must be beyond chance, and change H by enough to matter.
_BEND_Z = 3.0
_LEAST_BEND = 0.2


@dataclass(frozen=True)
class Octaves:
    """The unbiased log variance of each row's Haar coefficients; level j spans 2^j samples."""

    n: int
    log_variance: Batch

    @classmethod
    def of(cls, x: Batch) -> "Octaves":
        counts = _counts(x.shape[1])
        with np.errstate(divide="ignore"):
            logs = np.log(_haar_variances(read_only(x), counts.size))
        # A level without variance, as in an exactly periodic series, supports no test.
        logs[np.isinf(logs)] = np.nan
        return cls(x.shape[1], logs - scipy.special.digamma(counts / 2) + np.log(counts / 2))

    def look_like_path(self) -> Mask:
        """Judged on long scales, where short-range dependence has died out."""
        hurst, stderr = self.hurst(self.first_coarse_level)
        return hurst > max(1.0, _STRONGEST_NOISE + _KIND_Z * stderr)

    def look_like_noise(self) -> Mask:
        """The long scales must agree, since a path measured with error is noise at short ones."""
        levels = range(1, self.log_variance.shape[1] + 1)
        roughest = Octaves(self.n, np.array([[_of_roughest_path(level) for level in levels]]))

        def rougher(first_level: int) -> Mask:
            hurst, stderr = self.hurst(first_level)
            return hurst < roughest.hurst(first_level)[0] - _KIND_Z * stderr

        coarse = self.first_coarse_level
        return (rougher(1) | rougher(coarse)) & (self.hurst(coarse)[0] < 1)

    def bend(self, shortest: float, longest: float) -> Mask:
        """Whether two lines, joined at some level between these scales, fit better than one."""
        spans = 2.0 ** np.arange(1, self.log_variance.shape[1] + 1)
        levels = np.flatnonzero((shortest <= spans) & (spans <= longest))
        if levels.size < _LEAST_LEVELS:
            return np.zeros(len(self.log_variance), dtype=bool)
        first, last = int(levels[0]), int(levels[-1])
        contrasts, stderr = _bend_contrasts(self.n, first, last)
        change = self.log_variance[:, first : last + 1] @ contrasts
        return np.count_nonzero(abs(change) > np.maximum(_BEND_Z * stderr, _LEAST_BEND), axis=1) > 0

    @property
    def first_coarse_level(self) -> int:
        return 1 + int(np.count_nonzero(_counts(self.n) > max(64, 2 * self.n**0.5)))

    def hurst(self, first_level: int) -> tuple[Vector, float]:
        """H from this level up, and its standard error; NaN for a series of a few points."""
        counts = _counts(self.n)[first_level - 1 :]
        if counts.size < _LEAST_LEVELS:
            return np.full(len(self.log_variance), np.nan), np.nan
        weights, stderr = _slope_weights(self.n, first_level)
        return 0.5 + self.log_variance[:, first_level - 1 :] @ weights, stderr


def are_walks(x: Batch, octaves: Octaves) -> Mask:
    """The rows that no stationary series would pass for.

    Their long scales are steep. Their steps are not those of noise, as they are under a trend or a
    level shift. And unlike strong short memory, they seldom cross their own range (Sargan and
    Bhargava's test of a unit root).
    """
    hurst, stderr = octaves.hurst(octaves.first_coarse_level)
    found = hurst > _STRONGEST_NOISE + stderr
    if not found.any():
        return found
    suspects, n = x[found], x.shape[1]
    hurst, stderr = Octaves.of(np.diff(suspects, axis=1)).hurst(1)
    lag = max(1, n // 64)
    pace = np.mean((suspects[:, lag:] - suspects[:, :-lag]) ** 2, axis=1) / lag
    returns = n * pace / (2 * suspects.var(axis=1))
    found[found] = (hurst > _STEPS_OF_NOISE + stderr) & (returns < _MOST_RETURNS)
    return found


@cache
def _of_roughest_path(level: int) -> float:
    """The log Haar variance of fBm, from its structure function and the filter's overlap."""
    span = 2**level
    lags = np.arange(1.0, span)
    overlap = np.maximum(span - 3 * lags, lags - span)
    return float(np.log(-overlap @ lags ** (2 * _ROUGHEST_PATH) / span))


def _counts(n: int) -> Vector:
    counts = n >> np.arange(1, n.bit_length())
    return counts[counts >= _LEAST_COEFFICIENTS].astype(float)


@lru_cache(maxsize=256)
def _slope_weights(n: int, first_level: int) -> tuple[Vector, float]:
    counts = _counts(n)[first_level - 1 :]
    return _last_coefficient(counts, np.arange(counts.size))


@lru_cache(maxsize=256)
def _bend_contrasts(n: int, first: int, last: int) -> tuple[Batch, Vector]:
    """For each inner level, the weights that give the change of H there, and its standard error."""
    counts = _counts(n)[first : last + 1]
    j = np.arange(counts.size)
    found = [_last_coefficient(counts, j, np.maximum(j - knot, 0)) for knot in j[1:-1]]
    return np.column_stack([weights for weights, _ in found]), np.array([se for _, se in found])


def _last_coefficient(counts: Vector, *regressors: np.ndarray) -> tuple[Vector, float]:
    """Weighted least squares on log variances: the last slope, in units of H, and its error."""
    # The variance of the logarithm of a mean of squares of independent Gaussian values.
    spread = np.sqrt(scipy.special.zeta(2, counts / 2))
    design = np.column_stack([np.ones(counts.size), *regressors]) / spread[:, None]
    weights = np.linalg.pinv(design)[-1] / (2 * np.log(2))
    return weights / spread, float(np.linalg.norm(weights))


@compiled
def _haar_variances(x: Batch, levels: int) -> Batch:
    out, n = np.empty((len(x), levels)), x.shape[1]
    sums = np.empty(n)  # of each level in turn, end to end
    for row in range(len(x) if levels else 0):
        start, count = 0, n // 2
        out[row, 0] = _halve(x[row], sums[:count], x[row, 0]) / 2
        for level in range(1, levels):
            stop = start + count
            count //= 2
            out[row, level] = _halve(sums[start:stop], sums[stop : stop + count], 0.0) / (
                2 << level
            )
            start = stop
    return out


@compiled
def _halve(values: Vector, sums: Vector, origin: float) -> float:
    """Add neighbours into ``sums``, and return the mean square of their differences."""
    squares = 0.0
    for k in range(sums.size):
        left, right = values[2 * k] - origin, values[2 * k + 1] - origin
        squares += (left - right) * (left - right)
        sums[k] = left + right
    return squares / sums.size
