"""Local Whittle estimation of a signal under white noise."""

from functools import lru_cache, partial

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Count, Fraction
from lrdbench.estimators.bandwidth import bandwidth, check_bandwidth
from lrdbench.estimators.kernels.two_power_laws import TwoPowerLaws
from lrdbench.estimators.registry import AT_BOUND, NOT_CONVERGED, Fit, estimator
from lrdbench.numerics.spectra import periodogram
from lrdbench.numerics.whittle import bands

_LEAST_M = 8
# The spectrum is (j / m)^(-2d) + t, searched over d and s = ln(1 + t).
_LOW, _HIGH = np.array([-0.49, 0.0]), np.array([0.99, 30.0])
_START_D = np.linspace(-0.45, 0.95, 15) + 0.01
_START_NOISES = 24
# With a standard error above this, a 95% interval is as wide as the whole search range.
_USELESS_STDERR = 0.38


@estimator(
    "LocalWhittleNoise",
    cites="hurvich2005",
    family="spectral",
    estimand=Estimand.D,
    tag="local_whittle_noise",
    min_length=64,
    has_stderr=True,
    stderr_widens=True,
    assumes="a power law plus white noise",
    check=partial(check_bandwidth, least=_LEAST_M),
    cost=lambda n: 1e-4 + 8e-10 * n * np.log2(n) + 6e-7 * min(n**0.8, 2e4),
)
def local_whittle_noise(
    x: Batch, *, m: Count | None = None, m_power: Fraction | None = None
) -> Fit:
    """The local Whittle estimator for long memory under white noise, as in log squared returns.

    The spectrum is modelled as g = λ^(-2d) + θ with θ ≥ 0. The estimate minimises
    ln mean(I / g) + mean(ln g) over the lowest m Fourier frequencies, with d from -0.49 to 0.99.
    The standard error comes from the Fisher information at the estimate, and allows for θ being
    estimated; the diagnostic `theta` is θ.

    - `m`, `m_power`: the bandwidth, or m = ⌊n^`m_power`⌋; ⌊n^0.8⌋ by default.

    Source: Hurvich, Moulines and Soulier (2005), whose theory is for d > 0.

    At d = 0 the signal is itself white and the model is not identified, so near it the estimate
    may be anywhere: a standard error above 0.38 gives the warning `memory_not_identified`. Without
    noise it reads too far from 0, since θ cannot be negative. Level shifts and trends look to it
    like strong memory under noise.
    """
    n = x.shape[1]
    m = bandwidth(n, m, m_power, default=0.8, least=_LEAST_M)
    power = bands(m).pool(periodogram(x, m))
    power /= power.sum(axis=1, keepdims=True)
    model, grids = _model(m)
    starts = [grid[(power @ inverse_spectra).argmin(axis=1)] for grid, inverse_spectra in grids]
    found, settled = model.fit(power, starts, _LOW, _HIGH)
    d, s = found.T
    stderr = model.stderr(found)
    return Fit(
        d,
        stderr=stderr,
        warnings={
            AT_BOUND: (d <= _LOW[0]) | (d >= _HIGH[0]) | (s >= _HIGH[1]),
            NOT_CONVERGED: ~settled,
            "memory_not_identified": ~(stderr < _USELESS_STDERR),
        },
        diagnostics={"m": m, "theta": np.expm1(s) * (2 * np.pi * m / n) ** (-2 * d)},
    )


@lru_cache(maxsize=4)
def _model(m: int) -> tuple[TwoPowerLaws, list[tuple[Batch, Batch]]]:
    """The model, and a grid of starts (d, s) for each place where a minimum may lie.

    Those are: without noise, and with noise at a positive and at a negative d.
    """
    model = TwoPowerLaws(np.log(bands(m).centres / m), bands(m).counts, exponent=0)
    noises = np.log1p(np.geomspace(0.1, 10 * m**2, _START_NOISES))
    axes = (_START_D, [0.0]), (_START_D[_START_D > 0], noises), (_START_D[_START_D < 0], noises[:8])
    grids = [np.stack(np.meshgrid(*pair), axis=-1).reshape(-1, 2) for pair in axes]
    return model, [(grid, model.inverse_spectra(grid)) for grid in grids]
