"""What a model sees of a series. It is standardised first, so its variance tells nothing."""

from collections.abc import Callable, Sequence

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector, read_only
from lrdbench.numerics.rows import chunks, standardise

_QUANTILES = np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99])
_BLOCKS = (8, 16, 32, 64, 128)
# The periodogram's bands end at the Nyquist frequency divided by each of these.
_BAND_DIVISORS = np.array([32, 16, 8, 4])


def features(x: Batch, max_lag: int) -> Batch:
    """A row of summary statistics for each series."""
    y = standardise(x)
    rows, n = y.shape
    size, steps = np.abs(y), np.diff(y, axis=1)
    columns = [np.full(rows, np.log2(n)), size.mean(axis=1), size.std(axis=1)]
    columns += [steps.mean(axis=1), steps.std(axis=1), np.abs(steps).mean(axis=1)]
    columns += [np.vecdot(y[:, lag:], y[:, :-lag]) / n for lag in range(1, max_lag + 1)]
    for block in _BLOCKS:
        columns += _block_variances(y, block)
    return np.column_stack([*columns, _quantiles(y), _band_shares(y)])


def _block_variances(y: Batch, block: int) -> list[Vector]:
    """The variance of the block means, and the mean variance within a block."""
    count = y.shape[1] // block
    if count < 2:
        return [np.zeros(len(y))] * 2
    used = y[:, : count * block]
    means = used.reshape(len(y), count, block).mean(axis=2)
    return [means.var(axis=1), np.vecdot(used, used) / used.shape[1] - (means**2).mean(axis=1)]


def _quantiles(y: Batch) -> Batch:
    # One sort is several times faster than the selections of np.quantile.
    return _interpolate(np.sort(y, axis=1), _QUANTILES * (y.shape[1] - 1))


def _interpolate(y: Batch, positions: np.ndarray) -> Batch:
    left = np.minimum(positions.astype(int), y.shape[1] - 2)
    return y[:, left] + (positions - left) * (y[:, left + 1] - y[:, left])


def _band_shares(y: Batch) -> Batch:
    transform = scipy.fft.rfft(y, axis=1)
    below = np.cumsum(transform.real**2 + transform.imag**2, axis=1)
    ends = y.shape[1] // (2 * _BAND_DIVISORS)
    return np.diff(below[:, ends], axis=1, prepend=below[:, :1]) / below[:, -1:]


def sequences(x: Batch, sequence_length: int) -> Batch:
    """Each series at one fixed length: block means of a longer one, or a shorter one stretched."""
    y = standardise(x)
    block = y.shape[1] // sequence_length
    if not block:
        return standardise(_interpolate(y, np.linspace(0, y.shape[1] - 1, sequence_length)))
    blocks = y[:, : block * sequence_length].reshape(len(y), sequence_length, block)
    return standardise(blocks.mean(axis=2))


def for_each(series: Sequence[Vector], function: Callable[[Batch], np.ndarray]) -> np.ndarray:
    """Apply a batched function to series of several lengths, keeping their order."""
    lengths = np.array([one.size for one in series])
    order, results = [], []
    for n in np.unique(lengths):
        alike = np.flatnonzero(lengths == n)
        for piece in chunks(alike.size, n):
            order.append(alike[piece])
            results.append(function(read_only(np.stack([series[at] for at in alike[piece]]))))
    return np.concatenate(results)[np.argsort(np.concatenate(order))]
