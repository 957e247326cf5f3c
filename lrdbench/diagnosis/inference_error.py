"""The error of a least-squares coefficient when the dependence in the noise is not known.

Each model of `inference_models` gives the coefficient an exact variance. The residuals say how
probable each model is, through a Whittle likelihood of their cosine transform. The expected power
is exact, so gaps and the removal of the trend do not bias it.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Lengths, Mask, Vector
from lrdbench.diagnosis.inference_models import MAX_BLOCKS, families

_BANDS = 64
# Use a cosine coefficient only if the regression leaves at least this share of it in the residuals.
_LEAST_SHARE = 0.5


@dataclass(frozen=True)
class ErrorLaw:
    """The distribution of a coefficient's error: a mixture over models of centred Student t's."""

    weights: Vector
    scales: Vector
    df: int
    # The probability that d is above 1/2, even where such models are not in the mixture.
    nonstationary: float

    def pvalue(self, size: float) -> float:
        return min(
            1.0, float(2 * self.weights @ scipy.special.stdtr(self.df, -abs(size) / self.scales))
        )

    def half_width(self, level: float) -> float:
        quantile = scipy.special.stdtrit(self.df, (1 + level) / 2)
        low, high = np.log(quantile * np.array([self.scales.min() / 2, self.scales.max() * 2]))
        root = scipy.optimize.brentq(lambda w: self.pvalue(np.exp(w)) - (1 - level), low, high)
        return float(np.exp(root))

    @property
    def median_scale(self) -> float:
        return float(np.quantile(self.scales, 0.5, weights=self.weights, method="inverted_cdf"))


def error_law(width: int, counts: Lengths, design: Batch, sums: Vector, column: int) -> ErrorLaw:
    """The error of coefficient ``column`` in a regression whose first column is the constant.

    The series is cut into blocks of ``width`` steps, and ``counts`` has the number of values in
    each. For those that have any, ``design`` has the regressors' means, and ``sums`` the
    residuals' sum.
    """
    expected = _expectations(width, counts.tobytes(), design.tobytes(), column)
    contrasts = scipy.fft.dct(sums, norm="ortho")[expected.kept]
    noise = expected.inverse_power @ np.add.reduceat(contrasts**2, expected.starts) / contrasts.size
    log_weights = expected.log_weights - contrasts.size / 2 * np.log(noise)
    stationary = expected.stationary
    nonstationary = float(scipy.special.softmax(log_weights)[~stationary].sum())
    # Only a stationary series has a mean.
    weights = scipy.special.softmax(np.where(stationary | (column > 0), log_weights, -np.inf))
    likely = weights > 1e-7
    scales = np.sqrt(noise[likely] * expected.variance[likely])
    # Scales within 2% of each other are pooled, to make quantiles quick.
    pools = (50 * np.log(scales / scales.min())).astype(np.int64)
    mass, moment = np.bincount(pools, weights[likely]), np.bincount(pools, weights[likely] * scales)
    used = mass > 0
    return ErrorLaw(
        mass[used].astype(float), moment[used] / mass[used], contrasts.size, nonstationary
    )


@dataclass(frozen=True)
class _Expectations:
    # The cosines in use, and where among them each band starts.
    kept: Lengths
    starts: Lengths
    # One row per model: 1 / the expected power in each band; the part of the log posterior that
    # does not depend on the data; and the variance of the coefficient.
    inverse_power: Batch
    log_weights: Vector
    variance: Vector
    stationary: Mask


@lru_cache(maxsize=8)
def _expectations(
    width: int, packed_counts: bytes, packed_design: bytes, column: int
) -> _Expectations:
    """The arrays are passed as bytes, so that series with the same times hit the cache."""
    counts = np.frombuffer(packed_counts, dtype=np.int64)
    occupied = np.flatnonzero(counts)
    design = np.frombuffer(packed_design).reshape(occupied.size, -1)
    root = np.sqrt(counts[occupied])
    # Each row of `estimators` and `contrasts` is a linear combination of the noise's block means.
    estimators = np.linalg.pinv(design * root[:, None]) * root
    cosines = scipy.fft.dct(np.diag(counts[occupied].astype(float)), axis=0, norm="ortho")
    contrasts = cosines - (cosines @ design) @ estimators
    kept = np.flatnonzero(
        np.vecdot(contrasts, contrasts) > _LEAST_SHARE * np.vecdot(cosines, cosines)
    )
    starts = np.unique(np.geomspace(1, kept.size, _BANDS, endpoint=False).astype(np.int64) - 1)

    on_grid = np.zeros((kept.size + 1, counts.size))
    on_grid[:, occupied] = np.vstack([contrasts[kept], estimators[column]])
    gains = np.abs(scipy.fft.rfft(on_grid, 2 * MAX_BLOCKS)) ** 2
    edges = np.append(starts, kept.size)
    mean_gains = np.add.reduceat(gains, edges) / np.diff(edges, append=len(gains))[:, None]
    lag_weights = scipy.fft.irfft(mean_gains)[:, :MAX_BLOCKS]
    lag_weights[:, 1:] *= 2
    models = families(width)
    variances = np.vstack([family.autocovariance @ lag_weights.T for family in models])
    prior, d = np.hstack([[family.prior, family.d] for family in models])
    power = variances[:, :-1]
    log_weights = np.log(prior) - np.log(power) @ np.diff(edges) / 2
    return _Expectations(kept, starts, 1 / power, log_weights, variances[:, -1], d < 0.5)
