"""What the spectrum does not show: the distribution of values, volatility and asymmetry in time."""

from functools import lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.estimators.learning.posterior.bands import FLOOR
from lrdbench.numerics.compiled import compiled

_QUANTILES = np.array([0, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 1])
_OCTAVES = 7
_LAG_OCTAVES = 5


def normal_scores(x: Batch) -> tuple[Batch, Batch]:
    """Each value replaced by the normal quantile of its rank; and features of the distribution."""
    n = x.shape[1]
    scores, ordered, ties = _scores(x, np.argsort(x, axis=1), _normal_quantiles(n))
    quantiles = ordered[:, np.rint(_QUANTILES * (n - 1)).astype(int)]
    misfit = np.log(1 / n + 1 - np.vecdot(scores, x) / n)
    repeats = (x[:, 1:] == x[:, :-1]).mean(axis=1)
    skew = np.vecdot(x * x, x) / n
    return scores, np.column_stack(
        [np.arcsinh(quantiles), misfit, np.arcsinh(3 * skew), *np.sqrt([*ties.T, repeats])]
    )


@lru_cache(maxsize=4)
def _normal_quantiles(n: int) -> Vector:
    quantiles = scipy.special.ndtri((np.arange(n) + 0.5) / n)
    return quantiles / quantiles.std()


@compiled
def _scores(x: Batch, order: np.ndarray, quantiles: Vector) -> tuple[Batch, Batch, Batch]:
    """The normal scores, the sorted values, and two measures of ties.

    Tied values get their mean score. The measures are the share of values that repeat another, and
    the share that repeat the commonest one.
    """
    rows, n = x.shape
    scores, ordered, ties = np.empty((rows, n)), np.empty((rows, n)), np.empty((rows, 2))
    for row in range(rows):
        ties[row, 0] = ties[row, 1] = 0.0
        for rank in range(n):
            ordered[row, rank] = x[row, order[row, rank]]
        start, total = 0, 0.0
        for rank in range(n):
            total += quantiles[rank]
            if rank + 1 == n or ordered[row, rank + 1] != ordered[row, rank]:
                for tied in range(start, rank + 1):
                    scores[row, order[row, tied]] = total / (rank + 1 - start)
                ties[row, 0] += (rank - start) / n
                ties[row, 1] = max(ties[row, 1], (rank - start) / n)
                start, total = rank + 1, 0.0
    return scores, ordered, ties


def shock_features(shocks: Batch) -> Batch:
    """The tails and clustering of standardised prediction errors, and what follows a large one."""
    n = shocks.shape[1]
    size, squares = abs(shocks), shocks * shocks
    tails = [
        np.log(size.mean(axis=1) + FLOOR),
        np.log(np.vecdot(squares, squares) / n + FLOOR),
        np.arcsinh(3 * np.vecdot(squares, shocks) / n),
        np.arcsinh(shocks.max(axis=1)),
        np.arcsinh(shocks.min(axis=1)),
    ]
    power = _haar(size - size.mean(axis=1, keepdims=True))[:, 0]
    clustering = np.log((power[:, 1:] + FLOOR) / (power[:, :1] + FLOOR))
    return np.column_stack([*tails, clustering, np.arcsinh(_echoes(shocks))])


def wavelet_features(x: Batch) -> Batch:
    """By octave, how unevenly the power of the Haar details is spread: shifts make it uneven."""
    power, mean, largest = _haar(x).transpose(1, 0, 2) + FLOOR
    return np.log(np.column_stack([mean**2 / power, largest**2 / power]).clip(1e-3, 1e4))


@compiled
def _haar(x: Batch) -> np.ndarray:
    """The mean square, mean size and largest size of the details at each octave."""
    found, smooth = np.empty((len(x), 3, _OCTAVES)), np.empty(x.shape[1])
    for row in range(len(x)):
        count = x.shape[1]
        for t in range(count):
            smooth[t] = x[row, t]
        for octave in range(_OCTAVES):
            count //= 2
            squares = sizes = largest = 0.0
            for i in range(count):
                left, right = smooth[2 * i], smooth[2 * i + 1]
                smooth[i], detail = (left + right) * 0.5**0.5, abs(left - right)
                squares += detail * detail
                sizes += detail
                largest = detail if detail > largest else largest
            found[row, 0, octave], found[row, 1, octave] = squares / count, sizes / count
            found[row, 2, octave] = largest
    return found


@compiled
def _echoes(shocks: Batch) -> Batch:
    """Correlations of the shocks' tails with the sums of earlier and of later shocks, by octave.

    These tell heavy tails from outliers: a large shock affects later values; an outlier does not.
    """
    rows, n = shocks.shape
    found, reach = np.empty((rows, 2 * _LAG_OCTAVES)), 2**_LAG_OCTAVES
    sums, tail = np.empty(n + 2 * reach + 1), np.empty(n)
    for t in range(reach + 1):
        sums[t] = 0.0
    for row in range(rows):
        squares = 0.0
        for t in range(n):
            shock = shocks[row, t]
            tail[t] = shock - min(max(shock, -1.5), 1.5)
            sums[reach + t + 1] = sums[reach + t] + shock
            squares += tail[t] * tail[t]
        for t in range(reach + n + 1, sums.size):
            sums[t] = sums[reach + n]
        norm = np.sqrt(squares) + 1e-3
        for index in range(2 * _LAG_OCTAVES):
            width = 1 << index // 2
            start = reach + (width if index % 2 else 1 - 2 * width)
            low, high, total = sums[start:], sums[start + width :], 0.0
            for t in range(n):
                total += tail[t] * (high[t] - low[t])
            found[row, index] = total / (norm * np.sqrt(width))
    return found
