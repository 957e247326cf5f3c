"""The classical estimators written straight from their formulas, one series at a time.

Nothing here imports lrdbench, and nothing is quick.
"""

import math

import numpy as np
import pywt
from scipy.linalg import solve_toeplitz
from scipy.optimize import minimize_scalar
from scipy.special import expit


def line(x, y, weights=None):
    return np.polyfit(x, y, 1, w=None if weights is None else np.sqrt(weights))[0]


def exponent(scales, measure):
    return line(np.log(scales), np.log([measure(s) for s in scales]))


def grid(first, last, ratio):
    return [] if first > last else [first, *grid(max(first + 1, round(ratio * first)), last, ratio)]


def blocks(x, s):
    return x[: x.size // s * s].reshape(-1, s)


def profile(x):
    return np.cumsum(x - x.mean())


def minimiser(function, low, high):
    return minimize_scalar(function, bounds=(low, high), options={"xatol": 1e-9}).x


def rescaled_range(x, s):
    return np.mean([np.ptp(profile(b)) / b.std() for b in blocks(x, s) if np.ptp(b) > 0])


def rs(x, scales, corrected=False):
    def expected(s):
        front = math.exp(math.lgamma((s - 1) / 2) - math.lgamma(s / 2)) / math.sqrt(math.pi)
        return front * sum(math.sqrt((s - i) / i) for i in range(1, s))

    slope = exponent(scales, lambda s: rescaled_range(x, s))
    return slope - exponent(scales, expected) + 0.5 if corrected else slope


def residual_variance(x, s, order=1, both_ends=False):
    y, t = profile(x), np.linspace(-1, 1, s)
    pieces = np.vstack([blocks(y, s), blocks(y[::-1], s)] if both_ends else [blocks(y, s)]).T
    return np.mean((pieces - np.vander(t, order + 1) @ np.polyfit(t, pieces, order)) ** 2)


def dfa(x, scales, order=1, both_ends=False):
    return exponent(scales, lambda s: residual_variance(x, s, order, both_ends)) / 2


def variance_residual(x, scales, order=1):
    return exponent(scales, lambda s: residual_variance(x, s, order) * s / (s - 1)) / 2


def moving_average_variance(x, s):
    y = profile(x)
    return np.mean((y[s - 1 :] - np.convolve(y, np.ones(s) / s, "valid")) ** 2)


def dma(x, scales):
    return exponent(scales, lambda s: moving_average_variance(x, s)) / 2


def absolute_moment(x, scales):
    return 1 + exponent(scales, lambda s: abs((m := blocks(x, s).mean(axis=1)) - m.mean()).mean())


def variance(x, scales):
    return 1 + exponent(scales, lambda s: blocks(x, s).mean(axis=1).var(ddof=1)) / 2


def higuchi(x, k_max):
    path = np.append(0, profile(x))

    def length(k):
        return np.mean([abs(np.diff(path[m::k])).mean() for m in range(k)]) * x.size / k**2

    return 2 + exponent(range(1, k_max + 1), length)


def ghe(x, lags, q=2):
    path = np.append(0, profile(x))
    return exponent(lags, lambda h: np.mean(abs(path[h:] - path[:-h]) ** q)) / q


def periodogram(x, m):
    frequencies = 2 * np.pi * np.arange(1, m + 1) / x.size
    transform = np.exp(-1j * np.outer(frequencies, np.arange(x.size))) @ (x - x.mean())
    return frequencies, abs(transform) ** 2 / x.size


def gph(x, m, tapered=False):
    if tapered:
        x = (x - x.mean()) * (1 - np.cos(2 * np.pi * np.arange(x.size) / (x.size - 1))) / 2
    frequencies, power = periodogram(x, m)
    return 0.5 - line(np.log(4 * np.sin(frequencies / 2) ** 2), np.log(power))


def whittle(x, m, local=False):
    frequencies, power = periodogram(x, m)
    g = frequencies if local else 2 * np.sin(frequencies / 2)
    return 0.5 + minimiser(
        lambda d: np.log(np.mean(power * g ** (2 * d))) - 2 * d * np.log(g).mean(), -0.49, 0.49
    )


def wavelet_levels(x, first, last, wavelet):
    details = pywt.wavedec(x - x.mean(), wavelet, mode="symmetric")[:0:-1][first - 1 : last]
    counts, variances = np.array([(d.size, d.var(ddof=1)) for d in details]).T
    return first + np.arange(len(details)), counts, variances


def wavelet_line(x, first, last, weighted=False, wavelet="db4"):
    j, counts, variances = wavelet_levels(x, first, last, wavelet)
    return (line(j, np.log2(variances), counts if weighted else None) + 1) / 2


def wavelet_whittle(x, first, last):
    j, counts, variances = wavelet_levels(x, first, last, "db4")

    def contrast(H):
        scaled = counts * variances * 2.0 ** (-j * (2 * H - 1))
        return counts.sum() * np.log(scaled.sum()) + (2 * H - 1) * np.log(2) * (j @ counts)

    return minimiser(contrast, 0.06, 0.994)


def wavelet_jensen(x):
    return np.clip(2 * wavelet_line(x, 2, 4, True) - wavelet_line(x, 4, 6, True), 1e-4, 1 - 1e-4)


def autocovariance(x):
    return np.correlate(x - x.mean(), x - x.mean(), "full")[x.size - 1 :] / x.size


def acf_decay(x, max_lag=None, floor=0.1):
    rho = autocovariance(x) / x.var()
    last = max_lag or min(np.argmax(rho < floor) - 1, x.size // 4)
    lags = [k for k in range(1, last + 1) if rho[k] > 1e-6]
    return -1 / line(lags, np.log(rho[lags]))


def model_selection(x, orders, scale):
    m = x.size // 2 - 1
    frequencies, power = periodogram(x, m)
    gamma, d = autocovariance(x), whittle(x, m) - 0.5

    def bic(spectrum, k):
        return 2 * np.sum(np.log(spectrum) + power / spectrum) + k * np.log(m)

    def autoregression(p):
        phi = solve_toeplitz(gamma[:p], gamma[1 : p + 1]) if p else np.zeros(0)
        response = 1 - np.exp(-1j * np.outer(frequencies, np.arange(1, p + 1))) @ phi
        return bic((gamma[0] - phi @ gamma[1 : p + 1]) / abs(response) ** 2, p + 1)

    shape = (2 * np.sin(frequencies / 2)) ** (-2 * d)
    lead = min(map(autoregression, orders)) - bic(shape * np.mean(power / shape), 2)
    return expit(lead / scale)
