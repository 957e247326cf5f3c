"""The amplitude of an oscillation, as EEG and MEG studies measure it."""

import math

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.parameters import Params, Positive
from lrdbench.records.draws import Draw
from lrdbench.records.registry import Streams, transform
from lrdbench.records.steps.transforms import gives_unknown_noise

# A Hamming-windowed filter needs this many taps over its transition width, in cycles a sample.
_HAMMING = 3.3


def band_pass(low: float, high: float, rate: float) -> Vector:
    """The taps of MNE's default zero-phase filter: the difference of two low-passes."""
    below = min(max(low / 4, 2.0), low)
    above = min(max(high / 4, 2.0), rate / 2 - high)
    upper = _low_pass((high + above / 2) / rate, above / rate)
    lower = _low_pass((low - below / 2) / rate, below / rate)
    size = max(upper.size, lower.size)
    return np.pad(upper, (size - upper.size) // 2) - np.pad(lower, (size - lower.size) // 2)


def _low_pass(cut_off: float, transition: float) -> Vector:
    size = round(_HAMMING / transition) | 1
    taps = np.sinc(2 * cut_off * (np.arange(size) - size // 2)) * np.hamming(size)
    return taps / taps.sum()


def _trim(low: float, high: float, rate: float) -> int:
    return max(round(rate), band_pass(low, high, rate).size // 2)


def _check(params: Params) -> None:
    if params["low"] >= params["high"]:
        raise ValueError("low must be below high")


def _keeps(params: Params, n: int, rate: float | None) -> list[slice]:
    low, high = params["low"], params["high"]
    if rate is None:
        raise ValueError("its band is in Hz, so the series needs a sampling_rate")
    if high >= rate / 2:
        raise ValueError(f"high must be below half the sampling rate, {rate / 2:g} Hz")
    reach = math.ceil(_HAMMING * rate / min(low, rate / 2 - high))
    if reach > 2 * n or 2 * (trim := _trim(low, high, rate)) >= n - 1:
        raise ValueError(f"{n:,} points are too few: the filter's edges take them all")
    return [slice(trim, n - trim)]


@transform(
    "band_envelope",
    check=_check,
    keeps=_keeps,
    changes=gives_unknown_noise,
    costly=True,
    ignores_level=True,
)
def band_envelope(draw: Draw, rngs: Streams, *, low: Positive, high: Positive) -> Batch:
    """The amplitude of the oscillation between `low` and `high` Hz. It needs a sampling rate.

    The series is filtered once, without a shift in time, by the FIR filter that MNE designs by
    default. A second is dropped at each end, or half the filter if that is longer. The envelope is
    the modulus of the analytic signal of the rest.

    The filter makes the envelope of even white noise correlated over its own length, 1.65 s for 8
    to 13 Hz. Fit only scales well above that.
    """
    import scipy.fft

    assert draw.sampling_rate
    x, taps = draw.values, band_pass(low, high, draw.sampling_rate)
    n, trim = x.shape[1], _trim(low, high, draw.sampling_rate)
    # The samples that a circular convolution gets wrong are among those trimmed.
    size = scipy.fft.next_fast_len(max(n, taps.size), real=True)
    spectrum = scipy.fft.rfft(x, size) * scipy.fft.rfft(taps, size)
    first = trim + taps.size // 2
    filtered = scipy.fft.irfft(spectrum, size)[:, first : first + n - 2 * trim]
    padded = scipy.fft.next_fast_len(filtered.shape[1], real=True)
    quadrature = scipy.fft.irfft(-1j * scipy.fft.rfft(filtered, padded), padded)
    return np.sqrt(filtered**2 + quadrature[:, : filtered.shape[1]] ** 2)
