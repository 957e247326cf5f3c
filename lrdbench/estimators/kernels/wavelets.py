"""The decimated wavelet transform of a batch."""

from functools import cache
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from lrdbench.core.arrays import Batch, Lengths, Vector, read_only
from lrdbench.core.errors import unknown
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.lanes import WIDTH, load, store, zero
from lrdbench.numerics.rounding import root_mean_square, zero_if_rounding

# The coefficients that the kernel computes at once.
_RUN = 2 * WIDTH


def _known(name: str) -> str:
    import pywt

    discrete = pywt.wavelist(kind="discrete")
    if name not in discrete:
        raise ValueError(unknown("wavelet", name, discrete))
    return name


WaveletName = Annotated[str, AfterValidator(_known)]


@cache
def filter_bank(wavelet: str) -> Batch:
    """Low-pass and high-pass, reversed, so that a convolution reads forwards."""
    import pywt

    bank = pywt.Wavelet(wavelet)
    return np.array([bank.dec_lo[::-1], bank.dec_hi[::-1]])


def filter_length(wavelet: str) -> int:
    return filter_bank(wavelet).shape[1]


def level_count(n: int, wavelet: str) -> int:
    """floor(log2(n / (L - 1))), for a filter of length L."""
    return max((n // (filter_length(wavelet) - 1)).bit_length() - 1, 0)


def detail_coefficients(x: Batch, wavelet: str, levels: int) -> list[Batch]:
    """Of each centred row, finest level first, for at most `level_count` levels.

    The ends are mirrored, and the result is that of PyWavelets' ``wavedec(mode="symmetric")``.
    """
    return _decompose(x, wavelet, levels)[0]


def level_variances(x: Batch, wavelet: str) -> tuple[Vector, Batch]:
    """The number of detail coefficients at every level, and their sample variance in each row."""
    details, variances = _decompose(x, wavelet, level_count(x.shape[1], wavelet))
    counts = np.array([float(detail.shape[1]) for detail in details])
    size = np.maximum(root_mean_square(details[0]), np.sqrt(variances.max(axis=1)))
    return counts, zero_if_rounding(variances, size, power=2)


def _decompose(x: Batch, wavelet: str, levels: int) -> tuple[list[Batch], Batch]:
    filters, sizes = filter_bank(wavelet), [x.shape[1]]
    for _ in range(levels):
        sizes.append((sizes[-1] + filters.shape[1] - 1) // 2)
    # The levels lie end to end, with room after each, since the kernel writes whole runs.
    starts = np.cumsum([0, *(len(x) * size + _RUN for size in sizes[1:])])
    flat, variances = np.empty(starts[-1]), np.empty((len(x), levels))
    _filter(read_only(x), filters, np.array(sizes), starts, flat, variances)
    details = [
        flat[start : start + len(x) * size].reshape(len(x), size)
        for start, size in zip(starts.tolist(), sizes[1:], strict=False)
    ]
    return details, variances


@compiled
def _filter(
    x: Batch, filters: Batch, sizes: Lengths, starts: Lengths, details: Vector, variances: Batch
) -> None:
    """One row goes through every level before the next, so that it stays in the cache."""
    lead = filters.shape[1] // 2 - 1
    room = sizes[0] + 2 * lead + _RUN + 1
    # With even and odd samples apart, the samples that one tap meets are neighbours.
    smooth, even, odd = np.empty(room), np.empty(room), np.empty(room)
    for row in range(len(x)):
        first, added = x[row, 0], 0.0
        for t in range(sizes[0]):
            added += x[row, t] - first
        mean = first + added / sizes[0]
        for t in range(sizes[0]):
            smooth[t] = x[row, t] - mean
        for level in range(sizes.size - 1):
            n, size = sizes[level], sizes[level + 1]
            for k in range(lead):
                even[k], odd[k] = smooth[2 * (lead - k) - 1], smooth[2 * (lead - k) - 2]
            inner_even, inner_odd = even[lead:], odd[lead:]
            for k in range(n // 2):
                inner_even[k], inner_odd[k] = smooth[2 * k], smooth[2 * k + 1]
            for k in range(n // 2, size):
                inner_even[k] = smooth[min(2 * k, 2 * (n - k) - 1)]
                inner_odd[k] = smooth[2 * (n - k) - 2]
            for k in range(size, size + _RUN, WIDTH):
                store(inner_even, k, zero())
                store(inner_odd, k, zero())
            detail = details[starts[level] + row * size :]
            for k in range(0, size, _RUN):
                low = high = next_low = next_high = zero()
                for tap in range(lead + 1):
                    low_even, low_odd = filters[0, 2 * tap], filters[0, 2 * tap + 1]
                    high_even, high_odd = filters[1, 2 * tap], filters[1, 2 * tap + 1]
                    a, b = load(even, k + tap), load(odd, k + tap)
                    low = low + low_even * a + low_odd * b
                    high = high + high_even * a + high_odd * b
                    a, b = load(even, k + tap + WIDTH), load(odd, k + tap + WIDTH)
                    next_low = next_low + low_even * a + low_odd * b
                    next_high = next_high + high_even * a + high_odd * b
                store(smooth, k, low)
                store(smooth, k + WIDTH, next_low)
                store(detail, k, high)
                store(detail, k + WIDTH, next_high)
            added = squares = 0.0
            for k in range(size):
                added += detail[k]
            mean = added / size
            for k in range(size):
                squares += (detail[k] - mean) * (detail[k] - mean)
            variances[row, level] = squares / (size - 1)
