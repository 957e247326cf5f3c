"""What befalls a series on its way to a file. Each takes one of unit variance, and returns it."""

import numpy as np
import scipy

from lrdbench.core.arrays import Vector
from lrdbench.records.generators.prior.draws import (
    Rng,
    autoregression,
    log_uniform,
    pick,
    sign,
    smooth_curve,
    unit,
)
from lrdbench.records.generators.prior.dynamics import season_length, shocks


def marginal(rng: Rng, x: Vector) -> Vector:
    """A monotone change of scale."""
    x = sign(rng) * x.clip(-8, 8)
    match pick(rng, exponential=4, tails=2, bounded=1, clipped=1.5, any=2):
        case "exponential":
            changed = np.exp(log_uniform(rng, 0.2, 1.5) * x)
        case "tails":
            changed = np.sign(x) * abs(x) ** log_uniform(rng, 0.5, 3)
        case "bounded":
            changed = np.tanh(log_uniform(rng, 0.4, 2) * x + rng.normal(0, 0.4))
        case "clipped":
            changed = x.clip(-rng.uniform(0, 2), rng.uniform(0.7, 2) if sign(rng) > 0 else None)
        case _:
            knots = np.linspace(-8, 8, 129)
            log_slope = smooth_curve(rng, (knots / 8).clip(-0.5, 0.5) + 0.5, 4)
            changed = np.interp(x, knots, np.cumsum(np.exp(rng.uniform(0.3, 1) * log_slope)))
    return unit(changed)


def noise(rng: Rng, x: Vector) -> Vector:
    match pick(rng, white=7, other=1.5, coloured=1.5):
        case "white":
            added = rng.standard_normal(x.size)
        case "other":
            added = shocks(rng, x.size)
        case _:
            added = autoregression(rng, x.size, log_uniform(rng, 0.5, 5))
    return x + log_uniform(rng, 0.25, 1.3) * added


def shifts(rng: Rng, x: Vector) -> Vector:
    n, size = x.size, log_uniform(rng, 0.4, 2.5) * _rarely_larger(rng)
    jumps = np.zeros(n)
    match pick(rng, one=3, wandering=4, regimes=1.5, levels=1.5):
        case "one":
            jumps[int(rng.uniform(0.05, 0.95) * n)] = sign(rng)
        case "wandering":
            count = 1 + rng.poisson(log_uniform(rng, 1, 20))
            jumps[rng.integers(n, size=count)] = 0.8 * rng.standard_normal(count)
        case "regimes":
            places = np.unique(rng.integers(n, size=2 + rng.poisson(log_uniform(rng, 0.5, 20))))
            jumps[places] = sign(rng) * (-1.0) ** np.arange(places.size)
        case _:
            places = np.unique(rng.integers(n, size=2 + rng.poisson(log_uniform(rng, 0.5, 20))))
            jumps[places] = 0.7 * np.diff(rng.standard_normal(places.size + 1))
    return x + size * np.cumsum(jumps)


def drift(rng: Rng, x: Vector) -> Vector:
    time = np.arange(x.size) / x.size
    curve: np.ndarray
    match pick(rng, polynomial=3, power=2, smooth=2, wave=1, broken=1, logistic=1, walk=0.7):
        case "polynomial":
            curve = np.polyval(rng.standard_normal(rng.integers(2, 6)), 2 * time - 1)
        case "power":
            curve = (time + 1 / x.size) ** log_uniform(rng, 0.2, 5)
        case "smooth":
            curve = smooth_curve(rng, time, int(rng.integers(2, 11)))
        case "wave":
            curve = np.sin(2 * np.pi * (rng.uniform(0.5, 4) * time + rng.random()))
        case "broken":
            knots = np.concatenate([[0], np.sort(rng.random(rng.integers(1, 5))), [1]])
            curve = np.interp(time, knots, rng.standard_normal(knots.size))
        case "logistic":
            curve = np.tanh((time - rng.uniform(0.1, 0.9)) * log_uniform(rng, 4, 60))
        case _:
            curve = np.cumsum(rng.standard_normal(x.size))
    size = sign(rng) * log_uniform(rng, 0.2, 2) * _rarely_larger(rng)
    return x + size * unit(curve)[:: int(sign(rng))]


