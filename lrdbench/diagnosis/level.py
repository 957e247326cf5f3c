"""The slope and the mean that follow from a fit, with the errors that its noise gives them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from lrdbench.core.arrays import Vector
from lrdbench.diagnosis.fitting import SeriesFit
from lrdbench.diagnosis.posterior import Posterior
from lrdbench.diagnosis.regression import Decomposition, inverse, transform

# A unit sinusoid's mean over two or more cycles exceeds this only if gaps hide part of the cycle.
_PARTLY_SEEN = 0.15
# The variance of a mean grows without bound as d nears 1/2.
_LARGEST_D = 0.49


@dataclass(frozen=True, eq=False)
class NormalMixture:
    weights: Vector
    means: Vector
    sds: Vector

    def below(self, value: float) -> float:
        return float(self.weights @ scipy.special.ndtr((value - self.means) / self.sds))

    def quantile(self, share: float) -> float:
        ends = self.means + scipy.special.ndtri(share) * self.sds
        margin = 1e-3 * self.sds.min()
        if np.ptp(ends) < margin:
            return float(self.weights @ ends)
        low, high = ends.min() - margin, ends.max() + margin
        return scipy.optimize.brentq(lambda x: self.below(x) - share, low, high, xtol=1e-9 * margin)

    def summary(self, level: float) -> Vector:
        """The median and the central interval."""
        return np.array([self.quantile(p) for p in (0.5, (1 - level) / 2, (1 + level) / 2)])

    @property
    def pvalue(self) -> float:
        """Twice the probability of the less likely sign."""
        tails = (scipy.special.ndtr(sign * self.means / self.sds) for sign in (-1, 1))
        return min(1.0, 2 * min(float(self.weights @ tail) for tail in tails))


@dataclass(frozen=True, eq=False)
class Level:
    """Of a fit `as_measured`. The mixtures are in ``unit``, and the mean is from ``origin``."""

    fit: SeriesFit

    @cached_property
    def unit(self) -> float:
        return self.fit.size * float(np.nanstd(self.fit.prepared.measured))

    @cached_property
    def origin(self) -> float:
        return self.fit.centre + self.fit.size * float(np.nanmean(self.fit.prepared.measured))

    @cached_property
    def _draws(self) -> list[tuple[Decomposition, float, Posterior]]:
        posteriors = self.fit.posteriors(1, self.fit.passband[1])
        return list(zip(self.fit.structures, self.fit.shares, posteriors, strict=True))

    @cached_property
    def slope(self) -> NormalMixture:
        """For each point of the grid. The line's column rises by 2 over the series."""
        parts, rise = [], 2 / (self.fit.best.n - 1)
        for structure, share, posterior in self._draws:
            influence = structure.influence[0] / np.sqrt(structure.observed)
            sds = np.sqrt(_variances(structure, posterior, influence))
            slope = np.full(sds.size, structure.coefficients[0][0])
            parts.append((share * posterior.weights, rise * slope, rise * sds))
        return NormalMixture(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def step_or_trend(self) -> bool:
        """Whether the slope is significant without a doubtful shift, and quite another with it."""
        structures = self.fit.structures
        slopes = np.array([each.coefficients[0][0] for each in structures])
        errors = np.sqrt([each.covariance[0, 0] for each in structures])
        doubtful = len({len(each.terms_of("shift")) for each in structures}) > 1
        return doubtful and bool(np.ptp(slopes) > errors.min() and np.any(abs(slopes) > 2 * errors))

    @cached_property
    def nonstationary(self) -> float:
        return float(self.fit.shares @ [each.mean(each.d >= 0.5) for _, _, each in self._draws])

    @cached_property
    def mean(self) -> NormalMixture:
        """The level, averaged over the times that were observed; given that d is below 1/2."""
        seen, parts = ~self.fit.best.missing, []
        influence = transform(seen / seen.sum())
        for structure, share, posterior in self._draws:
            mean = inverse(structure.cosines)[seen].mean()
            for term, wave in structure.parts("cycle"):
                # With summers only, the mean of the whole year would be an extrapolation.
                if np.hypot(*term.columns[:, seen].mean(axis=1)) < _PARTLY_SEEN:
                    mean -= wave[seen].mean()
            # Below the first cosine the spectrum goes on as a power law, no less steep than there.
            noise, law = posterior.spectra - posterior.added, structure.bands.power_law
            slope = (noise[:, 0] - noise[:, 1]) / (law[0] - law[1])
            d = np.clip(np.maximum(slope, posterior.d), -0.45, _LARGEST_D)
            factor = np.pi ** (2 * d) * scipy.special.gamma(1 - 2 * d) * np.sinc(d) / (1 + 2 * d)
            variances = influence[0] ** 2 * np.exp(posterior.spectra[:, 0]) * factor
            variances *= np.ravel(structure.echo)[0]
            sds = np.sqrt(variances + _variances(structure, posterior, influence))
            weights = share * posterior.weights * np.where(posterior.d < 0.5, 1, 1e-12)
            parts.append((weights, np.full(sds.size, mean), sds))
        weights, means, sds = map(np.concatenate, zip(*parts, strict=True))
        return NormalMixture(weights / weights.sum(), means, sds)

    @property
    def effective_n(self) -> float:
        """The noise's variance is that of the residuals plus that of the mean; hence the 1."""
        error = np.quantile(self.mean.sds, 0.5, weights=self.mean.weights, method="inverted_cdf")
        return 1 + float(self.fit.noise_sd / error) ** 2


def _variances(structure: Decomposition, posterior: Posterior, influence: Vector) -> Vector:
    """Of a combination of the cosines from 1, under each draw of the spectrum."""
    shares = structure.bands.sums(influence**2 * structure.noise)
    return np.exp(posterior.spectra - structure.spectrum) @ shares
