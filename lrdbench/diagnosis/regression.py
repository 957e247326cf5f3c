"""Generalised least squares on a series' cosine transform, with the posterior of its noise.

The cosines (DCT-II) are independent for white noise and for a random walk, and nearly so for all
between, so nothing is differenced or tapered. Missing values are unknowns of the regression.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.diagnosis.gaps import solve_in_gaps
from lrdbench.diagnosis.posterior import Posterior, infer
from lrdbench.diagnosis.prior import Bands

# Keeps logarithms finite when the terms explain everything. The series has unit variance.
POWER_FLOOR = 1e-24
_SEARCH_DRAWS = 200
# What the gaps take is measured on random series of about this many points in all.
_PROBED_POINTS, _MAX_PROBES = 2**14, 8
_WIDE = 50

TermKind = Literal["trend", "shift", "cycle", "covariate"]


def transform(x: Batch) -> Batch:
    return scipy.fft.dct(x, norm="ortho")


def inverse(cosines: Batch) -> Batch:
    return scipy.fft.idct(cosines, norm="ortho")


def capped_weights(noise: Vector) -> Vector:
    """One over the noise of each cosine, but rising no faster than a random walk's.

    What is left of a steeper spectrum comes from the two ends of the series, and would let those
    few points decide a trend.
    """
    gain = np.sin(np.pi / 2 / noise.size * np.arange(1, noise.size)) ** 2
    return np.append(0, gain / np.maximum.accumulate(noise[1:] * gain))


def slope_log_prior(slope: Vector, variance: Vector) -> Vector:
    """A slope is as likely to be zero as not, so a step gains by leaving none to explain."""
    absent = -(slope**2 / variance + np.log(2 * np.pi * variance)) / 2
    return np.logaddexp(absent, -np.log(np.pi * (1 + slope**2)))


@dataclass(frozen=True, eq=False)
class Term:
    """A deterministic part of a series: any combination of its ``columns``."""

    kind: TermKind
    # The degree of a trend, the number of points before a shift, or the frequency of a sinusoid.
    place: float
    columns: Batch
    # The transform of the columns, with their gaps filled as those of the series are.
    cosines: Batch
    known: bool = False


@dataclass(frozen=True, eq=False)
class Decomposition:
    """A series as the sum of some terms and noise. ``cosines`` is its transform."""

    cosines: Vector
    missing: Mask
    bands: Bands
    terms: tuple[Term, ...]
    # The log spectrum of the noise in each band, as estimated so far.
    spectrum: Vector
    # The one that weights the regression. A trial of more terms changes this one only, so that
    # the two evidences assume the same slope within each band.
    weighting: Vector
    # A factor of the noise at each cosine, from seasonal autocorrelation.
    echo: Vector | float
    # The share of each cosine's noise that is not lost to gaps.
    observed: Vector | float = 1.0

    @property
    def n(self) -> int:
        return self.cosines.size

    @cached_property
    def noise(self) -> Vector:
        return np.exp(self.bands.spread(self.spectrum)) * self.echo

    @cached_property
    def weights(self) -> Vector:
        return capped_weights(np.exp(self.bands.spread(self.weighting))) / self.echo

    @cached_property
    def design(self) -> Batch:
        return np.concatenate([term.cosines for term in self.terms])

    @cached_property
    def covariance(self) -> Batch:
        gram = (self.design * self.weights) @ self.design.T
        # Singular for a sinusoid of two points, whose sine is zero.
        return np.linalg.inv(gram + np.diag(1e-12 * (np.diag(gram) + self.weights[1])))

    @cached_property
    def influence(self) -> Batch:
        """Each coefficient as a combination of the cosines."""
        return self.covariance @ (self.design * self.weights)

    @cached_property
    def coefficients(self) -> list[Vector]:
        """One array for each term."""
        ends = np.cumsum([len(term.columns) for term in self.terms])
        return np.split(self.influence @ self.cosines, ends[:-1])

    @cached_property
    def residual(self) -> Vector:
        return self.cosines - np.concatenate(self.coefficients) @ self.design

    @cached_property
    def innovations(self) -> Vector:
        return inverse(self.residual * np.sqrt(self.weights))

    @cached_property
    def leverage(self) -> Vector:
        return np.einsum("kj,kj->j", self.design, self.influence)

    @cached_property
    def kept(self) -> Vector:
        """The share of each cosine's noise that is lost neither to the terms nor to gaps."""
        return np.clip(1 - self.leverage, 1e-3, 1) * self.observed

    def power(self, bands: Bands) -> tuple[Vector, Vector]:
        """The residuals' log power at the centre of each band, and its degrees of freedom."""
        freedom = bands.sums(self.kept)
        ratio = bands.sums((self.residual**2 + POWER_FLOOR) / self.noise) / freedom
        return np.log(ratio) + np.interp(bands.centres, self.bands.centres, self.spectrum), freedom

    @cached_property
    def _inferred(self) -> tuple[Posterior, float]:
        return infer(self.bands, *self.power(self.bands), _SEARCH_DRAWS)

    @cached_property
    def evidence(self) -> float:
        """The log likelihood, with the noise and the coefficients (flat prior) integrated out."""
        power, freedom = self.power(self.bands)
        used = slice(1, self.bands.edges[-1])
        deviance = (
            freedom @ (power - self.spectrum + 1)
            + self.kept[used] @ np.log(self.noise[used])
            - (self.leverage * self.observed)[used] @ np.log(self.weights[used])
            - np.linalg.slogdet(2 * np.pi * self.covariance)[1]
        )
        return float(self._inferred[1] - deviance / 2) + self.line_log_prior

    @property
    def line_log_prior(self) -> float:
        """The first term is the line."""
        return float(slope_log_prior(self.coefficients[0][:1], self.covariance[0, :1])[0])

    def reweighted(self) -> "Decomposition":
        """With weights from the spectrum of the residuals."""
        posterior = self._inferred[0]
        return replace(self, weighting=posterior.mean(posterior.spectra))

    def refitted(self) -> "Decomposition":
        """With the spectrum and the gaps estimated again."""
        state = self.reweighted()
        return replace(state, spectrum=state.weighting).refilled()

    def term(self, kind: TermKind, place: float, columns: Batch, known: bool = False) -> Term:
        return Term(kind, place, columns, self.filled(transform(columns)), known)

    def adding(self, *terms: Term) -> "Decomposition":
        return replace(self, terms=(*self.terms, *terms))

    def terms_of(self, kind: TermKind) -> list[Term]:
        return [term for term in self.terms if term.kind == kind]

    def parts(self, kind: TermKind) -> list[tuple[Term, Vector]]:
        """The terms of a kind, each with its fitted value at every point."""
        pairs = zip(self.terms, self.coefficients, strict=True)
        return [(term, weights @ term.columns) for term, weights in pairs if term.kind == kind]

    def refilled(self) -> "Decomposition":
        """With the missing values predicted again, and what that costs each cosine measured."""
        if not self.missing.any():
            return self
        count = int(np.clip(_PROBED_POINTS // self.n, 1, _MAX_PROBES))
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (count, self.n))
        probes = signs * np.sqrt(self.noise)
        filled = self.filled(np.vstack([self.residual, probes]))
        # What is left and what is lost add up to 1 if the prediction is the best one. The first
        # holds in any case, and the second is the more precise in a narrow band.
        left, lost = (np.mean(z**2, axis=0) / self.noise for z in (filled[1:], filled[1:] - probes))
        widths = np.diff(self.bands.edges)
        shares = np.where(widths > _WIDE, self.bands.sums(left), self.bands.sums(1 - lost)) / widths
        observed = np.clip(self.bands.spread(scipy.ndimage.uniform_filter1d(shares, 3)), 0.02, 2)
        return replace(self, cosines=self.cosines + filled[0] - self.residual, observed=observed)

    def filled(self, cosines: Batch) -> Batch:
        """Each row with its best linear prediction in the gaps."""
        if not self.missing.any():
            return cosines
        change = np.zeros(cosines.shape)
        score = inverse(cosines * self.weights)[:, self.missing]
        change[:, self.missing] = solve_in_gaps(self.weights, np.flatnonzero(self.missing), score)
        return cosines - transform(change)
