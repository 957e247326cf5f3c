"""The first cleaning: stray values are replaced, and a skewed series is put on a log scale."""

from dataclasses import dataclass, field

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.diagnosis.outliers import find_spikes, running_median

_TAILS, _BULK = (0.05, 0.5, 0.95), (0.005, 0.995)
# Logs are considered if the two tails' lengths differ by this share of their sum. A lognormal
# series whose logarithm has a standard deviation of 0.4 just qualifies.
_LEAST_SKEW = 0.3
# Logs must raise the log-likelihood by this much per value, and by this much in total.
_GAIN_A_STEP, _LEAST_GAIN = 0.02, 10.0


@dataclass(frozen=True)
class Prepared:
    """A series without its outliers: on the scale that is fitted, and on its own."""

    values: Vector
    measured: Vector
    spike_positions: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    # As multiples of the standard deviation of the values.
    spike_sizes: Vector = field(default_factory=lambda: np.empty(0))

    @property
    def logged(self) -> bool:
        return self.values is not self.measured


def prepare(x: Vector) -> Prepared:
    measured, present = x.copy(), np.flatnonzero(~np.isnan(x))
    values = x[present]
    # A flood stands out much less on a log scale, and a stray value still does.
    logs = _log_scaled(values)
    spikes = find_spikes(values if logs is None else logs)
    values[spikes] = running_median(values, spikes)
    sizes = (x[present] - values)[spikes] / (values.std() or 1)
    measured[present], fitted = values, measured
    if (logs := _log_scaled(values) if spikes.size else logs) is not None:
        fitted = x.copy()
        fitted[present] = logs
    return Prepared(fitted, measured, present[spikes], sizes)


def _log_scaled(x: Vector) -> Vector | None:
    """Roughly log(y + mean(y)), where y = x - min(x); None if x is better left as it is.

    Flows and volatility vary more where they are larger. They have the same d as their logarithm,
    but a few large values outweigh all the others. The mean is added because values near zero
    would otherwise become a long tail themselves.
    """
    low, middle, high = np.quantile(x, _TAILS)
    skew = high + low - 2 * middle
    if abs(skew) <= _LEAST_SKEW * (high - low):
        return None
    upright = np.sign(skew) * x
    least, most = np.quantile(upright, _BULK)
    unit = np.clip(upright, least, most).mean() - least
    # `least` is a low quantile, not the minimum, so the curve is mirrored for values below it.
    logs = np.log1p(abs(upright - least) / unit)
    scaled = np.sign(skew) * np.copysign(unit * logs, upright - least)
    # The Box-Cox likelihood ratio, for increments with a Laplace distribution. A shift or a season
    # can skew a series too, but logs gain nothing there: its increments do not grow with its level.
    gain = np.log(np.mean(abs(np.diff(x))) / np.mean(abs(np.diff(scaled)))) - logs.mean()
    return scaled if gain > max(_GAIN_A_STEP, _LEAST_GAIN / x.size) else None
