"""The binned Whittle likelihood of one spectral model, maximised by Fisher scoring.

With u = |1 - e^(i lambda)|^2, and z the squared frequency as a share of the band's highest, the
spectrum is

    ((e^scale shape(d) + noise) |MA|^2 / |AR|^2 + wander / u) e^(-rolloff z).

AR and MA have order 2 at most. Each is stored as the inverse tanh of its two reflection
coefficients, so that all parameter values give a stationary, invertible model.
"""

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.numerics.compiled import compiled

SCALE, D, AR, MA, WANDER, NOISE, ROLLOFF, PARAMETERS = 0, 1, 2, 4, 6, 7, 8, 9

# Loops take their length from an array: given a constant, the compiler unrolls them at length.

_MAX_STEPS = 60
_ENOUGH_GAIN = 1e-3


@compiled
def _evaluate(theta: Vector, bins: Batch, shape: Batch, fitted: Vector, slopes: Batch) -> float:
    """The deviance. Fills in the spectrum, and the gradient of its logarithm at each bin."""
    nodes = shape.shape[0]
    spacing = shape[1, -1] - shape[0, -1]
    node = min(max(int((theta[D] - shape[0, -1]) / spacing), 0), nodes - 2)
    beyond = theta[D] - shape[node, -1]
    r1, r2 = np.tanh(theta[AR]), np.tanh(theta[AR + 1])
    s1, s2 = np.tanh(theta[MA]), np.tanh(theta[MA + 1])
    deviance = 0.0
    for j in range(bins.shape[1]):
        u, power, count = bins[0, j], bins[1, j], bins[2, j]
        ar, ar_1, ar_2 = _squared_gain(r1, r2, u)
        ma, ma_1, ma_2 = _squared_gain(s1, s2, u)
        tilt = (shape[node + 1, j] - shape[node, j]) / spacing
        signal = np.exp(theta[SCALE] + shape[node, j] + beyond * tilt)
        core = (signal + theta[NOISE]) * ma / ar
        total = core + theta[WANDER] / u
        fitted[j] = total * np.exp(-theta[ROLLOFF] * bins[3, j]) if theta[ROLLOFF] else total
        share = core / total
        slopes[j, NOISE] = ma / (ar * total)
        slopes[j, SCALE] = signal * slopes[j, NOISE]
        slopes[j, D] = slopes[j, SCALE] * tilt
        slopes[j, AR] = -share * ar_1 / ar
        slopes[j, AR + 1] = -share * ar_2 / ar
        slopes[j, MA] = share * ma_1 / ma
        slopes[j, MA + 1] = share * ma_2 / ma
        slopes[j, WANDER] = 1 / (u * total)
        slopes[j, ROLLOFF] = -bins[3, j]
        deviance += 2 * count * (np.log(fitted[j]) + power / fitted[j])
    return deviance


@compiled
def _squared_gain(r1: float, r2: float, u: float) -> tuple[float, float, float]:
    """|1 - r1 (1 - r2) z - r2 z^2|^2, and its derivatives by artanh r1 and artanh r2.

    Written in u, because the usual form in cos(lambda) loses precision near a unit root.
    """
    at_zero = (1 - r1) * (1 - r2)
    gain = at_zero * at_zero + u * (r1 * (1 - r2) * (1 - r2) + r2 * (4 - u))
    by_r1 = (1 - r2) * (u * (1 - r2) - 2 * at_zero)
    by_r2 = u * (4 - u - 2 * r1 * (1 - r2)) - 2 * at_zero * (1 - r1)
    return gain, by_r1 * (1 - r1 * r1), by_r2 * (1 - r2 * r2)


@compiled
def _solve(system: Batch, damping: float, work: Batch) -> None:
    """Gauss-Jordan on a positive definite system; the solution is left in work's last column."""
    size = system.shape[1] - 1
    for a in range(size):
        for b in range(size + 1):
            work[a, b] = system[a, b]
        work[a, a] = system[a, a] * (1 + damping) + 1e-30
    for a in range(size):
        pivot = 1 / work[a, a]
        for b in range(a, size + 1):
            work[a, b] *= pivot
        for row in range(size):
            factor = work[row, a]
            if row != a and factor != 0:
                for b in range(a, size + 1):
                    work[row, b] -= factor * work[a, b]


@compiled
def maximise(
    theta: Vector, bounds: Batch, bins: Batch, shape: Batch, fitted: Vector, work: np.ndarray
) -> tuple[float, float]:
    """Move theta to a local optimum inside the bounds; give its deviance and the variance of d.

    The rows of ``bins`` are u, the mean periodogram, the number of ordinates and z. A row of
    ``shape`` is a log spectrum followed by its d, on an even grid of d. ``work`` is scratch of
    shape (4, bins, PARAMETERS + 1); allocating it here would double the time to compile.
    """
    slopes, system, solved, trial = work[0], work[1], work[2], work[3, 0]
    deviance = _evaluate(theta, bins, shape, fitted, slopes)
    damping, gain = 1e-3, np.inf
    for step in range(_MAX_STEPS + 1):
        done = gain < _ENOUGH_GAIN or step == _MAX_STEPS
        _normal_equations(theta, bounds, bins, fitted, slopes, system, done)
        if done:
            break
        while True:
            _solve(system, damping, solved)
            for a in range(theta.size):
                move = solved[a, PARAMETERS]
                if a != WANDER and a != NOISE:
                    move = min(max(move, -1.0), 1.0)
                trial[a] = min(max(theta[a] + move, bounds[0, a]), bounds[1, a])
            gain = deviance - _evaluate(trial, bins, shape, fitted, slopes)
            if gain > -1e-6 or damping > 1e12:
                break
            damping *= 8
        damping = max(damping / 6, 1e-8)
        deviance -= gain
        for a in range(theta.size):
            theta[a] = trial[a]
    for a in range(theta.size):
        system[a, PARAMETERS] = 1.0 if a == D else 0.0
    _solve(system, 1e-9, solved)
    return deviance, solved[D, PARAMETERS]


@compiled
def _normal_equations(
    theta: Vector,
    bounds: Batch,
    bins: Batch,
    fitted: Vector,
    slopes: Batch,
    system: Batch,
    keep_d: bool,
) -> None:
    """Fill ``system`` with the Fisher information, and the score in its last column.

    A parameter that is fixed, or that the score pushes against its bound, is left out.
    """
    for a in range(theta.size):
        for b in range(theta.size + 1):
            system[a, b] = 0.0
    for a in range(theta.size):
        if bounds[0, a] == bounds[1, a]:
            continue
        score = 0.0
        for j in range(bins.shape[1]):
            score += bins[2, j] * (bins[1, j] / fitted[j] - 1) * slopes[j, a]
        pressed = theta[a] <= bounds[0, a] if score < 0 else theta[a] >= bounds[1, a]
        if pressed and not (keep_d and a == D):
            continue
        system[a, PARAMETERS] = score
        for b in range(a + 1):
            if b == a or system[b, b] > 0:
                total = 0.0
                for j in range(bins.shape[1]):
                    total += bins[2, j] * slopes[j, a] * slopes[j, b]
                system[a, b] = system[b, a] = total
