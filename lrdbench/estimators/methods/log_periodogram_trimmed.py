"""Log-periodogram regression without the frequencies that level shifts and trends reach."""

from functools import partial

import numpy as np

from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Count, Fraction
from lrdbench.estimators.bandwidth import bandwidth, check_bandwidth, power_of
from lrdbench.estimators.registry import Fit, Scaling, Unfittable, estimator, require_length
from lrdbench.numerics.compiled import compiled
from lrdbench.numerics.spectra import difference_gain, fourier_frequencies, periodogram

_EPSILON = 0.05
_LEAST_FREQUENCIES = 3
_MOST_FITS = 10
_SETTLED = 0.01


@estimator(
    "McCloskeyPerron",
    cites="mccloskey2013",
    family="spectral",
    estimand=Estimand.D,
    tag="mccloskey_perron",
    min_length=64,
    has_stderr=True,
    check=partial(check_bandwidth, least=16),
    cost=lambda n: 1.5e-9 * n * np.log2(n),
)
def mccloskey_perron(
    x: Batch, *, m: Count | None = None, m_power: Fraction | None = None, adaptive: bool = True
) -> Fit:
    """`GPH` on a band that starts above the reach of level shifts and trends.

    The regression uses Fourier frequencies l to m, where l = ⌊1 + n^0.55⌋. The standard error is
    π / √(24 S), with S the centred sum of squares of ln j over those frequencies; the diagnostic
    `first_frequency` is l.

    - `m`, `m_power`: the last frequency, or m = ⌊n^`m_power`⌋; ⌊n^0.8⌋ by default.
    - `adaptive`: strong memory hides shifts sooner, so fit again from
      l = ⌊1 + n^((1 - 2d) / (2 - 2d) + 0.05)⌋ at the latest d, until d moves by less than 0.01 or
      ten fits are made. If that leaves under three frequencies, the first fit is returned.

    Source: McCloskey and Perron (2013), with K = 1 and ε = 0.05.

    The lowest frequencies say most about d, so it is noisy without them, above all where d ≤ 0.
    When the adaptive band ends up with only a few frequencies, the estimate can be wild; its
    standard error shows it. The wide band lets short-range dependence bias it.
    """
    n = x.shape[1]
    m = _last_frequency(n, m, m_power)
    gain, power = difference_gain(fourier_frequencies(n, m)), periodogram(x, m)
    d, first = _trimmed_slopes(np.log(power), 2 * np.log(gain), n, _first(n), adaptive)
    log_j = np.log(np.arange(m, 0, -1) / m)
    count, total, squares = (np.cumsum(log_j**k)[m - first] for k in range(3))
    return Fit(
        d,
        stderr=np.pi / np.sqrt(24 * (squares - total**2 / count)),
        diagnostics={"m": m, "first_frequency": first},
        scaling=lambda: Scaling(
            gain, power, "frequency 2 sin(λ/2)", "periodogram I(λ)", np.arange(m) >= first[0] - 1
        ),
    )


def _first(n: int) -> int:
    return 1 + power_of(n, 0.5 + _EPSILON)


def _last_frequency(n: int, m: int | None, m_power: float | None) -> int:
    def last(length: int) -> int:
        return bandwidth(length, m, m_power, default=0.8, least=1)

    def enough(length: int) -> bool:
        return last(length) - _first(length) + 1 >= _LEAST_FREQUENCIES

    if m is not None and not enough(n):
        raise Unfittable(
            f"bandwidth_below_trimming: at n = {n} the band starts at frequency {_first(n)}, "
            f"so m must be at least {_first(n) + _LEAST_FREQUENCIES - 1}"
        )
    require_length(n, enough)
    return last(n)


@compiled
def _trimmed_slopes(
    logs: Batch, regressor: np.ndarray, n: int, start: int, adaptive: bool
) -> tuple[np.ndarray, np.ndarray]:
    """d, and the first frequency of the fit that gave it."""
    d, first = np.empty(len(logs)), np.full(len(logs), start)
    for row in range(len(logs)):
        d[row] = trimmed = _minus_slope(logs[row, start - 1 :], regressor[start - 1 :])
        for _ in range(_MOST_FITS - 1 if adaptive else 0):
            before = d[row]
            wanted = np.floor(1 + n ** ((1 - 2 * before) / (2 - 2 * before) + _EPSILON))
            if not wanted <= regressor.size - _LEAST_FREQUENCIES + 1:
                d[row], first[row] = trimmed, start
                break
            first[row] = int(wanted)
            d[row] = _minus_slope(logs[row, first[row] - 1 :], regressor[first[row] - 1 :])
            if abs(d[row] - before) < _SETTLED:
                break
    return d, first


@compiled
def _minus_slope(y: np.ndarray, x: np.ndarray) -> float:
    centre, product, squares = x.mean(), 0.0, 0.0
    for j in range(x.size):
        product += (x[j] - centre) * (y[j] - y[0])
        squares += (x[j] - centre) ** 2
    return -product / squares
