"""Local Whittle estimation with a polynomial for the short-range part of the spectrum."""

from functools import lru_cache, partial
from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Count, Fraction
from lrdbench.estimators.bandwidth import bandwidth, check_bandwidth
from lrdbench.estimators.kernels.newton import newton
from lrdbench.estimators.registry import AT_BOUND, NOT_CONVERGED, Fit, estimator
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.rows import row_products
from lrdbench.numerics.spectra import periodogram
from lrdbench.numerics.whittle import bands

_LEAST_M = 12
_D_RANGE = (-1.0, 2.2)


@estimator(
    "LocalPolyWhittle",
    cites="andrews2004",
    family="spectral",
    estimand=Estimand.D,
    tag="local_poly_whittle",
    min_length=64,
    has_stderr=True,
    check=partial(check_bandwidth, least=_LEAST_M),
    cost=lambda n: 8e-10 * n * np.log2(n) + 1e-7 * min(n**0.8, 2e4),
)
def local_poly_whittle(
    x: Batch,
    *,
    m: Count | None = None,
    m_power: Fraction | None = None,
    order: Annotated[int, Field(ge=0, le=4)] = 1,
) -> Fit:
    """The local Whittle estimator that allows for smooth short-range dependence.

    The spectrum is modelled as g = λ^(-2d) exp(a₁λ² + ... + aᵣλ^(2r)). The estimate minimises
    ln mean(I / g) + mean(ln g) over the lowest m Fourier frequencies, with d from -1 to 2.2. The
    standard error comes from the Fisher information in those frequencies.

    - `m`, `m_power`: the bandwidth, or m = ⌊n^`m_power`⌋; ⌊n^0.8⌋ by default.
    - `order`: r. 0 is `LocalWhittle`. At one bandwidth, 1 multiplies its standard error by about
      1.5 and 2 by about 1.9; the smaller bias pays for a wider band.

    Source: Andrews and Sun (2004), without their adaptive choice of m and r.

    Level shifts and trends bias it more than they do `LocalWhittle`.
    """
    m = bandwidth(x.shape[1], m, m_power, default=0.8, least=_LEAST_M)
    power = bands(m).pool(periodogram(x, m))
    power /= power.sum(axis=1, keepdims=True)
    terms, stderr = _terms(m, order)
    free = np.full(order, np.inf)

    def derivatives(at: Batch, rows: np.ndarray) -> tuple[Vector, Batch, np.ndarray]:
        return _moments(power[rows] * np.exp(row_products(at, terms)), terms)

    # The contrast is convex, so one start is enough.
    found, _, settled = newton(
        derivatives,
        [np.zeros((len(x), order + 1))],
        np.append(_D_RANGE[0], -free),
        np.append(_D_RANGE[1], free),
        np.ones(order + 1),
    )
    warnings = {AT_BOUND: np.isin(found[:, 0], _D_RANGE), NOT_CONVERGED: ~settled}
    return Fit(found[:, 0], stderr, warnings, diagnostics={"m": m})


@lru_cache(maxsize=8)
def _terms(m: int, order: int) -> tuple[Batch, float]:
    """The rows of -ln g for d and for an orthonormal polynomial basis; and d's standard error.

    They are centred, so that mean(ln g) is 0. That for d is made orthogonal to the others.
    """
    _, counts, centres = bands(m)
    root = np.sqrt(counts / m)[:, None]
    powers = np.vander((centres / m) ** 2, order + 1, increasing=True)
    basis, triangle = np.linalg.qr(root * np.column_stack([powers, 2 * np.log(centres)]))
    terms = np.roll((basis / root).T[1:], 1, axis=0)
    terms[0] *= triangle[-1, -1]
    return np.ascontiguousarray(terms), 1 / (np.sqrt(m) * abs(triangle[-1, -1]))


@compiled
def _moments(weights: Batch, terms: Batch) -> tuple[Vector, Batch, np.ndarray]:
    """The log of each row's total, and the terms' mean and covariance under its weights."""
    rows, size = len(weights), len(terms)
    totals, means = weights.sum(axis=1), np.empty((rows, size))
    covariances = np.empty((rows, size, size))
    for row in range(rows):
        for a in range(size):
            for b in range(a + 1):
                first = second = 0.0
                for j in range(weights.shape[1]):
                    first += weights[row, j] * terms[a, j]
                    second += weights[row, j] * terms[a, j] * terms[b, j]
                means[row, a] = first / totals[row]
                covariance = second / totals[row] - means[row, a] * means[row, b]
                covariances[row, a, b] = covariances[row, b, a] = covariance
    return np.log(totals), means, covariances
