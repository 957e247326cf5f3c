"""Whittle's likelihood over all frequencies, for ARFIMA(p,d,q).

The parameters are d, then the partial autocorrelations of the AR and of the MA polynomial: the
models that are stationary and invertible then fill a box.
"""

from typing import NamedTuple

import numpy as np

from lrdbench.core.arrays import Batch, Mask, Vector
from lrdbench.estimators.kernels.newton import newton
from lrdbench.estimators.kernels.products import matvec, vecmat
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.spectra import difference_gain
from lrdbench.numerics.whittle import H_RANGE, full_band

_GREATEST_PARTIAL = 0.99
_LONGEST_STEP = 0.25


class ArfimaFit(NamedTuple):
    d: Vector
    stderr: Vector
    # In the signs of (1 - φ₁B - ...)(1 - B)^d x = (1 + θ₁B + ...) e.
    phi: Batch
    theta: Batch
    bic: Vector
    at_bound: Mask
    settled: Mask


def fit_arfima(power: Batch, n: int, p: int, q: int, plain_d: Vector) -> ArfimaFit:
    """``power`` is from `full_band_power`, and ``plain_d`` is the estimate with p = q = 0."""
    _, counts, centres = full_band(n)
    frequencies = 2 * np.pi / n * centres
    m = counts.sum()
    band = counts / m, 2 * np.log(difference_gain(frequencies)), np.exp(-1j * frequencies)
    high = np.array([H_RANGE[1] - 0.5] + [_GREATEST_PARTIAL] * (p + q))

    def derivatives(at: Batch, rows: np.ndarray) -> tuple[Vector, Batch, np.ndarray]:
        value, gradient, hessian = _contrast(power, rows, _natural(at, p), p, *band)
        jacobian = _jacobian(at, p)
        return value, vecmat(gradient, jacobian), jacobian.mT @ hessian @ jacobian

    longest = np.full(high.size, _LONGEST_STEP)
    found, value, settled = newton(derivatives, _starts(plain_d, p, q), -high, high, longest)
    natural = _natural(found, p)
    return ArfimaFit(
        d=natural[:, 0],
        stderr=_stderr_of_first(m * _information(natural, p, *band)),
        phi=natural[:, 1 : 1 + p],
        theta=-natural[:, 1 + p :],
        bic=2 * m * value + (1 + p + q) * np.log(n),
        at_bound=np.asarray((abs(found) >= high).any(axis=1)),
        settled=settled,
    )


def _starts(plain_d: Vector, p: int, q: int) -> list[Batch]:
    """A root near 1 mimics a change in d, so that the likelihood often has several peaks."""
    starts = [np.column_stack([plain_d.clip(-0.49, 0.49), np.zeros((plain_d.size, p + q))])]
    guesses = ([(-0.4, 0.9, 0.0)] if p > 0 else []) + ([(0.4, 0.0, 0.9)] if q > 0 else [])
    guesses += [(0.0, 0.7, 0.7), (0.0, -0.7, -0.7)] if p * q > 0 else []
    for d, ar, ma in guesses:
        guess = np.concatenate([[d], ar * (np.arange(p) == 0), ma * (np.arange(q) == 0)])
        starts.append(np.tile(guess, (plain_d.size, 1)))
    return starts


def _natural(at: Batch, p: int) -> Batch:
    """Partial autocorrelations to the c of each polynomial 1 - c₁B - c₂B² - ..."""
    natural = at.copy()
    for block in (natural[..., 1 : 1 + p], natural[..., 1 + p :]):
        for k in range(1, block.shape[-1]):
            block[..., :k] -= block[..., k, None] * block[..., k - 1 :: -1]
    return natural


def _jacobian(at: Batch, p: int) -> np.ndarray:
    # `_natural` is linear in each parameter alone, so a difference is its exact derivative.
    return (_natural(at[:, None, :] + np.eye(at.shape[1]), p) - _natural(at, p)[:, None, :]).mT


def _stderr_of_first(information: np.ndarray) -> Vector:
    """What is left of its information once the others are fitted; they need not be identified."""
    known = np.nan_to_num(information)
    shared, others = known[:, 0, 1:], np.linalg.pinv(known[:, 1:, 1:], hermitian=True, rtol=1e-12)
    return (information[:, 0, 0] - np.vecdot(shared, matvec(others, shared))) ** -0.5


@compiled
def _inverse_spectrum(
    natural: Vector, p: int, log_gain: float, z: complex, score: Vector, ratios: np.ndarray
) -> float:
    """1 / spectrum at z = exp(-iλ). Fills in the derivatives of its logarithm, and z^k / c(z)."""
    weight = np.exp(natural[0] * log_gain)
    score[0] = log_gain
    for first, stop, sign in ((1, 1 + p, 1.0), (1 + p, natural.size, -1.0)):
        polynomial, z_power = 1.0 + 0j, 1.0 + 0j
        for k in range(first, stop):
            z_power *= z
            ratios[k] = z_power
            polynomial -= natural[k] * z_power
        squared = polynomial.real**2 + polynomial.imag**2
        weight *= squared if sign > 0 else 1 / squared
        for k in range(first, stop):
            ratios[k] *= polynomial.conjugate() * (1 / squared)
            score[k] = -2 * sign * ratios[k].real
    return weight


@compiled
def _contrast(
    power: Batch,
    rows: np.ndarray,
    natural: Batch,
    p: int,
    shares: Vector,
    log_gain: Vector,
    rotations: np.ndarray,
) -> tuple[Vector, Batch, np.ndarray]:
    """ln Σ I / g + mean(ln g), and its first and second derivatives."""
    count, size = natural.shape
    value, first, second = np.zeros(count), np.zeros((count, size)), np.zeros((count, size, size))
    weights, scores = np.empty(shares.size), np.empty((shares.size, size))
    ratios = np.zeros((shares.size, size), dtype=np.complex128)
    for row in range(count):
        for j in range(shares.size):
            weights[j] = _inverse_spectrum(
                natural[row], p, log_gain[j], rotations[j], scores[j], ratios[j]
            )
            value[row] -= shares[j] * np.log(weights[j])
        weights *= power[rows[row]]
        value[row] += np.log(weights.sum())
        weights /= weights.sum()
        means = np.zeros(size)
        for a in range(size):
            for j in range(shares.size):
                means[a] += weights[j] * scores[j, a]
                first[row, a] += (weights[j] - shares[j]) * scores[j, a]
            for b in range(a + 1):
                sign = -2 if a <= p else 2 if b > p else 0
                total = -means[a] * means[b]
                for j in range(shares.size):
                    bend = sign * (ratios[j, a] * ratios[j, b]).real
                    total += (
                        weights[j] * scores[j, a] * scores[j, b] + (weights[j] - shares[j]) * bend
                    )
                second[row, a, b] = second[row, b, a] = total
    return value, first, second


@compiled
def _information(
    natural: Batch, p: int, shares: Vector, log_gain: Vector, rotations: np.ndarray
) -> np.ndarray:
    """The Fisher information in one frequency, when the scale is unknown."""
    count, size = natural.shape
    information, means = np.zeros((count, size, size)), np.zeros((count, size))
    score, ratios = np.empty(size), np.zeros(size, dtype=np.complex128)
    for row in range(count):
        for j in range(shares.size):
            _inverse_spectrum(natural[row], p, log_gain[j], rotations[j], score, ratios)
            for a in range(size):
                means[row, a] += shares[j] * score[a]
                for b in range(size):
                    information[row, a, b] += shares[j] * score[a] * score[b]
        information[row] -= np.outer(means[row], means[row])
    return information
