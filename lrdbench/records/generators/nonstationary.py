"""Short or long memory under a changing gain, a drift or a switching regime."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.estimands import Estimand
from lrdbench.core.limits import MAX_SERIES_LENGTH
from lrdbench.core.parameters import Count, NonNegative, Params, Positive, Probability
from lrdbench.numerics.gaussian import arfima_autocovariance, stationary_gaussian
from lrdbench.numerics.rows import standardise
from lrdbench.records.draws import Draw
from lrdbench.records.generators.filtering import arma_filter, convolve, white_noise
from lrdbench.records.registry import Process, Streams, generator
from lrdbench.records.spec import memory_truths

Autoregression = Annotated[float, Field(gt=-1, lt=1)]


@dataclass(frozen=True)
class _Parts:
    """The series is gain * carrier + drift. A part that all rows share has fewer dimensions."""

    gain: Batch | float = 1.0
    drift: Vector | float = 0.0
    state: Batch | float = 0.0
    # Replaces the usual carrier.
    carrier: Batch | None = None


def _sine(n: int, period: float) -> Vector:
    return np.sin(2 * np.pi * np.arange(n) / period)


def _autoregression(innovations: Batch, phi: float) -> Batch:
    return standardise(arma_filter(innovations, [phi]))


def _control(rngs: Streams, n: int, p: Params) -> _Parts:
    return _Parts()


def _smooth_gain(rngs: Streams, n: int, p: Params) -> _Parts:
    return _Parts(gain=np.exp(p["gain_amplitude"] * _sine(n, p["gain_period"] or 2 * n)))


def _piecewise_gain(rngs: Streams, n: int, p: Params) -> _Parts:
    pieces = min(p["segments"], n)
    levels = np.exp(p["gain_amplitude"] * white_noise(rngs, pieces))
    return _Parts(gain=np.repeat(levels, np.diff(np.arange(pieces + 1) * n // pieces), axis=1))


def _randomwalk_gain(rngs: Streams, n: int, p: Params) -> _Parts:
    walk = standardise(np.cumsum(white_noise(rngs, n), axis=1))
    return _Parts(gain=np.exp(p["gain_amplitude"] * walk))


def _bursts(rngs: Streams, n: int, p: Params) -> _Parts:
    innovations = np.array([rng.standard_t(3, n) for rng in rngs])
    impulses = np.array([rng.random(n) < p["burst_rate"] for rng in rngs], dtype=np.float64)
    reach = int(min(4 * p["burst_width"], n - 1))
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / p["burst_width"]) ** 2)
    envelope = np.maximum(convolve(impulses, bell, lead=reach), 0)
    # An impulse alone peaks at 1, so only a row without any has a lower peak.
    envelope /= np.maximum(envelope.max(axis=1, keepdims=True), 1)
    carrier = _autoregression(innovations, p["ar_phi"])
    return _Parts(gain=1 + p["burst_amplitude"] * envelope, carrier=carrier)


def _regimes(rngs: Streams, n: int, p: Params) -> _Parts:
    flips = np.array([rng.random(n) < p["switch_prob"] for rng in rngs])
    flips[:, 0] = False
    active = np.logical_xor.accumulate(flips, axis=1)
    calm = _autoregression(white_noise(rngs, n), p["ar_phi"])
    excited = _autoregression(white_noise(rngs, n), p["regime_ar_phi"])
    gain = np.where(active, np.exp(p["gain_amplitude"]), np.exp(-p["gain_amplitude"] / 2))
    return _Parts(gain, state=active.astype(np.float64), carrier=np.where(active, excited, calm))


def _qsoc(rngs: Streams, n: int, p: Params) -> _Parts:
    drive = p["qsoc_drive_amplitude"] * _sine(n - 1, p["qsoc_drive_period"] or 3 * n)
    forcing = np.zeros((len(rngs), n))
    forcing[:, 1:] = drive + p["qsoc_noise_scale"] * white_noise(rngs, n - 1)
    state = _autoregression(forcing, 1 - p["qsoc_kappa"] - p["qsoc_dissipation"])
    return _Parts(gain=np.exp(p["gain_amplitude"] * state / 2), state=state)


def _drift(rngs: Streams, n: int, p: Params) -> _Parts:
    period = p["drift_period"] or 2 * n
    return _Parts(drift=p["drift_amplitude"] * (_sine(n, period) + 0.35 * _sine(n, period / 4)))


@dataclass(frozen=True)
class _Case:
    build: Callable[[Streams, int, Params], _Parts]
    family: str
    source: str


_CASES = {
    name: case
    for names, case in (
        (("pure_short", "pure_lrd"), _Case(_control, "control", "control")),
        (
            ("short_smooth_gain", "lrd_smooth_gain"),
            _Case(_smooth_gain, "multiplicative_gain", "observational"),
        ),
        (
            ("short_piecewise_gain", "lrd_piecewise_gain"),
            _Case(_piecewise_gain, "piecewise_gain", "observational"),
        ),
        (
            ("short_randomwalk_gain", "lrd_randomwalk_gain"),
            _Case(_randomwalk_gain, "randomwalk_gain", "observational"),
        ),
        (("short_bursty_t",), _Case(_bursts, "bursty_heavy_tail", "intrinsic")),
        (("short_regime_switch",), _Case(_regimes, "regime_switch", "intrinsic")),
        (("short_qsoc", "lrd_qsoc"), _Case(_qsoc, "qsoc_gain", "physical")),
        (("lrd_drift",), _Case(_drift, "additive_drift", "intrinsic")),
    )
    for name in names
}


def _describe(params: Params) -> Process:
    name = params["case"]
    H = params["H"] if "lrd" in name else 0.5
    return Process(
        memory_truths(Estimand.H, H),
        truth_family=f"NonstationaryLRD:{name}",
        keys={
            "nonstationary_case": name,
            "nonstationarity_family": _CASES[name].family,
            "nonstationarity_source": _CASES[name].source,
        },
        annotations={"target_H": H},
        shifts_mean=_CASES[name].build is _drift and params["drift_amplitude"] != 0,
    )


@generator(
    "NonstationaryLRD",
    describe=_describe,
    latent=("gain", "drift", "state"),
)
def nonstationary_lrd(
    rngs: Streams,
    *,
    n: Annotated[int, Field(ge=16, le=MAX_SERIES_LENGTH)],
    case: Literal[*_CASES],  # type: ignore[valid-type]
    H: Annotated[float, Field(ge=0.5, lt=1)] = 0.7,
    sigma: Positive = 1.0,
    gain_amplitude: Annotated[float, Field(ge=0, le=10)] = 0.8,
    ar_phi: Autoregression = 0.35,
    noise_scale: NonNegative = 0.04,
    gain_period: Positive | None = None,
    segments: Count = 8,
    burst_amplitude: NonNegative = 1.6,
    burst_rate: Probability = 0.012,
    burst_width: Positive = 24.0,
    switch_prob: Probability = 0.004,
    regime_ar_phi: Autoregression = 0.75,
    qsoc_kappa: Probability = 0.022,
    qsoc_dissipation: Probability = 0.004,
    qsoc_drive_amplitude: float = 0.03,
    qsoc_noise_scale: NonNegative = 0.08,
    qsoc_drive_period: Positive | None = None,
    drift_amplitude: float = 0.9,
    drift_period: Positive | None = None,
) -> Draw:
    """A carrier of short or long memory, under one of several kinds of nonstationarity.

    The series is `g u + m + noise_scale Z`, scaled to sample mean 0 and standard deviation
    `sigma`. The carrier u is standardised: ARFIMA with d = H - 1/2 in the cases that have `lrd` in
    their name, whose truth is H; otherwise AR(1) with `ar_phi`, whose truth is H = 1/2 whatever `H`
    says. The record keeps the gain g, the drift m and the state q for the oracle corrections.
    Below, a is `gain_amplitude`; each case ignores the parameters of the others.

    - `pure_short`, `pure_lrd`: g = 1 and m = 0.
    - `*_smooth_gain`: ln g is a sine of amplitude a and period `gain_period` (2n).
    - `*_piecewise_gain`: ln g is an independent N(0, a^2) value on each of `segments` equal pieces.
    - `*_randomwalk_gain`: ln g is a random walk, scaled to standard deviation a.
    - `short_bursty_t`: u has Student t(3) innovations, and g rises from 1 to at most
      `1 + burst_amplitude` in Gaussian bumps of width `burst_width`, `burst_rate` of them a step.
    - `short_regime_switch`: q starts at 0 and flips with probability `switch_prob`. In state 0,
      ln g = -a/2; in state 1, ln g = a and u is a second AR(1), with `regime_ar_phi`.
    - `*_qsoc`: ln g = a q / 2. The state q is a standardised AR(1) with coefficient
      `1 - qsoc_kappa - qsoc_dissipation`, driven by noise (`qsoc_noise_scale`) and a sine
      (`qsoc_drive_amplitude`, `qsoc_drive_period`: 3n).
    - `lrd_drift`: m is a sine of amplitude `drift_amplitude` and period `drift_period` (2n), plus
      0.35 times its fourth harmonic.
    """
    params = dict(locals())
    parts = _CASES[case].build(rngs, n, params)
    if parts.carrier is not None:
        carrier = parts.carrier
    elif "lrd" in case:
        carrier = standardise(stationary_gaussian(rngs, partial(arfima_autocovariance, H - 0.5), n))
    else:
        carrier = _autoregression(white_noise(rngs, n), ar_phi)
    raw = parts.gain * carrier + parts.drift + noise_scale * white_noise(rngs, n)
    units = sigma / raw.std(axis=1, keepdims=True)
    latent = {"gain": parts.gain, "drift": units * parts.drift, "state": parts.state}
    return Draw(
        units * (raw - raw.mean(axis=1, keepdims=True)),
        {name: np.broadcast_to(part, raw.shape) for name, part in latent.items()},
    )
