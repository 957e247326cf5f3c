"""Estimators built on the variance of the wavelet coefficients at each level."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.core.parameters import Params
from lrdbench.estimators.kernels.regression import slope
from lrdbench.estimators.kernels.wavelets import WaveletName, level_count, level_variances
from lrdbench.estimators.registry import AT_BOUND, Fit, Scaling, estimator, require_length
from lrdbench.estimators.scales import increasing
from lrdbench.numerics.local_whittle import local_whittle

_Drop = Annotated[int, Field(ge=0, le=20)]
_Level = Annotated[int, Field(ge=1, le=26)]
_Band = Annotated[tuple[_Level, _Level], AfterValidator(increasing)]

_LEAST_LEVELS = 3
_WHITTLE_RANGE = (0.06, 0.994)
_JENSEN_RANGE = (1e-4, 1 - 1e-4)
_TRAITS: dict[str, Any] = {"family": "wavelet", "min_length": 128, "cost": lambda n: 2e-8 * n}


@dataclass(frozen=True)
class _Levels:
    """Level j, from 1 at the finest, has ``counts`` coefficients of variance ``variances``."""

    j: Vector
    counts: Vector
    variances: Batch

    def between(self, first: int, last: int) -> Mask:
        return (first <= self.j) & (self.j <= last)

    def regress(self, used: Mask, *, weighted: bool, least: int = _LEAST_LEVELS) -> Fit:
        weights = self.counts[used] if weighted else None
        b = slope(self.j[used], np.log2(self.variances[:, used]), weights=weights, least=least)
        return Fit(
            (b + 1) / 2,
            warnings={"levels_without_variance_dropped": self.variances[:, used].min(axis=1) == 0},
            diagnostics={"levels": tuple(int(j) for j in self.j[used])},
            scaling=lambda: Scaling(
                2**self.j, self.variances, "scale 2^j", "wavelet variance", used, weights
            ),
        )


def _decompose(x: Batch, wavelet: str, levels_needed: int) -> _Levels:
    require_length(x.shape[1], lambda n: level_count(n, wavelet) >= levels_needed)
    counts, variances = level_variances(x, wavelet)
    return _Levels(np.arange(1.0, counts.size + 1), counts, variances)


def _trimmed(x: Batch, wavelet: str, drop_high: int, drop_low: int) -> tuple[_Levels, Mask]:
    levels = _decompose(x, wavelet, drop_high + drop_low + _LEAST_LEVELS)
    return levels, levels.between(drop_high + 1, levels.j.size - drop_low)


@estimator("WaveletOLS", cites="jensen1999 percival2000", tag="wavelet_ols", **_TRAITS)
def wavelet_ols(
    x: Batch, *, wavelet: WaveletName = "db4", j_drop_high: _Drop = 1, j_drop_low: _Drop = 1
) -> Fit:
    """Unweighted regression of the log wavelet variances.

    The decimated transform with a filter of length L has J = ⌊log₂(n/(L - 1))⌋ levels. With v
    the sample variance of the coefficients at level j and b the slope of log₂ v on j,
    H = (b + 1)/2.

    - `wavelet`: a discrete wavelet of PyWavelets.
    - `j_drop_high`, `j_drop_low`: how many of the finest and of the coarsest levels to leave
      out. Three must remain.

    The ends of the series are mirrored and the boundary coefficients kept, where Percival and
    Walden (2000) exclude them; so a trend leaks in whatever the wavelet. Coarse levels, with
    few coefficients, count as much as fine ones.
    """
    levels, used = _trimmed(x, wavelet, j_drop_high, j_drop_low)
    return levels.regress(used, weighted=False)


@estimator("WaveletAbryVeitch", cites="abry1998", tag="wavelet_av", **_TRAITS)
def wavelet_abry_veitch(
    x: Batch, *, wavelet: WaveletName = "db4", j_drop_high: _Drop = 2, j_drop_low: _Drop = 2
) -> Fit:
    """`WaveletOLS` with two levels left out at each end.

    Despite the name it has none of the weights, the correction for the bias of the logarithm or
    the analytic interval of Veitch and Abry (1999).
    """
    return wavelet_ols(x, wavelet=wavelet, j_drop_high=j_drop_high, j_drop_low=j_drop_low)


@estimator("WaveletBardet", cites="abry1998", tag="wavelet_bardet", **_TRAITS)
def wavelet_bardet(
    x: Batch, *, wavelet: WaveletName = "db4", j_drop_high: _Drop = 1, j_drop_low: _Drop = 2
) -> Fit:
    """Regression of the log wavelet variances, each level weighted by its count.

    The levels and the parameters are those of `WaveletOLS`.

    Bardet et al. (2000) use generalised least squares with the covariance between levels; this
    does not. The weights favour fine levels, where short-range dependence acts.
    """
    levels, used = _trimmed(x, wavelet, j_drop_high, j_drop_low)
    return levels.regress(used, weighted=True)


@estimator("WaveletWhittle", cites="wornell1992", tag="wavelet_whittle", **_TRAITS)
def wavelet_whittle(
    x: Batch, *, wavelet: WaveletName = "db4", j_drop_high: _Drop = 1, j_drop_low: _Drop = 1
) -> Fit:
    """Gaussian likelihood of the wavelet coefficients, taken as independent.

    With nⱼ coefficients of variance vⱼ at level j and β = 2H - 1, H minimises
    (Σnⱼ) ln Σnⱼvⱼ2^(-jβ) + β ln 2 Σjnⱼ on [0.06, 0.994]. The levels and the parameters are
    those of `WaveletOLS`.

    Fine levels dominate, so short-range dependence biases it. An estimate at a bound carries a
    warning.
    """
    levels, used = _trimmed(x, wavelet, j_drop_high, j_drop_low)
    low, high = (bound - 0.5 for bound in _WHITTLE_RANGE)
    log_frequency = -np.log(2) * levels.j[used]
    d = local_whittle(levels.variances[:, used], log_frequency, low, high, levels.counts[used])
    # The weighted line is this likelihood's first-order approximation: it serves for the plot.
    line = levels.regress(used, weighted=True)
    return replace(
        line,
        point=np.where(np.isnan(line.point), np.nan, d + 0.5),
        warnings={AT_BOUND: (d <= low) | (d >= high)},
    )


def _check_bands(params: Params) -> None:
    if params["fine_band"] >= params["coarse_band"]:
        raise ValueError("fine_band must lie at lower levels than coarse_band")


@estimator(
    "WaveletJensen",
    cites="jensen1999",
    tag="wavelet_jensen",
    check=_check_bands,
    **_TRAITS | {"min_length": 256},
)
def wavelet_jensen(
    x: Batch,
    *,
    wavelet: WaveletName = "db4",
    fine_band: _Band = (2, 4),
    coarse_band: _Band = (4, 6),
) -> Fit:
    """Extrapolation from the wavelet slopes in two bands of levels.

    H = 2H₁ - H₂, clipped to [0.0001, 0.9999] with a warning. H₁ and H₂ are the count-weighted
    estimates, as in `WaveletBardet`, on the two bands.

    - `wavelet`: a discrete wavelet of PyWavelets.
    - `fine_band`, `coarse_band`: first and last level of each band; 1 is the finest. Two levels
      of each must exist.

    The extrapolation is not from Jensen (1999), who uses plain least squares, and it makes the
    estimate several times as noisy as `WaveletOLS`.
    """
    levels = _decompose(x, wavelet, coarse_band[0] + 1)
    fine, coarse = levels.between(*fine_band), levels.between(*coarse_band)
    h_fine, h_coarse = (levels.regress(b, weighted=True, least=2).point for b in (fine, coarse))
    extrapolated = 2 * h_fine - h_coarse
    point = np.clip(extrapolated, *_JENSEN_RANGE)
    both = levels.regress(fine | coarse, weighted=True)
    return replace(
        both,
        point=point,
        warnings={**both.warnings, AT_BOUND: point != extrapolated},
        diagnostics={**both.diagnostics, "h_fine": h_fine, "h_coarse": h_coarse},
    )
