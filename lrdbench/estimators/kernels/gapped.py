"""Statistics of series with gaps. Each takes a batch whose rows have NaN in the same places."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Lengths, Mask, Vector
from lrdbench.numerics.lattice import Lattice

# (H, the number of lags) -> the autocovariance, up to a factor and an added constant.
Covariance = Callable[[float, int], Vector]


def zero_filled(x: Batch) -> tuple[Batch, Mask]:
    """Each row less its mean, with 0 in the gaps; and where the values are."""
    observed = ~np.isnan(x[0])
    return np.where(observed, x - x[:, observed].mean(axis=1, keepdims=True), 0.0), observed


def lagged_products(a: Batch, b: Batch) -> Batch:
    """The mean of sum(a[t] b[t + j]) and sum(b[t] a[t + j]), at each lag j from 0."""
    n = a.shape[-1]
    size = scipy.fft.next_fast_len(2 * n, real=True)
    left = scipy.fft.rfft(a, size)
    right = left if b is a else scipy.fft.rfft(b, size)
    return scipy.fft.irfft((left.conj() * right).real, size)[..., :n]


def arfima_covariance(hurst: float, lags: int) -> Vector:
    """Minus the variogram of ARFIMA(0,d,0), which exists for d up to 3/2."""
    d, k = hurst - 0.5 + 1e-7, np.arange(1, lags)  # at d = 1/2 and 1 it is a limit
    correlation = np.cumprod((k - 1 + d) / (k - d))
    return np.append(0, (correlation - 1) / (1 - correlation[0]))


def debiased_whittle(
    x: Batch, covariance: Covariance, lattice: Lattice, m: int
) -> tuple[Vector, Vector]:
    """H and its standard error, from the lowest m frequencies (Guillaumin et al. 2022).

    The periodogram of the zero-filled series is compared with its exact expectation, which allows
    for the gaps and for the mean that was removed.
    """
    z, observed = zero_filled(x)
    n, count, present = observed.size, int(observed.sum()), observed.astype(float)
    power = abs(scipy.fft.rfft(z)[:, 1 : m + 1]) ** 2
    pairs, window = lagged_products(present, present), scipy.fft.rfft(present)[1 : m + 1]

    @lru_cache(maxsize=64)
    def expected(hurst: float) -> Vector:
        gamma = covariance(hurst, n)
        with_mean = present * scipy.linalg.matmul_toeplitz(gamma, present) / count
        total = 2 * scipy.fft.rfft(gamma * pairs)[1 : m + 1].real - gamma[0] * count
        total -= 2 * (scipy.fft.rfft(with_mean)[1 : m + 1] * window.conj()).real
        total += abs(window) ** 2 * with_mean.sum() / count
        return total / np.exp(np.log(total).mean())

    def contrast(hurst: float, rows: np.ndarray) -> Vector:
        return np.log(np.vecdot(power[rows], 1 / expected(hurst)))

    found = lattice.descend(contrast, [np.full(len(x), start) for start in (0.2, 0.5, 0.8)])
    nodes = lattice.nodes
    nearest, rows = np.unique(abs(found[:, None] - nodes).argmin(axis=1), return_inverse=True)
    slopes = [np.log(expected(nodes[at + 1]) / expected(nodes[at - 1])) for at in nearest]
    information = np.square(slopes).sum(axis=1) / (nodes[2] - nodes[0]) ** 2
    # Long gaps make neighbouring ordinates repeat each other, and single ones do not.
    lags = n // (2 * m) + 1
    repetition = max(1.0, n * pairs[1 : lags + 1].mean() / count**2)
    return found, np.sqrt(repetition / information)[rows]


def restricted_deviance(x: Batch, autocovariance: Vector) -> Vector:
    """-2 ln of the exact likelihood of the values present, less their mean and scale."""
    z, observed = zero_filled(x)
    places = np.flatnonzero(observed)
    factor = scipy.linalg.cholesky(autocovariance[abs(places[:, None] - places)], lower=True)
    columns = np.vstack([np.ones(places.size), z[:, observed]]).T
    whitened = scipy.linalg.solve_triangular(factor, columns, lower=True, check_finite=False).T
    ones, values = whitened[0], whitened[1:]
    squares = np.vecdot(values, values) - (values @ ones) ** 2 / (ones @ ones)
    constant = 2 * np.log(factor.diagonal()).sum() + np.log(ones @ ones)
    return constant + (places.size - 1) * np.log(squares)


def lomb_scargle(x: Batch, m: int) -> Batch:
    """The Lomb-Scargle periodogram at the lowest m Fourier frequencies of the whole span."""
    z, observed = zero_filled(x)
    doubled = scipy.fft.fft(observed.astype(float))[2 : 2 * m + 1 : 2]
    turned = scipy.fft.rfft(z)[:, 1 : m + 1] * np.exp(-0.5j * np.angle(doubled))
    count, excess = observed.sum(), abs(doubled)
    return turned.real**2 / (count + excess) + turned.imag**2 / np.maximum(count - excess, 1e-9)


def haar_fluctuation(x: Batch, scales: Lengths) -> Batch:
    """The mean absolute difference between the means of the two halves of a window."""
    z, observed = zero_filled(x)
    sums = np.cumsum(np.pad(z, ((0, 0), (1, 0))), axis=1)
    counts = np.append(0, np.cumsum(observed))
    found = np.full((len(x), scales.size), np.nan)
    for column, half in enumerate((scales // 2).tolist()):
        sizes = np.diff(counts[::half])
        steps = np.diff(np.diff(sums[:, ::half]) / np.maximum(sizes, 1))
        # A half with few values has a noisy mean, so it counts for less.
        if (weights := np.minimum(sizes[1:], sizes[:-1])).any():
            found[:, column] = np.vecdot(abs(steps), weights / weights.sum())
    return found


def straight_filled(x: Batch) -> Batch:
    places, observed = np.arange(x.shape[1]), ~np.isnan(x[0])
    return np.array([np.interp(places, places[observed], row[observed]) for row in x])


def detrended_shortfall(x: Batch, filled: Batch, scales: Lengths, order: int) -> Batch:
    """What DFA's F² of a ``filled`` series lacks, at each scale.

    F² is in expectation a weighted sum of the structure function (Løvsletten 2017), and that is
    known from the pairs of values that are present.
    """
    z, observed = zero_filled(x)
    present, whole = observed.astype(float), np.ones(observed.size)
    longest = int(scales[-1])

    def structure(values: Batch, weights: Vector) -> Batch:
        squares = lagged_products(values**2, weights) - lagged_products(values, values)
        return 2 * squares[:, :longest] / np.rint(lagged_products(weights, weights)[:longest])

    lacking = structure(z, present) - structure(filled - filled.mean(axis=1, keepdims=True), whole)
    lacking[~np.isfinite(lacking)] = 0  # at a lag that no pair has
    return np.column_stack(
        [-np.vecdot(lacking[:, 1:s], _lag_weights(s, order)[1:]) for s in scales.tolist()]
    )


@lru_cache(maxsize=64)
def _lag_weights(s: int, order: int) -> Vector:
    """The sums along the diagonals of the quadratic form that gives F² of one block."""
    basis = np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, s), order))[0]
    summed = np.cumsum(basis[::-1], axis=0).T
    left = s - np.arange(s, dtype=float)
    return (left * (left + 1) / 2 - lagged_products(summed, summed).sum(axis=0)) / s
