"""Long memory under complications drawn at random: the prior of NeuralPosterior."""

from collections.abc import Collection
from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
import scipy
from pydantic import Field

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand
from lrdbench.core.limits import MAX_SERIES_LENGTH
from lrdbench.core.parameters import Fraction, Params
from lrdbench.numerics.gaussian import MemoryModel, memory_autocovariance
from lrdbench.records.generators.prior import distortions, disturbances, dynamics
from lrdbench.records.generators.prior.draws import Rng, pick, unit
from lrdbench.records.registry import Process, Streams, generator
from lrdbench.records.spec import memory_truths

Complication = Literal[
    "short_range", "seasonal", "shocks", "volatility", "marginal", "noise",
    "shifts", "drift", "cycles", "outliers", "gaps", "rounding",
]  # fmt: skip

# How often each complication is chosen, and the chances of 0, 1, 2, ... of them in one series.
_WEIGHTS = {
    "short_range": 32, "seasonal": 4, "shocks": 6, "volatility": 5, "marginal": 6, "noise": 9,
    "shifts": 11, "drift": 8, "cycles": 7, "outliers": 6, "gaps": 3, "rounding": 3,
}  # fmt: skip
_COUNTS = np.cumsum([0.26, 0.49, 0.16, 0.06, 0.03])
# In the order in which they are applied.
_DISTURBANCES = {
    "marginal": disturbances.marginal,
    "noise": disturbances.noise,
    "shifts": disturbances.shifts,
    "drift": disturbances.drift,
    "cycles": disturbances.cycles,
    "outliers": disturbances.outliers,
    "gaps": disturbances.gaps,
    "rounding": disturbances.rounding,
}
_DISTORTIONS = {
    "heavy_noise": (distortions.heavy_noise, 21),
    "strong_arma": (distortions.strong_arma, 19),
    "high_pass": (distortions.high_pass, 16),
    "low_pass": (distortions.low_pass, 12),
    "position_noise": (distortions.position_noise, 10),
    "thinning": (distortions.thinning, 8),
    "detrended_in_pieces": (distortions.detrended_in_pieces, 7),
    "switching": (distortions.switching, 7),
}


def _describe(params: Params) -> Process:
    return Process(memory_truths(Estimand.H, params["H"]))


@generator("RandomProcess", describe=_describe)
def random_process(
    rngs: Streams,
    *,
    n: Annotated[int, Field(ge=32, le=MAX_SERIES_LENGTH)],
    H: Fraction,
    without: Complication | tuple[Complication, ...] = (),
) -> Batch:
    """fGn or ARFIMA with a given H, under up to four complications drawn anew for every series.

    `NeuralPosterior` is mostly trained on these. 26% of series have no complication, 49% one and
    16% two. Each draws its own form and strength; sizes are in standard deviations of the series,
    and one shift, drift, cycle or outlier in eight is up to 15 times larger than stated.

    - `short_range` (32% of choices): AR, MA and ARMA terms up to orders (5, 3), resonances, moving
      averages, or a random smooth spectrum. `seasonal` (4%): a seasonal AR or MA term.
    - `shocks` (6%): heavy-tailed, skewed or light-tailed innovations. `volatility` (5%): clustered,
      multifractal, broken or drifting variance. `marginal` (6%): a monotone change of scale.
    - `noise` (9%): added noise of 0.25 to 1.3, mostly white. `shifts` (11%): 1 to about 20 shifts
      of 0.4 to 2.5. `drift` (8%): a random curve or walk of 0.2 to 2. `cycles` (7%): any number of
      sines, a seasonal profile or an unsteady oscillation, of 0.25 to 2.
    - `outliers` (6%): spikes, patches or bursts of 3 to 15 in 0.1 to 6% of samples. `gaps` (3%):
      up to 30% of samples filled in. `rounding` (3%): to a grid, to two values or to counts.

    `without` names complications that are never chosen; in a manifest's grid, two at once are
    `without: [[cycles, drift]]`. Truths: the H, d and beta of the underlying process.
    """
    left_out = {without} if isinstance(without, str) else set(without)
    return np.array([_series(rng, n, H, complications(rng, left_out)) for rng in rngs])


