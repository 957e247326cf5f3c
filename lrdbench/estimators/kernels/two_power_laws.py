"""Whittle's likelihood for long memory beside a second power law of known exponent.

The spectrum is g = u^(-2d) + t u^(-exponent), for frequencies u in any unit. It is searched over d
and s = ln(1 + t).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.estimators.kernels.newton import newton
from lrdbench.estimators.kernels.products import matvec

_LONGEST_STEP = np.array([0.25, 3.0])


@dataclass(frozen=True)
class TwoPowerLaws:
    # Of each band: the log of its frequency, and the number of Fourier frequencies in it.
    log_u: Vector
    counts: Vector
    exponent: float

    def inverse_spectra(self, at: Batch) -> Batch:
        """A column for each pair (d, s): 1 / g, scaled to a geometric mean of 1.

        The product of a periodogram with these ranks the pairs as starting points.
        """
        logs = np.log(self._shape(at)[0])
        return np.exp(np.average(logs, axis=1, weights=self.counts) - logs.T)

    def fit(
        self, power: Batch, starts: Sequence[Batch], low: Vector, high: Vector
    ) -> tuple[Batch, Mask]:
        """Each row's best (d, s) from any start, and whether its search settled."""
        found, _, settled = newton(
            lambda at, rows: self._derivatives(power[rows], at), starts, low, high, _LONGEST_STEP
        )
        return found, settled

    def stderr(self, at: Batch) -> Vector:
        """Of d, from the Fisher information, allowing for s being estimated."""
        score = self._shape(at)[1]
        centred = score - np.vecdot(score, self.counts / self.counts.sum())[:, :, None]
        (dd, ds), (_, ss) = ((centred * self.counts) @ centred.mT).transpose(1, 2, 0)
        return (dd - ds**2 / ss) ** -0.5

    def _shape(self, at: Batch) -> tuple[Batch, np.ndarray]:
        """g, and the derivatives of ln g in d and in s."""
        d, s = at[:, :1], at[:, 1:]
        memory, other = np.exp(-2 * d * self.log_u), np.exp(-self.exponent * self.log_u)
        g = memory + np.expm1(s) * other
        return g, np.stack([-2 * self.log_u * memory, np.exp(s) * other], axis=1) / g[:, None]

    def _derivatives(self, power: Batch, at: Batch) -> tuple[Vector, Batch, np.ndarray]:
        shares = self.counts / self.counts.sum()
        g, score = self._shape(at)
        weights = power / g
        total = weights.sum(axis=1)
        weights /= total[:, None]
        residual = shares - weights
        gradient, weighted = matvec(score, residual), matvec(score, weights)
        hessian = (score * (weights - residual)[:, None]) @ score.mT
        hessian -= weighted[:, :, None] * weighted[:, None, :]
        hessian[:, 0, 0] += np.vecdot(residual * score[:, 0], -2 * self.log_u)
        hessian[:, 1, 1] += gradient[:, 1]
        return np.log(total) + np.vecdot(np.log(g), shares), gradient, hessian
