"""Generalised least squares in the frequency domain, with a noise spectrum that is fitted too."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.diagnosis.bands import binned
from lrdbench.diagnosis.models import BACKGROUND, Fitted, fit

# Keeps logarithms finite when the terms explain everything. The series has unit variance.
POWER_FLOOR = 1e-24


def transform(x: np.ndarray) -> np.ndarray:
    """The DFT past frequency zero, scaled so that its squared modulus is the periodogram."""
    return scipy.fft.rfft(x, norm="ortho")[..., 1:]


def inverse(coefficients: np.ndarray, n: int) -> Vector:
    return scipy.fft.irfft(np.concatenate([[0], coefficients]), n, norm="ortho")


@dataclass(frozen=True, eq=False)
class Term:
    """A deterministic part of a series: any combination of its ``columns``."""

    kind: Literal["trend", "shift", "cycle"]
    # The degree of a trend, the number of samples before a shift, or the frequency of a sinusoid.
    place: float
    columns: Batch

    @cached_property
    def spectra(self) -> np.ndarray:
        return transform(self.columns)


@dataclass(frozen=True, eq=False)
class Regression:
    """Explains ``target``, the DFT of a series of length n, as a sum of terms plus noise."""

    n: int
    target: np.ndarray
    terms: tuple[Term, ...]
    # The noise spectrum at each Fourier frequency, which weights the regression.
    noise: Vector
    background: Fitted | None = None
    # The share of each ordinate's noise that is not lost to gaps in the series.
    observed: Vector | float = 1.0

    @cached_property
    def _design(self) -> Batch:
        spectra = np.concatenate([term.spectra for term in self.terms])
        return (spectra / np.sqrt(self.noise)).view(np.float64)

    @cached_property
    def _inverse_gram(self) -> Batch:
        gram = self._design @ self._design.T
        # Singular for a sinusoid at the Nyquist frequency, whose sine is zero.
        ridge = 1e-13 * np.diag(gram) + 1e-13 / self.noise.max()
        return np.linalg.inv(gram + np.diag(ridge))

    @property
    def covariance(self) -> Batch:
        return self._inverse_gram / 2

    @cached_property
    def _weights(self) -> Vector:
        whitened = (self.target / np.sqrt(self.noise)).view(np.float64)
        return self._inverse_gram @ (self._design @ whitened)

    @cached_property
    def coefficients(self) -> list[Vector]:
        """One array for each term."""
        ends = np.cumsum([len(term.columns) for term in self.terms])
        return np.split(self._weights, ends[:-1])

    @cached_property
    def residual(self) -> np.ndarray:
        explained = (self._weights @ self._design).view(np.complex128)
        return self.target - explained * np.sqrt(self.noise)

    @cached_property
    def power(self) -> Vector:
        return self.residual.real**2 + self.residual.imag**2 + POWER_FLOOR

    @cached_property
    def _causal_filter(self) -> np.ndarray:
        """The causal (Kolmogorov) factor of the noise spectrum.

        Whitening by the plain square root would spread each shock over its neighbours.
        """
        logs = np.log(self.noise)
        cepstrum = scipy.fft.irfft(np.concatenate([logs[:1], logs]), self.n)
        cepstrum[(self.n + 1) // 2 :] = 0
        return np.sqrt(self.noise) * np.exp(1j * scipy.fft.rfft(cepstrum)[1:].imag)

    def whitened(self, coefficients: np.ndarray) -> Vector:
        return inverse(coefficients / self._causal_filter, self.n)

    @cached_property
    def innovations(self) -> Vector:
        return self.whitened(self.residual)

    @cached_property
    def leverage(self) -> Vector:
        """The share of each ordinate's noise that the terms absorb."""
        parts = np.einsum("kj,kj->j", self._design, self._inverse_gram @ self._design)
        return (parts[::2] + parts[1::2]) / 2

    @property
    def kept(self) -> Vector:
        """The share of each ordinate's noise that is lost neither to the terms nor to gaps."""
        return (1 - self.leverage) * self.observed

    @cached_property
    def deviance(self) -> float:
        return 2 * float(np.sum(self.observed * np.log(self.noise) + self.power / self.noise))

    def adding(self, term: Term) -> "Regression":
        return replace(self, terms=(*self.terms, term))

    def refitted(self, *, afresh: bool = True) -> "Regression":
        """The same regression, with the noise spectrum estimated again from its residuals."""
        band = binned(self.power, self.n, self.kept)
        near = [self.background] if self.background else []
        background = fit(BACKGROUND, band, near, afresh=afresh)
        return replace(self, noise=band.at_ordinates(background.spectrum), background=background)