@generator("DistortedProcess", describe=_describe)
def distorted_process(
    rngs: Streams, *, n: Annotated[int, Field(ge=64, le=MAX_SERIES_LENGTH // 4)], H: Fraction
) -> Batch:
    """fGn or ARFIMA with a given H, under one severe distortion drawn anew for every series.

    `NeuralPosterior` is partly trained on these. Three in ten also have complications of
    `RandomProcess`. Sizes are in standard deviations of the series.

    - Heavy noise (21%): added noise of 1.2 to 3, or the log squares or absolute values of returns
      whose log variance is the series. Noise of 0.2 to 2.5 in a path's positions (10%).
    - An ARMA root near the unit circle (19%), mostly an MA term of -0.7 to -0.96.
    - A high-pass or band-pass filter (16%) at a period of 8 to n / 2, or a low-pass filter (12%) at
      2.3 to 50: Butterworth, a moving average or a sharp cut. The mean or line of each piece of 12
      to n / 4 samples removed (7%).
    - Up to 65% of samples lost, with the gaps closed or bridged (8%). A switch between two levels
      every 25 to 330 samples (7%).

    Truths: the H, d and beta of the underlying process.
    """
    return np.array([_distorted(rng, n, H) for rng in rngs])


def _distorted(rng: Rng, n: int, H: float) -> Vector:
    name = pick(rng, **{name: weight for name, (_, weight) in _DISTORTIONS.items()})
    chosen = complications(rng) if rng.random() < 0.4 else set()
    # Spare samples, for thinning to lose and for a recursion to settle in.
    spare = {"thinning": 2 * n, "strong_arma": 128}.get(name, 0)
    x = unit(_series(rng, n + spare, H, chosen, 0.75 if name == "strong_arma" else 0.4))
    distorted = _DISTORTIONS[name][0](rng, x)[-n:]
    return distorted if np.ptp(distorted) > 0 else rng.standard_normal(n)


def complications(rng: Rng, without: Collection[str] = ()) -> set[str]:
    """The first thing that a series draws from its generator."""
    weights = {name: weight for name, weight in _WEIGHTS.items() if name not in without}
    chosen = set()
    for _ in range(min(int(_COUNTS.searchsorted(rng.random())), len(weights))):
        chosen.add(name := pick(rng, **weights))
        del weights[name]
    return chosen


def _series(rng: Rng, n: int, H: float, chosen: set[str], arfima_share: float = 0.25) -> Vector:
    # Short-range terms and other shocks are by custom those of ARFIMA, and the rest are fGn's.
    if chosen & {"short_range", "seasonal", "shocks"}:
        arfima_share = 0.8
    arfima = rng.random() < arfima_share
    response, delay = _memory_filter("arfima" if arfima else "fgn", H, n)
    size = 2 * (delay.size - 1)
    shocks = dynamics.shocks(rng, size) if "shocks" in chosen else rng.standard_normal(size)
    spread: Vector | float = 1.0
    if "volatility" in chosen:
        spread = dynamics.volatility(rng, n)
        if rng.random() < 0.6:  # of the shocks, as in GARCH; otherwise of the series, as in MRW
            shocks[:n] *= spread
            shocks[n:] *= np.resize(spread, size - n)[::-1]
            spread = 1.0
    if "short_range" in chosen:
        response = response * dynamics.short_range(rng, delay, n)
    if "seasonal" in chosen:
        response = response * dynamics.seasonal(rng, delay, n)
    clean = unit(np.fft.irfft(np.fft.rfft(shocks) * response)[:n] * spread)
    x = clean
    for name, disturb in _DISTURBANCES.items():
        if name in chosen:
            x = disturb(rng, x)
    return x if x.min() < x.max() else clean


@lru_cache(maxsize=8)
def _memory_filter(model: MemoryModel, H: float, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The response of a circular filter with exactly the model's autocovariance, and exp(-i f).

    It has minimum phase, so that a large shock is followed by its echo and not preceded by it.
    """
    half = scipy.fft.next_fast_len(n, real=True)
    spectrum = scipy.fft.dct(memory_autocovariance(model, H, half + 1), type=1)
    cepstrum = scipy.fft.irfft(np.log(np.maximum(spectrum, 1e-300)) / 2)
    cepstrum[1:half] *= 2
    cepstrum[half + 1 :] = 0
    return np.exp(scipy.fft.rfft(cepstrum)), np.exp(-1j * np.pi * np.arange(half + 1) / half)
