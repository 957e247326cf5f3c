"""All the code of a small methods paper: a process, a fault, an estimator, a test and a metric."""

import numpy as np
from scipy import signal, stats

from lrdbench import Estimate


def seasonal_arfima(n, rng, d, season=0.4):
    """Fractional noise with an echo after 12 steps. The parameter d is its truth."""
    steps = np.arange(1, 5 * n)
    weights = np.concatenate([[1], np.cumprod((steps - 1 + d) / steps)])
    shocks = rng.standard_normal(weights.size + n + 11)
    noise = signal.fftconvolve(shocks, weights, "valid")
    return noise[12:] + season * noise[:-12]


def stuck_sensor(x, rng, rate):
    """A share of the readings repeat the last good one."""
    good = rng.random(x.size) >= rate
    return x[np.maximum.accumulate(np.arange(x.size) * good)]


def pooled_gph(x, m_power=0.5, pool=2):
    """Log-periodogram regression on sums of neighbouring ordinates, with a t interval."""
    m = int(x.size**m_power) // pool * pool
    power = np.abs(np.fft.rfft(x)[1 : m + 1]) ** 2
    regressor = -2 * np.log(2 * np.sin(np.pi * np.arange(1, m + 1) / x.size))
    line = stats.linregress(
        regressor.reshape(-1, pool).mean(axis=1), np.log(power.reshape(-1, pool).sum(axis=1))
    )
    reach = stats.t.ppf(0.975, m // pool - 2) * line.stderr
    return Estimate(line.slope, stderr=line.stderr, ci=(line.slope - reach, line.slope + reach))


def memory_test(x, m_power=0.5):
    """The p-value of d = 0 against d > 0."""
    fit = pooled_gph(x, m_power)
    return stats.norm.sf(fit.point / fit.stderr)


def large_errors(fits, above=0.2):
    """The share of estimates that miss the truth by more than `above`."""
    return ((fits["point"] - fits["truth"]).abs() > above).mean()
