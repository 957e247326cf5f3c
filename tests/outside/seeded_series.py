"""The series on which other packages' values were recorded. They owe nothing to lrdbench."""

import numpy as np

_BURN_IN = 2000


def _arfima(seed, n, d, *, phi=0.0, skewed=False):
    # NumPy keeps the stream of RandomState the same in every release.
    shocks = np.random.RandomState(seed).standard_normal(n + _BURN_IN)
    shocks = np.exp(shocks / 2) - np.exp(1 / 8) if skewed else shocks
    k = np.arange(1, shocks.size)
    x = np.convolve(shocks, np.cumprod(np.append(1, (k - 1 + d) / k)))[: shocks.size]
    return np.convolve(x, phi ** np.arange(60))[_BURN_IN : shocks.size]


SERIES = {
    "persistent": _arfima(1, 2048, 0.3),
    "antipersistent": _arfima(2, 1500, -0.2),
    "skewed_with_ar": 100 + 5 * _arfima(3, 1111, 0.15, phi=0.3, skewed=True),
}