def cycles(rng: Rng, x: Vector) -> Vector:
    n, size = x.size, log_uniform(rng, 0.25, 2) * _rarely_larger(rng)
    time, period = np.arange(n), log_uniform(rng, 2.2, n / 4)
    turns = time / period + rng.random()
    match pick(rng, sines=6, profile=1.5, shaped=1, unsteady=1.5):
        case "sines":
            wave = np.sin(2 * np.pi * turns)
            for _ in range(rng.geometric(0.6) - 1):
                turns = time / log_uniform(rng, 2.2, n / 4) + rng.random()
                wave += log_uniform(rng, 0.3, 1.5) * np.sin(2 * np.pi * turns)
        case "profile":
            length = season_length(rng, n)
            profile = rng.standard_normal(length)
            wave = (profile if rng.random() < 0.5 else profile.cumsum())[time % length]
        case "shaped":  # saw teeth, square waves and pulses
            wave = turns % 1 if rng.random() < 0.4 else 1.0 * (turns % 1 < rng.uniform(0.05, 0.6))
        case _:
            wander = log_uniform(rng, 0.01, 0.4) * smooth_curve(rng, time / n, 3).clip(-2, 2)
            envelope = np.exp(rng.uniform(0, 0.6) * smooth_curve(rng, time / n, 6))
            wave = envelope * np.sin(2 * np.pi * (turns + np.cumsum(wander) / period))
    return x + size * unit(wave)


def outliers(rng: Rng, x: Vector) -> Vector:
    count = max(1, round(log_uniform(rng, 0.001, 0.06) * x.size))
    sizes = log_uniform(rng, 3, 15) * _rarely_larger(rng) * np.ones(count)
    if rng.random() < 0.5:
        sizes *= rng.lognormal(0, rng.uniform(0.1, 0.8), count)
    sizes *= np.sign(rng.random(count) - 0.5) if rng.random() < 0.7 else sign(rng)
    kind = pick(rng, single=9, patch=1, decay=1, burst=1)
    width = 1 if kind == "single" else int(log_uniform(rng, 2, 25))
    sizes = sizes[: 1 + 2 * count // width]  # wide ones are fewer
    spikes = np.zeros(x.size)
    spikes[rng.integers(x.size, size=sizes.size)] = sizes
    if kind == "decay":
        return x + scipy.signal.lfilter([1], [1, 1 / width - 1], spikes)
    widened = np.convolve(spikes, np.ones(width))[: x.size]
    return x + (widened * rng.standard_normal(x.size) if kind == "burst" else widened)


def gaps(rng: Rng, x: Vector) -> Vector:
    """Missing stretches, filled in as people fill them."""
    n = x.size
    width = 1 if rng.random() < 0.4 else int(log_uniform(rng, 2, n / 8))
    starts = rng.integers(1, n, size=max(1, round(log_uniform(rng, 0.02, 0.3) * n / width)))
    known = np.ones(n, dtype=bool)
    known[np.minimum(starts[:, None] + np.arange(width), n - 1)] = False
    match pick(rng, mean=1, held=1, line=1):
        case "mean":
            return np.where(known, x, x[known].mean())
        case "held":
            return x[np.maximum.accumulate(np.arange(n) * known)]
        case _:
            return np.interp(np.arange(n), np.flatnonzero(known), x[known])


def rounding(rng: Rng, x: Vector) -> np.ndarray:
    match pick(rng, grid=6, binary=2, counts=2):
        case "grid":
            return np.floor(x / log_uniform(rng, 0.2, 2) + rng.random())
        case "binary":
            return 1.0 * (x > np.quantile(x, rng.uniform(0.2, 0.8)))
        case _:
            rate = log_uniform(rng, 2, 50) * np.exp(rng.uniform(0.3, 0.8) * unit(x).clip(-5, 5))
            return rng.poisson(rate).astype(float)


def _rarely_larger(rng: Rng) -> float:
    return log_uniform(rng, 1, 15) if rng.random() < 0.12 else 1.0
