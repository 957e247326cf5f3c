"""The first cleaning: stray values are replaced, and a skewed series is put on a log scale."""

from dataclasses import dataclass, field

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.diagnosis.outliers import find_spikes, running_median
from lrdbench.diagnosis.structure import FIRM

_TAILS, _BULK = (0.05, 0.5, 0.95), (0.005, 0.995)
# How much longer one tail is than the other, as a share of both. A lognormal series whose
# logarithm has a standard deviation of 0.4 is just past it.
_LEAST_SKEW = 0.3
# In log-likelihood, for each step and in all.
_GAIN_A_STEP, _LEAST_GAIN = 0.02, 10.0


@dataclass(frozen=True)
class Prepared:
    values: Vector
    spike_positions: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    # As multiples of the standard deviation of the values.
    spike_sizes: Vector = field(default_factory=lambda: np.empty(0))
    logged: bool = False
    # Whether the firm steps alone would have done less.
    doubtful: bool = False


def prepare(x: Vector, firm_only: bool) -> Prepared:
    x, present = x.copy(), np.flatnonzero(~np.isnan(x))
    values = x[present]
    # A flood stands out much less on a log scale, and a stray value still does.
    logs = _log_scaled(values)
    spikes, multiples = find_spikes(values if logs is None else logs)
    spikes = spikes[multiples > FIRM * firm_only]
    values[spikes] = running_median(values, spikes)
    sizes = (x[present] - values)[spikes] / (values.std() or 1)
    logs = None if firm_only else _log_scaled(values) if spikes.size else logs
    x[present] = values if logs is None else logs
    logged = logs is not None
    return Prepared(x, present[spikes], sizes, logged, logged or bool(np.any(multiples <= FIRM)))


def _log_scaled(x: Vector) -> Vector | None:
    """log(x + its mean), counted from its least value; None if x is better left as it is.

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
    # Mirrored below the least value, so that it is defined for a stray one.
    logs = np.log1p(abs(upright - least) / unit)
    scaled = np.sign(skew) * np.copysign(unit * logs, upright - least)
    # The Box-Cox likelihood ratio for Laplace steps. A shift or a season skews a series too, but
    # leaves its steps the same size at every level.
    gain = np.log(np.mean(abs(np.diff(x))) / np.mean(abs(np.diff(scaled)))) - logs.mean()
    return scaled if gain > max(_GAIN_A_STEP, _LEAST_GAIN / x.size) else None
