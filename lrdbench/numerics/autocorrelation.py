"""The sample autocorrelation."""

import numpy as np
import scipy

from lrdbench.core.arrays import Batch

# Up to about this many lags, a product for each is quicker than two Fourier transforms.
_DIRECT_LAGS = 64


def autocorrelation(x: Batch, max_lag: int) -> Batch:
    """Lag-k sum over lag-0 sum of each centred row, for k = 0 to ``max_lag``, which is under n."""
    n = x.shape[1]
    centred = x - x.mean(axis=1, keepdims=True)
    if max_lag <= _DIRECT_LAGS:
        products = [np.vecdot(centred[:, k:], centred[:, : n - k]) for k in range(max_lag + 1)]
        sums = np.stack(products, axis=1)
    else:
        size = scipy.fft.next_fast_len(n + max_lag, real=True)
        transform = scipy.fft.rfft(centred, size, axis=1)
        power = transform.real**2 + transform.imag**2
        sums = scipy.fft.irfft(power, size, axis=1)[:, : max_lag + 1]
    return sums / sums[:, :1]
