"""The posterior of the noise's spectrum, given its power in each band.

The logarithm of a band's power is nearly normal, so the level, d and the bend integrate out of each
model in closed form. Draws from that approximation are then weighted by Whittle's likelihood.
"""

from dataclasses import dataclass, fields
from functools import lru_cache

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.diagnosis.prior import Bands, Models, Thinning, prior_of

# No real spectrum follows a formula more closely than this, however long the series.
_MISFIT = 0.03
# With more degrees of freedom than this, a band's log power needs no correction for its skew.
_NEARLY_NORMAL = 40


@dataclass(frozen=True, eq=False)
class Posterior:
    """Weighted draws. ``spectra`` are logarithms, a band a column."""

    weights: Vector
    d: Vector
    spectra: Batch
    # The part of them that is due to small shifts and to thinning, not to the noise itself.
    added: Batch

    def mean(self, values: np.ndarray) -> Vector:
        return self.weights @ values

    def quantile(self, values: Batch, share: float | list[float]) -> Vector:
        return np.quantile(values, share, axis=0, weights=self.weights, method="inverted_cdf")

    def summary(self, values: Vector) -> tuple[float, float, float]:
        """An estimate, and the central 95% interval.

        The estimate is the mean of the central 60%. With two modes, the mean would be pulled by
        an unlikely one, and the median would jump between them.
        """
        low, *central, high = self.quantile(values, [0.025, *np.linspace(0.2, 0.8, 61), 0.975])
        return float(np.mean(central)), float(low), float(high)


def mixed(parts: list[Posterior], shares: Vector) -> Posterior:
    columns = ([getattr(part, entry.name) for part in parts] for entry in fields(Posterior)[1:])
    weights = np.concatenate([s * part.weights for s, part in zip(shares, parts, strict=True)])
    return Posterior(weights, *map(np.concatenate, columns))


def infer(
    bands: Bands, power: Vector, freedom: Vector, draws: int, thinning: Thinning | None = None
) -> tuple[Posterior, float]:
    """The posterior and the log evidence, from each band's log mean power and degrees of freedom.

    The evidence is relative to the likelihood of a spectrum that equals ``power``.
    """
    prior, law, k = prior_of(bands, thinning), bands.power_law, freedom / 2
    # A band with hardly any freedom gets a wide normal law; the weights put that right.
    enough = np.maximum(k, 0.5)
    variance = scipy.special.polygamma(1, enough) * enough / k + _MISFIT**2
    y = power - scipy.special.digamma(enough) + np.log(enough)
    level = y.mean()
    targets = y - level - prior.drifts
    fits = [_Marginal.of(models, targets, variance, law) for models in prior.groups]
    scores = np.concatenate([(fit.score + prior.drift_log_prior[:, None]).ravel() for fit in fits])
    cumulative = np.exp(scores - scores.max()).cumsum()
    chosen = np.searchsorted(cumulative, (np.arange(draws) + 0.5) / draws * cumulative[-1])

    d, spectra = np.empty(draws), np.empty((draws, law.size))
    drift, added = np.empty(draws, int), np.empty(spectra.shape)
    noise, start = _normals(draws, 3 * law.size + 2), 0
    for models, fit in zip(prior.groups, fits, strict=True):
        own = np.flatnonzero((chosen >= start) & (chosen < start + fit.score.size))
        index = np.unravel_index(chosen[own] - start, fit.score.shape)
        bend, drift[own], shape = index
        d[own] = fit.d[index] + noise[own, 0] / np.sqrt(fit.d_precision[bend, 0, shape])
        added[own] = prior.drifts[drift[own]] + models.errors[shape]
        start += fit.score.size
        # Matheron's rule: a draw from the prior, moved towards the data as an estimate would be.
        seen = targets[drift[own]] - np.sqrt(variance) * noise[own, 1 : law.size + 1]
        misses = seen - models.shapes[shape] - d[own, None] * law
        for each in np.unique(bend):
            rows = np.flatnonzero(bend == each)
            bent = noise[own[rows], -models.bends.shape[2] :] @ models.bends[each].T
            spectra[own[rows]] = seen[rows] - (misses[rows] - bent) @ fit.precision[each] * variance
    spectra += level + prior.drifts[drift]

    skewed = freedom < _NEARLY_NORMAL
    excess = (power - spectra)[:, skewed]
    exact = (1 + excess - np.exp(np.minimum(excess, 50))) @ k[skewed]
    log_weights = exact + (y - spectra)[:, skewed] ** 2 @ (0.5 / variance[skewed])
    weights = np.exp(log_weights - log_weights.max())
    widened = np.log(variance * k)[~skewed].sum() / 2
    evidence = scores.max() + np.log(cumulative[-1] * weights.mean()) + log_weights.max() - widened
    return Posterior(weights / weights.sum(), d, spectra, added), evidence


@dataclass(frozen=True)
class _Marginal:
    """The normal approximation, by bend, drift and shape."""

    score: np.ndarray
    d: np.ndarray
    d_precision: np.ndarray
    # Of the bands' log powers under each bend, with the level integrated out.
    precision: np.ndarray

    @classmethod
    def of(cls, models: Models, targets: Batch, variance: Vector, law: Vector) -> "_Marginal":
        roots = np.linalg.cholesky(models.bend_covariances + np.diag(variance))
        whitening = np.array([scipy.linalg.lapack.dtrtri(root, lower=1)[0] for root in roots])
        precision = whitening.transpose(0, 2, 1) @ whitening
        sums = precision.sum(axis=2)
        total = sums.sum(axis=1)[:, None, None]
        precision -= sums[:, :, None] * sums[:, None] / total
        volume = np.log(roots.diagonal(0, 1, 2) ** 2 / variance).sum(1)
        of_targets = targets @ precision
        if len(roots) > 1:
            own = np.einsum("ksb,sb->ks", models.shapes @ precision, models.shapes)
        else:
            own = models.squares @ sums[0] - (models.shapes @ sums[0]) ** 2 / total[0]
        squares = (
            own[:, None]
            - 2 * of_targets @ models.shapes.T
            + np.einsum("ktb,tb->kt", of_targets, targets)[:, :, None]
        )
        mean, tightness = models.d_mean, models.d_sd**-2
        pull = mean * tightness - (law @ precision @ models.shapes.T)[:, None]
        pull = pull + (of_targets @ law)[:, :, None]
        d_precision = (law @ precision @ law)[:, None, None] + tightness
        d = pull / d_precision
        fixed = (
            mean**2 * tightness + np.log(d_precision / tightness * total) + volume[:, None, None]
        )
        score = models.log_prior - (squares - pull * d + fixed) / 2
        return cls(score, d, d_precision, precision)


@lru_cache(maxsize=4)
def _normals(draws: int, size: int) -> Batch:
    """Always the same, so that a series has one answer. The first column, for d, is stratified."""
    noise = np.random.default_rng(0).standard_normal((draws, size))
    noise[:, 0] = scipy.special.ndtri((0.5 + np.arange(draws) * (np.sqrt(5) - 1) / 2) % 1)
    return noise
