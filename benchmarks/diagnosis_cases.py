"""Families for `benchmarks/diagnosis.py --others`. They are for measuring: do not tune on them."""

import numpy as np
from diagnosis_series import (
    Case,
    Maker,
    arfima,
    cycle,
    envelope,
    fgn,
    filtered,
    lognormal,
    oversampled,
    path,
    plus,
    season,
    stretches,
    student,
    then,
    times,
    white,
)
from scipy import signal

_BANDS = {
    "8-13 Hz at 100 Hz, FIR": (
        (signal.firwin(51, [8, 13], pass_zero=False, fs=100), 1.0),
        100,
        180,
    ),
    "8-13 Hz at 250 Hz, Butterworth": (signal.butter(4, [8, 13], "bandpass", fs=250), 250, 180),
    "4-7 Hz at 128 Hz, Chebyshev": (signal.cheby1(3, 1, [4, 7], "bandpass", fs=128), 128, 120),
    "15-30 Hz at 128 Hz, FIR": (
        (signal.firwin(65, [15, 30], pass_zero=False, fs=128), 1.0),
        128,
        120,
    ),
}
_SMOOTHERS = {
    "running mean of 12": (np.ones(12),),
    "running mean of 50": (np.ones(50),),
    "Hann window of 41": (signal.windows.hann(41),),
    "Savitzky-Golay of 21": (signal.savgol_coeffs(21, 2),),
    "Bessel low-pass at 0.08": signal.bessel(3, 0.08),
    "elliptic low-pass at 0.2": signal.ellip(4, 0.5, 50, 0.2),
}


def _amplitude(H: float, rate: int) -> Maker:
    """Lognormal, and drawn four times a second."""
    return lognormal(oversampled(fgn(H), rate // 4), 0.4)


def _volatility(d: float, sd: float, shocks: Maker = white) -> Maker:
    return then(times(lognormal(arfima(d), sd), shocks), abs)


HELD_OUT = {
    "Envelopes and smoothed noise": [
        *(
            Case(f"envelope, {name}", envelope(*ba), n=rate * seconds)
            for name, (ba, rate, seconds) in _BANDS.items()
        ),
        *(Case(f"white, {name}", filtered(white, *ba), n=4096) for name, ba in _SMOOTHERS.items()),
        Case("white, interpolated 6 times", oversampled(white, 6), n=4096),
    ],
    "Long memory under smoothing": [
        *(
            Case(
                f"envelope with H = 0.85, {name}",
                envelope(*ba, _amplitude(0.85, rate)),
                0.85,
                n=rate * seconds,
            )
            for name, (ba, rate, seconds) in _BANDS.items()
        ),
        Case(
            "fGn 0.85, Hann window of 15",
            filtered(fgn(0.85), signal.windows.hann(15)),
            0.85,
            n=8192,
        ),
        Case("fGn 0.85, interpolated 6 times", oversampled(fgn(0.85), 6), 0.85, n=8192),
    ],
    "Volatility and added noise": [
        Case(
            "absolute returns, d = 0.4, log-volatility SD 0.5", _volatility(0.4, 0.5), 0.9, n=5000
        ),
        Case(
            "absolute returns, d = 0.4, log-volatility SD 0.8", _volatility(0.4, 0.8), 0.9, n=5000
        ),
        Case(
            "absolute t(5) returns, d = 0.4, SD 0.6", _volatility(0.4, 0.6, student(5)), 0.9, n=5000
        ),
        Case("fGn 0.8 + noise of 0.7", plus(fgn(0.8), then(white, lambda x: 0.7 * x)), 0.8, n=4096),
        Case("fGn 0.9 + noise of 1.5", plus(fgn(0.9), then(white, lambda x: 1.5 * x)), 0.9, n=4096),
        Case(
            "ARFIMA d = 0.35 + uniform noise",
            plus(arfima(0.35), lambda rng, n: 3 * rng.random(n)),
            0.85,
        ),
    ],
    "Seasons with gaps": [
        Case(f"{name} + {label}", plus(noise, wave), H, n=n, lose=lose)
        for name, noise, H in (("AR(1) 0.6", arfima(phi=0.6), 0.5), ("fGn 0.75", fgn(0.75), 0.75))
        for label, wave, n, lose in (
            ("year of 3, 10% lost in 6 stretches", cycle(amplitude=3), 3650, stretches(0.1, 6)),
            ("season of 12, 8% lost in 20 stretches", season(12), 1800, stretches(0.08, 20)),
        )
    ],
    "Skewed series": [
        Case("exp(AR(1) 0.7)", lognormal(arfima(phi=0.7), 1.0)),
        Case("exp(fGn 0.85)", lognormal(fgn(0.85), 1.0), 0.85),
        Case(
            "floods that recede",
            filtered(then(white, lambda x: np.maximum(x - 1, 0) ** 2), [1], [1, -0.8]),
        ),
        Case(
            "fGn 0.8, cut off at zero and squared",
            then(fgn(0.8), lambda x: np.maximum(x + 0.5, 0) ** 2),
            0.8,
        ),
    ],
    "Through d = 1/2": [
        Case("ARFIMA d = 0.45", arfima(0.45), 0.95),
        *(path(f"ARFIMA d = {d}", arfima(d - 1), d - 0.5) for d in (0.55, 0.7, 1.2)),
    ],
}
