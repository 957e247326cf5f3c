"""Local Whittle estimation beside level shifts and trends."""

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
# The spectrum is j^(-2d) + t j^(-2), searched over d and s = ln(1 + t). At d = 1 the terms merge.
_LOW, _HIGH = np.array([-0.99, 0.0]), np.array([0.99, 50.0])
_START_D = np.linspace(-0.95, 0.95, 20)
_START_SHIFTS = 12
# With a standard error above this, a 95% interval is as wide as the whole search range.
_USELESS_STDERR = 0.5


@estimator(
    "HouPerron",
    cites="hou2014",
    family="spectral",
    estimand=Estimand.D,
    tag="hou_perron",
    min_length=64,
    has_stderr=True,
    check=partial(check_bandwidth, least=_LEAST_M),
    cost=lambda n: 5e-5 + 8e-10 * n * np.log2(n) + 2e-7 * min(n**0.8, 2e4),
)
def hou_perron(x: Batch, *, m: Count | None = None, m_power: Fraction | None = None) -> Fit:
    """The local Whittle estimator that withstands level shifts and trends.

    Shifts and trends add power that falls as λ⁻²/n, so the spectrum is modelled as
    g = λ^(-2d) + θ λ⁻²/n with θ ≥ 0. The estimate minimises ln mean(I / g) + mean(ln g) over the
    lowest m Fourier frequencies, with |d| ≤ 0.99. The standard error comes from the Fisher
    information at the estimate, and allows for θ being estimated; the diagnostic `theta` is θ.

    - `m`, `m_power`: the bandwidth, or m = ⌊n^`m_power`⌋; ⌊n^0.8⌋ by default.

    Source: Hou and Perron (2014), without their optional term for added white noise.

    It needs a wide band to tell the two terms apart, so short-range dependence biases it more
    than `LocalWhittle`. On clean series it reads a little low, since θ cannot be negative. Near
    d = 1, or when shifts swamp every frequency, d cannot be told from the shifts: a standard error
    above 1/2 gives the warning `memory_not_identified`.
    """
    n = x.shape[1]
    m = bandwidth(n, m, m_power, default=0.8, least=_LEAST_M)
    power = bands(m).pool(periodogram(x, m))
    power /= power.sum(axis=1, keepdims=True)
    grid, inverse_spectra = _start_grid(m)
    # There may be one minimum without shifts and another with them, so search from both.
    contrasts = power @ inverse_spectra
    parts = slice(_START_D.size), slice(_START_D.size, None)
    starts = [grid[part][contrasts[:, part].argmin(axis=1)] for part in parts]
    found, settled = _model(m).fit(power, starts, _LOW, _HIGH)
    d, s = found.T
    stderr = _model(m).stderr(found)
    return Fit(
        d,
        stderr=stderr,
        warnings={
            AT_BOUND: (abs(d) >= _HIGH[0]) | (s >= _HIGH[1]),
            NOT_CONVERGED: ~settled,
            "memory_not_identified": ~(stderr < _USELESS_STDERR),
        },
        diagnostics={"m": m, "theta": np.expm1(s) * n * (2 * np.pi / n) ** (2 - 2 * d)},
    )


def _model(m: int) -> TwoPowerLaws:
    return TwoPowerLaws(np.log(bands(m).centres), bands(m).counts, exponent=2)


@lru_cache(maxsize=4)
def _start_grid(m: int) -> tuple[Batch, Batch]:
    """Pairs (d, s), and in a column for each 1 / g scaled to a geometric mean of 1."""
    # The index j at which the two terms are equal; 0 is no shifts.
    crossovers = np.concatenate([[0.0], np.geomspace(1.5, m / 2, _START_SHIFTS)])
    d, crossover = (axis.ravel() for axis in np.meshgrid(_START_D, crossovers))
    grid = np.column_stack([d, np.log1p(crossover ** (2 - 2 * d)).clip(max=_HIGH[1])])
    return grid, _model(m).inverse_spectra(grid)
