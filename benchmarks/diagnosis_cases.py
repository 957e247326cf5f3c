"""The cases on which benchmarks/diagnosis.py measures the diagnosis.

The penalties of the method were tuned on cases like those of DEVELOPMENT, with other seeds. Those
of HELD_OUT were written down before the method, and are only for measuring: do not tune on them.
"""

import numpy as np
from diagnosis_series import (
    Case,
    Maker,
    arfima,
    autoregression,
    cycle,
    envelope,
    fgn,
    filtered,
    garch,
    lognormal,
    oversampled,
    path,
    plus,
    regimes,
    season,
    shifts,
    spikes,
    square,
    step,
    stretches,
    student,
    then,
    times,
    timescales,
    trend,
    white,
)
from scipy import signal

DEVELOPMENT = {
    "Main cases": [
        Case("white noise", white),
        Case("t(3) noise", student(3)),
        *(Case(f"AR(1) {phi}", arfima(phi=phi)) for phi in (0.5, 0.8, 0.95)),
        Case("ARMA(1,1) 0.5, 0.3", arfima(phi=0.5, theta=0.3)),
        Case("ARMA(1,1) 0.7, -0.4", arfima(phi=0.7, theta=-0.4)),
        Case("GARCH(1,1) 0.1, 0.85", garch(0.1, 0.85)),
        Case("white + step", plus(white, step())),
        Case("white + 5 random shifts", plus(white, shifts(5))),
        Case("white + trend of 1", plus(white, trend(1))),
        Case("white + annual cycle", plus(white, cycle())),
        *(
            Case(name + suffix, plus(noise, *additions), 0.8)
            for name, noise in (("fGn 0.8", fgn(0.8)), ("ARFIMA d = 0.3", arfima(0.3)))
            for suffix, additions in (("", []), (" + step", [step()]), (" + cycle", [cycle()]))
        ),
        path("random walk", white),
    ],
    "Other series without long memory": [
        Case("Cauchy noise", student(1)),
        Case("AR(1) -0.5", arfima(phi=-0.5)),
        Case("AR(1) 0.2", arfima(phi=0.2)),
        Case("MA(1) -0.5", arfima(theta=-0.5)),
        Case("ARMA(1,1) 0.5, -0.2", arfima(phi=0.5, theta=-0.2)),
        Case("ARMA(1,1) 0.8, -0.5", arfima(phi=0.8, theta=-0.5)),
        Case("ARMA(1,1) 0.9, -0.7", arfima(phi=0.9, theta=-0.7)),
        Case("AR(2) 0.5, 0.3", arfima(phi=[0.5, 0.3])),
        Case("AR(2) 1.5, -0.9", arfima(phi=[1.5, -0.9])),
        Case("AR 0.6 at lag 12", arfima(phi=[0] * 11 + [0.6])),
        Case("running mean of 30", arfima(theta=[1] * 29)),
        Case("AR(1) 0.95 with t(3) shocks", then(student(3), autoregression)),
        Case("GARCH(1,1) 0.15, 0.84", garch(0.15, 0.84)),
        Case("white + step of 0.3", plus(white, step(0.3))),
        Case("white + step of 5 at 0.1", plus(white, step(5, 0.1))),
        Case("AR(1) 0.5 + step at 0.8", plus(arfima(phi=0.5), step(1, 0.8))),
        Case("white + 20 random shifts", plus(white, shifts(20))),
        Case("AR(1) 0.5 + 10 random shifts", plus(arfima(phi=0.5), shifts(10))),
        Case("white + trend of 20", plus(white, trend(20))),
        Case("white + quadratic of 5", plus(white, trend(5, 2))),
        Case("white + annual cycle of 0.2", plus(white, cycle(amplitude=0.2))),
        Case("white + cycle of 10, period 52", plus(white, cycle(52, 10))),
        Case("white + annual square wave", plus(white, cycle(shape=square))),
        Case("AR(1) 0.5 + season of 12", plus(arfima(phi=0.5), season(12))),
        Case("AR(1) 0.8 + cycle + trend", plus(arfima(phi=0.8), cycle(amplitude=2), trend(3))),
        Case("AR(1) 0.8 + 1% spikes of 8", plus(arfima(phi=0.8), spikes(0.01, 8))),
    ],
    "Other series with memory, and paths": [
        *(Case(f"fGn {H}", fgn(H), H) for H in (0.2, 0.3, 0.7, 0.9)),
        Case("ARFIMA d = 0.3, MA 0.4", arfima(0.3, theta=0.4), 0.8),
        Case("fGn 0.8 + step of 3 at 0.25", plus(fgn(0.8), step(3, 0.25)), 0.8),
        Case("fGn 0.8 + trend of 5", plus(fgn(0.8), trend(5)), 0.8),
        Case("fGn 0.8 + cycle of 3, period 52", plus(fgn(0.8), cycle(52, 3)), 0.8),
        Case("fGn 0.8 + season of 12", plus(fgn(0.8), season(12)), 0.8),
        Case("fGn 0.8 + 1% spikes of 8", plus(fgn(0.8), spikes(0.01, 8)), 0.8),
        *(path(f"fBm {H}", fgn(H), H) for H in (0.3, 0.8)),
        path("random walk with drift 0.2", then(white, lambda x: x + 0.2)),
        path("ARIMA(1,1,0) 0.5", arfima(phi=0.5)),
        Case(
            "prices with GARCH returns",
            then(garch(0.1, 0.85), lambda x: np.exp(np.cumsum(0.02 * x))),
            path=True,
        ),
    ],
    "Other lengths": [
        case
        for n in (128, 512, 16384)
        for case in (
            Case(f"white noise, n = {n}", white, n=n),
            Case(f"AR(1) 0.8, n = {n}", arfima(phi=0.8), n=n),
            Case(f"fGn 0.8, n = {n}", fgn(0.8), 0.8, n=n),
            path(f"random walk, n = {n}", white, n=n),
        )
    ],
    "Hard cases": [
        Case("8 timescales to 16, weights tau", timescales(16, 1)),
        Case("8 timescales to 16, equal weights", timescales(16, 0)),
        Case("8 timescales to 100, equal weights", timescales(100, 0)),
        Case("8 timescales to 100, weights tau^-0.4", timescales(100, -0.4)),
        Case("ARMA(1,1) 0.7, -0.6", arfima(phi=0.7, theta=-0.6)),
        Case("AR(1) 0.99", arfima(phi=0.99)),
        Case("absolute GARCH(1,1) 0.1, 0.85", then(garch(0.1, 0.85), abs)),
        Case("white + two regimes of 100 points", plus(white, regimes)),
        Case("fGn 0.6", fgn(0.6), 0.6),
        Case("fGn 0.97", fgn(0.97), 0.97),
        Case("ARFIMA d = 0.3, AR 0.5", arfima(0.3, phi=0.5), 0.8),
        Case(
            "fGn 0.8, running mean of 8",
            then(fgn(0.8), lambda x: np.convolve(x, [1] * 8, "valid")),
            0.8,
        ),
        Case("fGn 0.8 + white noise", plus(fgn(0.8), white), 0.8),
        Case("fGn 0.8 + 10 random shifts", plus(fgn(0.8), shifts(10)), 0.8),
        path("fBm 0.1", fgn(0.1), 0.1),
    ],
}


# The filter, and the number of samples: 180 s at 100 or 250 Hz, and 120 s at 128 Hz.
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
