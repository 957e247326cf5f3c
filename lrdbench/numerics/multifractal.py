"""Moments and log-cumulants of a series' local fluctuations, and how they change with scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lrdbench.core.arrays import Batch, Lengths, Mask, Vector
from lrdbench.numerics.leaders import wavelet_leaders
from lrdbench.numerics.regression import slope
from lrdbench.numerics.rows import partial_sums
from lrdbench.numerics.windows import window_variances

# A smaller |q| counts as 0: the q-th root would magnify rounding error.
_LEAST_Q = 1e-6
# A window whose fluctuation is below this share of the typical one is nearly flat.
_NEARLY_FLAT = 0.01


@dataclass(frozen=True)
class LocalFluctuations:
    """The size of each window's fluctuation. Windows with none are left out of every statistic."""

    scales: Lengths
    # The number of windows at each scale.
    counts: Lengths
    # A row a series, holding the windows of each scale in turn.
    sizes: Batch

    @classmethod
    def detrended(
        cls, x: Batch, scales: Lengths, order: int, both_ends: bool
    ) -> "LocalFluctuations":
        profile = partial_sums(x, centre=True)
        variances, counts = window_variances(profile, scales, order, "forward", both_ends)
        return cls(scales, counts, np.sqrt(variances, out=variances))

    @classmethod
    def leaders(cls, x: Batch, wavelet: str, first: int, last: int) -> "LocalFluctuations":
        leaders, counts = wavelet_leaders(partial_sums(x, centre=True), wavelet, first, last)
        return cls(2 ** np.arange(first, last + 1), counts, leaders)

    @cached_property
    def has_flat(self) -> Mask:
        return self.sizes.min(axis=1) == 0

    @property
    def has_nearly_flat(self) -> Mask:
        return self._deviations.min(axis=1) < np.log(_NEARLY_FLAT)

    def log_moments(self, q: float) -> Batch:
        """ln F_q(s), where F_q is the q-th root of the mean q-th power."""
        if abs(q) < _LEAST_Q:
            return self._mean_logs
        return self._mean_logs + np.log(self._mean(np.exp(q * self._deviations))) / q

    def weighted_logs(self, q: float) -> Batch:
        """The mean log size under weights size^q. Its slope is alpha(q), that of q h(q) in q."""
        weights = np.exp(q * self._deviations)
        return self._mean_logs + self._mean(weights * self._deviations) / self._mean(weights)

    def log_variances(self) -> Batch:
        """The variance of the log sizes. Its slope is c2."""
        return self._mean(self._deviations**2)

    def slope(self, values: Batch, *, weighted: bool = False) -> Vector:
        """On ln s; if ``weighted``, each scale counts as much as it has windows."""
        weights = self.counts.astype(float) if weighted else None
        return slope(np.log(self.scales), values, weights=weights, least=3)

    @cached_property
    def _starts(self) -> Lengths:
        return self.counts.cumsum() - self.counts

    @cached_property
    def _used(self) -> Mask | None:
        return self.sizes > 0 if self.has_flat.any() else None

    def _mean(self, values: Batch) -> Batch:
        if self._used is None:
            return np.add.reduceat(values, self._starts, axis=1) / self.counts
        totals = np.add.reduceat(np.where(self._used, values, 0), self._starts, axis=1)
        counts = np.add.reduceat(self._used, self._starts, axis=1, dtype=np.int64)
        return totals / np.where(counts > 0, counts, np.nan)

    @cached_property
    def _logs(self) -> Batch:
        return np.log(self.sizes, where=self.sizes > 0, out=np.zeros(self.sizes.shape))

    @cached_property
    def _mean_logs(self) -> Batch:
        return self._mean(self._logs)

    @cached_property
    def _deviations(self) -> Batch:
        deviations = self._logs - np.repeat(self._mean_logs, self.counts, axis=1)
        return deviations if self._used is None else np.where(self._used, deviations, 0)
