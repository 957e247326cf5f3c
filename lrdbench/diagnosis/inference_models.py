"""The models of dependence that intervals average over, and the prior weight of each."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.gaussian import arfima_autocovariance, fgn_autocovariance

# Models are fitted to at most this many block means.
MAX_BLOCKS = 1024
# Extra lags, so that filtering by the slowest AR term has no edge effect on the lags in use.
_MARGIN = 4096
# The grids miss 1/2 and 1, where the covariance formulas have poles.
_FINE_D = np.arange(-0.49, 1.1, 0.02)
_COARSE_D = np.arange(-0.425, 1.1, 0.05)
_FINE_AR = np.tanh(np.arange(-1.475, 2.7, 0.05))
_COARSE_AR = np.tanh(np.arange(-0.9, 2.2, 0.15).round(2))
_MA = np.array([-0.8, -0.65, -0.5, -0.35, -0.2, -0.1, 0.1, 0.2, 0.3, 0.45, 0.65, 0.9])
# Variances of added white noise, as multiples of the innovations' variance.
_NOISE = np.geomspace(0.25, 256, 11)


@dataclass(frozen=True)
class Family:
    """Models of one kind over a grid of their parameters, one per row."""

    # At lags 0 to MAX_BLOCKS - 1. A model with d >= 1/2 has no true autocovariance; its row gives
    # the right variance only for a weighted sum whose weights add to zero.
    autocovariance: Batch
    d: Vector
    prior: Vector


def _autoregress(gamma: Batch, phi: float) -> Batch:
    """The autocovariance after the filter 1 / (1 - phi B)."""
    both_sides = np.hstack([gamma[:, :0:-1], gamma])
    forwards = scipy.signal.lfilter([1], [1, -phi], both_sides)[:, gamma.shape[1] - 1 :]
    return scipy.signal.lfilter([1], [1, -phi], forwards[:, ::-1])[:, ::-1]


def _average(gamma: Batch, theta: float) -> Batch:
    """The autocovariance after the filter 1 + theta B."""
    before = np.hstack([gamma[:, 1:2], gamma[:, :-2]])
    return (1 + theta**2) * gamma[:, :-1] + theta * (before + gamma[:, 1:])


def _fractional(d: Vector, lags: int) -> Batch:
    return np.array([arfima_autocovariance(each, lags) for each in d])


def _family(weight: float, d: Vector, tables: list[Batch]) -> Family:
    """``tables`` has, for each value of the other parameter, an autocovariance for each d."""
    d = np.tile(d, len(tables))
    # The variance of the mean has a pole at 1/2, so the prior falls to zero there.
    shape = np.where((d >= 0) & (d < 0.5), np.minimum(1, (0.5 - d) / 0.06), 0.1)
    table = np.vstack([table[:, :MAX_BLOCKS] for table in tables])
    return Family(table, d, weight * shape / shape.sum())


def _block_means_of_autoregressions(weight: float, width: int) -> Family:
    phi = np.tanh(np.arange(-1.475, 3 + np.log(width) / 2, 0.05))[:, None]
    across = phi**width
    gain = (1 - across) / (1 - phi)
    variance = (width * (1 + phi) - 2 * phi * gain) / (1 - phi)
    table = np.hstack([variance, phi * gain**2 * across ** np.arange(MAX_BLOCKS - 1)])
    shape = np.where(phi < 0, 0.25, (1 - across**2) ** 0.8).ravel()
    return Family(table, np.zeros(phi.size), weight * shape / shape.sum())


def _block_means_of_a_random_walk(weight: float, width: int) -> Family:
    table = -np.arange(float(MAX_BLOCKS))[None]
    table[0, 0] = -(1 - width**-2) / 3
    return _family(weight, np.ones(1), [table])


@cache
def _fixed_families() -> tuple[Family, ...]:
    lags = MAX_BLOCKS + 1
    white = np.eye(1, lags)
    ar = _FINE_AR[:, None] ** np.arange(lags) / (1 - _FINE_AR[:, None] ** 2)
    slow = _FINE_AR[_FINE_AR > 0.6, None] ** np.arange(lags)
    coarse = _fractional(_COARSE_D, MAX_BLOCKS + _MARGIN)
    fgn_d = _FINE_D[_FINE_D < 0.5]
    one = np.array([1 - 1e-6])
    walk = _fractional(one, MAX_BLOCKS + _MARGIN)
    return (
        _family(0.12, np.zeros(1), [white]),
        _family(0.02, np.zeros(len(ar)), [_average(ar, theta) for theta in _MA]),
        _family(
            0.02, np.zeros(len(slow)), [slow + noise * white for noise in (0.25, 0.5, 1, 2, 4)]
        ),
        _family(0.15, _FINE_D, [_fractional(_FINE_D, lags)]),
        _family(0.13, fgn_d, [np.array([fgn_autocovariance(d + 0.5, lags) for d in fgn_d])]),
        _family(0.10, _COARSE_D, [_autoregress(coarse, phi) for phi in _COARSE_AR]),
        _family(0.03, _COARSE_D, [_average(coarse[:, :lags], theta) for theta in _MA]),
        _family(0.04, _COARSE_D, [coarse[:, :lags] + noise * white for noise in _NOISE]),
        _family(0.01, one, [_autoregress(walk, phi) for phi in _COARSE_AR]),
        _family(0.01, one, [_average(walk, theta) for theta in _MA]),
    )


def families(width: int) -> tuple[Family, ...]:
    """All the models, for a series that is averaged in blocks of ``width`` values.

    Prior weights are relative. They were tuned by simulation, to balance coverage under fGn and
    under AR(1).
    """
    return (
        _block_means_of_autoregressions(0.46, width),
        _block_means_of_a_random_walk(0.03, width),
        *_fixed_families(),
    )
