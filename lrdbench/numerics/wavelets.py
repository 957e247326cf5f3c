"""The decimated wavelet transform of a batch."""

from functools import cache
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.errors import unknown
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rounding import root_mean_square, zero_if_rounding
from lrdbench.numerics.rows import centred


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
    smooth = centred(x)
    details = []
    for _ in range(levels):
        smooth, detail = _halve(smooth, filter_bank(wavelet))
        details.append(detail)
    return details


def level_variances(x: Batch, wavelet: str) -> tuple[Vector, Batch]:
    """The number of detail coefficients at every level, and their sample variance in each row."""
    details = detail_coefficients(x, wavelet, level_count(x.shape[1], wavelet))
    counts = np.array([float(detail.shape[1]) for detail in details])
    variances = np.stack([_variance(detail) for detail in details], axis=1)
    size = np.maximum(root_mean_square(details[0]), np.sqrt(variances.max(axis=1)))
    return counts, zero_if_rounding(variances, size, power=2)


@compiled
def _variance(x: Batch) -> Vector:
    out = np.empty(len(x))
    for row in range(len(x)):
        values = x[row]
        total = squares = 0.0
        for t in range(values.size):
            total += values[t]
        mean = total / values.size
        for t in range(values.size):
            squares += (values[t] - mean) ** 2
        out[row] = squares / (values.size - 1)
    return out


@compiled
def _halve(x: Batch, filters: Batch) -> tuple[Batch, Batch]:
    n, length = x.shape[1], filters.shape[1]
    size, lead = (n + length - 1) // 2, length // 2 - 1
    smooth, detail = np.zeros((len(x), size)), np.zeros((len(x), size))
    # With even and odd samples apart, each tap is a contiguous pass that vectorises.
    even, odd = np.empty(size + lead), np.empty(size + lead)
    for row in range(len(x)):
        series, low, high = x[row], smooth[row], detail[row]
        for k in range(lead):
            even[k], odd[k] = series[2 * (lead - k) - 1], series[2 * (lead - k) - 2]
        inner_even, inner_odd = even[lead:], odd[lead:]
        for k in range(n // 2):
            inner_even[k], inner_odd[k] = series[2 * k], series[2 * k + 1]
        for k in range(n // 2, size):
            inner_even[k] = series[min(2 * k, 2 * (n - k) - 1)]
            inner_odd[k] = series[2 * (n - k) - 2]
        for tap in range(length // 2):
            low_even, low_odd = filters[0, 2 * tap], filters[0, 2 * tap + 1]
            high_even, high_odd = filters[1, 2 * tap], filters[1, 2 * tap + 1]
            a, b = even[tap:], odd[tap:]
            for k in range(size):
                low[k] += low_even * a[k] + low_odd * b[k]
                high[k] += high_even * a[k] + high_odd * b[k]
    return smooth, detail
