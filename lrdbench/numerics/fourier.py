"""The power at a series' lowest Fourier frequencies, for lengths that are powers of two.

Simulation studies mostly use such lengths, and a bootstrap transforms hundreds of series for each
fit. SciPy's transform computes every frequency, without the processor's wide registers; this one
takes about a quarter of its time.

The series is dealt into eight interleaved ones. Four are taken as real parts and four as imaginary
parts, and these are transformed together, as lanes. Each wanted frequency is then a weighted sum.
"""

from functools import lru_cache

import numpy as np

from lrdbench.core.arrays import Batch, Lengths, Vector, read_only
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.lanes import WIDTH, load, store, total

_STEP = 2 * WIDTH
# Past the longest, the work no longer fits in the processor's cache.
_SHORTEST, _LONGEST = 4 * _STEP, 2**14


def suits(n: int) -> bool:
    return n.bit_count() == 1 and _SHORTEST <= n <= _LONGEST


def lowest_power(x: Batch, m: int) -> tuple[Batch, Vector]:
    """|DFT|^2 / n of each row at frequencies 1 to m, and the row's variance."""
    n = x.shape[1]
    power, variance = np.empty((len(x), m)), np.empty(len(x))
    _transform(read_only(x), *_butterflies(n // _STEP), _weights(n, m), power, variance)
    return power, variance


@lru_cache(maxsize=16)
def _butterflies(size: int) -> tuple[Lengths, Vector]:
    """Where the transform leaves each frequency (its bits reversed), and the roots of unity."""
    bits = np.arange(size.bit_length() - 1)
    places = (np.arange(size)[:, None] >> bits & 1) @ (1 << bits[::-1])
    return places * _STEP, np.exp(-2j * np.pi / size * np.arange(size)).view(float)


@lru_cache(maxsize=16)
def _weights(n: int, m: int) -> Vector:
    """What multiplies the lanes at each frequency j, and the conjugates of those at -j."""
    turns = np.outer(np.arange(1, m + 1), np.arange(_STEP)) % n
    real_parts, imaginary_parts = np.hsplit(np.exp(-2j * np.pi / n * turns) / 2, 2)
    ahead, behind = real_parts - 1j * imaginary_parts, real_parts + 1j * imaginary_parts
    return np.hstack([ahead.real, ahead.imag, behind.real, behind.imag]).ravel()


@compiled
def _transform(
    x: Batch, places: Lengths, roots: Vector, weights: Vector, power: Batch, variance: Vector
) -> None:
    """Decimation in frequency, two halvings a pass. Suffixes r and i are real and imaginary."""
    n, size = x.shape[1], places.size
    z = np.empty(n)
    for row in range(len(x)):
        # The mean is taken out first, so that a large offset costs no digits.
        first, added, squares = x[row, 0], 0.0, 0.0
        for t in range(n):
            added += x[row, t] - first
        mean = first + added / n
        for t in range(n):
            deviation = x[row, t] - mean
            z[t], squares = deviation, squares + deviation * deviation
        variance[row], span, stride = squares / n, n, 1
        while span >= 4 * _STEP:
            quarter = span // 4
            for k in range(quarter // _STEP):
                turn = 2 * k * stride
                ur, ui, vr, vi = roots[turn], roots[turn + 1], roots[2 * turn], roots[2 * turn + 1]
                wr, wi = roots[3 * turn], roots[3 * turn + 1]
                for a in range(k * _STEP, n, span):
                    b, c, d = a + quarter, a + 2 * quarter, a + 3 * quarter
                    ar, ai = load(z, a), load(z, a + WIDTH)
                    br, bi = load(z, b), load(z, b + WIDTH)
                    cr, ci = load(z, c), load(z, c + WIDTH)
                    dr, di = load(z, d), load(z, d + WIDTH)
                    ar, ai, cr, ci = ar + cr, ai + ci, ar - cr, ai - ci
                    br, bi, dr, di = br + dr, bi + di, bi - di, dr - br
                    store(z, a, ar + br)
                    store(z, a + WIDTH, ai + bi)
                    br, bi = ar - br, ai - bi
                    cr, ci, dr, di = cr + dr, ci + di, cr - dr, ci - di
                    store(z, b, br * vr - bi * vi)
                    store(z, b + WIDTH, br * vi + bi * vr)
                    store(z, c, cr * ur - ci * ui)
                    store(z, c + WIDTH, cr * ui + ci * ur)
                    store(z, d, dr * wr - di * wi)
                    store(z, d + WIDTH, dr * wi + di * wr)
            span, stride = quarter, 4 * stride
        for pair in range(0, n if span > _STEP else 0, 2 * _STEP):
            for a in (pair, pair + WIDTH):
                left, right = load(z, a), load(z, a + _STEP)
                store(z, a, left + right)
                store(z, a + _STEP, left - right)
        for j in range(power.shape[1]):
            a, b, at = places[(j + 1) & (size - 1)], places[-(j + 1) & (size - 1)], 2 * _STEP * j
            ar, ai, br, bi = load(z, a), load(z, a + WIDTH), load(z, b), load(z, b + WIDTH)
            pr, pi = load(weights, at), load(weights, at + WIDTH)
            qr, qi = load(weights, at + _STEP), load(weights, at + _STEP + WIDTH)
            real = total(pr * ar - pi * ai + qr * br + qi * bi)
            imaginary = total(pr * ai + pi * ar - qr * bi + qi * br)
            power[row, j] = (real * real + imaginary * imaginary) / n
