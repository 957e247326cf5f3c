"""What hides much of a series' memory. Each takes a series of unit variance, and returns one."""

import numpy as np
import scipy

from lrdbench.core.arrays import Vector
from lrdbench.records.generators.prior.draws import Rng, log_uniform, pick, unit
from lrdbench.records.generators.prior.dynamics import shocks


def heavy_noise(rng: Rng, x: Vector) -> Vector:
    normal = rng.standard_normal(x.size)
    match pick(rng, log_squares=4.5, absolute=1.5, white=2.5, other=1.5):
        case "log_squares":  # of returns whose log variance is the series
            returns = normal if rng.random() < 0.7 else rng.standard_t(rng.uniform(3, 10), x.size)
            return log_uniform(rng, 0.6, 3) * x + np.log(returns**2 + 1e-300)
        case "absolute":
            size = np.exp(log_uniform(rng, 0.25, 1) * x.clip(-6, 6)) * abs(normal)
            return size ** rng.uniform(0.5, 2)
        case "white":
            return x + log_uniform(rng, 1.2, 3) * normal
        case _:
            return x + log_uniform(rng, 1.2, 3) * shocks(rng, x.size)


def position_noise(rng: Rng, x: Vector) -> Vector:
    """The steps of a path whose positions are measured with error."""
    return x + log_uniform(rng, 0.2, 2.5) * np.diff(rng.standard_normal(x.size + 1))


def strong_arma(rng: Rng, x: Vector) -> Vector:
    """A root close to the unit circle."""
    root = 1 - log_uniform(rng, 0.04, 0.3)
    match pick(rng, ma=7, ma_pair=1, ar=1, nearly_cancelled=1):
        case "ma":
            ma, ar = [1, -root], [1, -rng.uniform(-0.5, 0.6) * (rng.random() < 0.25)]
        case "ma_pair":
            ma, ar = [1, -2 * root * np.cos(log_uniform(rng, 0.2, 3)), root**2], [1]
        case "ar":
            ma, ar = [1], [1, -(root**0.5)]
        case _:
            ma, ar = [1, -root * rng.uniform(0.5, 0.95)], [1, -root]
    return scipy.signal.lfilter(ma, ar, x)


def high_pass(rng: Rng, x: Vector) -> Vector:
    period = log_uniform(rng, 8, x.size / 2)
    passed = _filtered(rng, x, period, keep_slow=False)
    if period > 24 and rng.random() < 0.2:  # a band
        return _filtered(rng, passed, log_uniform(rng, 2.5, period / 8), keep_slow=True)
    return passed


def detrended_in_pieces(rng: Rng, x: Vector) -> Vector:
    """As epochs, days or years are, each on its own: less its mean, or its line."""
    width = int(log_uniform(rng, 12, x.size / 4))
    ends = np.arange(rng.integers(3, width), x.size - 2, width)
    if rng.random() < 0.3:
        return scipy.signal.detrend(x, bp=ends)
    counts = np.diff(ends, prepend=0, append=x.size)
    return x - np.repeat(np.add.reduceat(x, np.append(0, ends)) / counts, counts)


def low_pass(rng: Rng, x: Vector) -> Vector:
    passed = unit(_filtered(rng, x, log_uniform(rng, 2.3, min(x.size / 16, 50)), keep_slow=True))
    floor = log_uniform(rng, 1e-3, 0.3) * (rng.random() < 0.3)
    return passed + floor * rng.standard_normal(x.size)


def _filtered(rng: Rng, x: Vector, period: float, keep_slow: bool) -> Vector:
    """By one of the usual filters, with one of the usual treatments of the ends."""
    n = x.size
    size = scipy.fft.next_fast_len(2 * n, real=True)
    before = (size - n) // 2
    match pick(rng, even=5, odd=3, circular=1, zeros=1):
        case "even":
            padded = np.pad(x, (before, size - n - before), "reflect")
        case "odd":
            padded = np.pad(x, (before, size - n - before), "reflect", reflect_type="odd")
        case "circular":
            padded, before = x, 0
        case _:
            padded = np.pad(x, (before, size - n - before))
    frequency = np.fft.rfftfreq(padded.size)
    match pick(rng, butterworth=7, window=2, sharp=1):
        case "butterworth":
            ratio = np.tan(np.pi * frequency.clip(1e-9, 0.499999)) / np.tan(np.pi / period)
            order = (1, 2, 2, 2, 3, 4, 4, 6)[rng.integers(8)]
            gain = 1 / (1 + ratio ** (2 * order if keep_slow else -2 * order))
            gain = gain if rng.random() < 0.7 else np.sqrt(gain)  # run twice, or once
        case "window":  # a moving average, or what it leaves
            width = max(3, int(period / 2) | 1)
            gain = (np.sinc(width * frequency) / np.sinc(frequency)) ** rng.integers(1, 3)
            gain = gain if keep_slow else 1 - gain
        case _:
            gain = 1.0 * ((frequency * period < 1) == keep_slow)
    return np.fft.irfft(np.fft.rfft(padded) * gain, padded.size)[before : before + n]


def thinning(rng: Rng, x: Vector) -> Vector:
    """Seen at random times, with the gaps closed up or bridged. At least a third is left."""
    chance = rng.uniform(0.35, 0.9) * np.linspace(1, rng.choice([1, 1, 0.5]), x.size)
    seen = np.flatnonzero(rng.random(x.size) < chance.clip(0.35))
    if rng.random() < 0.3:
        return np.interp(np.arange(x.size), seen, x[seen]) if seen.size else x
    return x[seen] if 3 * seen.size >= x.size else x


def switching(rng: Rng, x: Vector) -> Vector:
    """Frequent changes between two levels."""
    regime = np.cumsum(rng.random(x.size) < log_uniform(rng, 0.003, 0.04)) % 2
    return x + log_uniform(rng, 0.6, 2.5) * regime
