"""Find the shifts, trend and cycles of a series, and take them out of its periodogram.

Each round proposes the most promising term of each kind. One is kept if it lowers the deviance by
more than its penalty, with the noise spectrum fitted afresh: long memory makes apparent steps and
cycles of its own, and a term has to beat that explanation.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import scipy

from lrdbench.core.arrays import Vector
from lrdbench.diagnosis.gaps import bridged, refilled
from lrdbench.diagnosis.regression import Regression, Term, inverse, transform

_MAX_DEGREE, _MAX_SHIFTS, _MAX_SINUSOIDS = 3, 10, 40
# Further sinusoids are subtracted and not fitted again ("settled"), to keep the regression small.
_REFITTED_SINUSOIDS = 4
_FEWEST_CYCLES = 2.5
_PADDING = 4
_LOUDNESS_WINDOW, _VOLATILITY_LAGS = 65, 32
# A term's price is its penalty: the gain in deviance that it needs in order to be kept.
_TREND_PRICE, _SHIFT_PRICE = 16.0, 14.0
_FALSE_CYCLE_RATE = 0.005
# To save time, a term is dropped unless it gains this share of its penalty before any refit.
_PROMISE = 0.45
# A term is "firm" if it gains this many times its penalty, or is a cycle too fast to imitate
# memory. Any other is "doubtful", and the verdict is checked without it.
FIRM = 2.0
_FEW_CYCLES = 20
_MOST_GROWTH = 1.5


@dataclass(frozen=True)
class Part:
    """A fitted term, and its value at each sample."""

    place: float
    wave: Vector


@dataclass(frozen=True)
class Structure:
    n: int
    shifts: tuple[Part, ...]
    sinusoids: tuple[Part, ...]
    # The degree is 0 where the line that is always removed is no more than noise.
    trend_degree: int
    trend: Vector
    # The series without its shifts and cycles, and with its gaps predicted.
    levelled: Vector
    # For the residuals: the periodogram, `Regression.kept`, and the fitted noise spectrum.
    power: Vector
    kept: Vector
    noise: Vector
    variance: float
    # How much clustered volatility inflates a likelihood ratio.
    inflation: float
    # Whether a search for firm terms only would have removed less.
    doubtful: bool = False


def find_structure(
    x: Vector, *, search: bool = True, firm_only: bool = False, shifts: bool = True
) -> Structure:
    """Find and remove the terms of x, which has unit variance and NaN at its gaps.

    A straight line is always removed. The DFT joins the end of a series to its start, and the
    line takes up the jump there, whose leakage would otherwise pass for a wandering mean.
    """
    n, missing = x.size, np.isnan(x)
    state = Regression(n, transform(bridged(x)), (_polynomial(1, n),), np.ones(n // 2))
    state = refilled(state.refitted().refitted(afresh=False), missing)
    doubtful = False
    settled: list[Part] = []
    absorbed = np.zeros(n // 2)
    while search and (addition := _best_addition(state, settled, shifts, firm_only)):
        better, firm = addition
        doubtful |= not firm
        if _count(better, "shift") > _MAX_SHIFTS:
            # So many jumps are part of the process, and removing only the largest would distort it.
            return find_structure(x, firm_only=firm_only, shifts=False)
        if _count(better, "cycle") > _REFITTED_SINUSOIDS:
            settled.append(_parts(better, "cycle")[-1])
            wave = better.coefficients[-1] @ better.terms[-1].spectra
            state = replace(better, target=better.target - wave, terms=better.terms[:-1])
            absorbed += better.leverage - state.leverage
        else:
            state = refilled(better.refitted(), missing)
    if settled:
        state = refilled(state, missing)
    trend = np.sum([part.wave for part in _parts(state, "trend")], axis=0)
    degree = _count(state, "trend")
    return Structure(
        n,
        shifts=tuple(sorted(_parts(state, "shift"), key=lambda shift: shift.place)),
        sinusoids=(*_parts(state, "cycle"), *settled),
        trend_degree=degree if degree > 1 or _slope_is_real(state) else 0,
        trend=trend,
        levelled=inverse(state.residual, n) + trend,
        power=state.power,
        kept=np.clip(state.kept - absorbed, 0, 1),
        noise=state.noise,
        variance=2 * float(state.power.sum()) / (n - missing.sum()),
        inflation=_inflation(state.innovations[~missing]),
        doubtful=doubtful,
    )


def _best_addition(
    state: Regression, settled: list[Part], shifts: bool, firm_only: bool
) -> tuple[Regression, bool] | None:
    """The regression with one more term, and whether that term is firm."""
    if state.power.mean() < 1e-20:
        return None
    best, best_profit = None, 0.0
    proposals = [*_trends(state), *_sinusoids(state, settled)]
    if shifts:
        proposals.append(_shift(state))
    for term, price in proposals:
        trial = state.adding(term)
        if state.deviance - trial.deviance < _PROMISE * price:
            continue
        # In a smooth series, a huge polynomial can gain just by matching the slopes at the two
        # ends, so refuse one that inflates the residuals.
        if term.kind == "trend" and trial.power.sum() > _MOST_GROWTH * state.power.sum():
            continue
        trial = trial.refitted().refitted(afresh=False)
        # The refit may find a better spectrum that owes nothing to the term, so try it without.
        without = replace(state, background=trial.background).refitted(afresh=False)
        gain = min(state.deviance, without.deviance) - trial.deviance
        gain /= _surroundings(trial, term) if term.kind == "cycle" else _turbulence(trial, term)
        firm = gain > FIRM * price or (term.kind == "cycle" and term.place * state.n > _FEW_CYCLES)
        if gain - price > best_profit and (firm or not firm_only):
            best, best_profit = (trial, firm), gain - price
    return best


def _trends(state: Regression) -> Iterator[tuple[Term, float]]:
    degree = _count(state, "trend") + 1
    if degree <= _MAX_DEGREE:
        yield _polynomial(degree, state.n), _TREND_PRICE


def _polynomial(degree: int, n: int) -> Term:
    return Term("trend", degree, scipy.special.eval_legendre(degree, np.linspace(-1, 1, n))[None])


def _shift(state: Regression) -> tuple[Term, float]:
    """The most likely step and its penalty. All positions are scored at once, given the line."""
    n, line = state.n, state.terms[0].spectra[0]
    score, overlap = (np.cumsum(inverse(z / state.noise, n)) for z in (state.residual, line))
    # A step after k samples has the periodogram (1 - cos k lambda) / (1 - cos lambda) / n.
    gain = 2 * np.sin(np.pi * np.arange(1, n // 2 + 1) / n) ** 2
    cosines = inverse(1 / (gain * state.noise), n) / np.sqrt(n)
    information = np.roll(cosines[0] - cosines, -1)
    information -= overlap**2 / (2 * np.sum(abs(line) ** 2 / state.noise))
    margin = max(8, n // 200)
    inner = slice(margin - 1, n - margin)
    before = margin + int(np.argmax(score[inner] ** 2 / np.maximum(information[inner], 1e-300)))
    price = _SHIFT_PRICE + _edge_gain(state, before)
    return Term("shift", before, (np.arange(n) >= before)[None].astype(float)), price


def _sinusoids(state: Regression, settled: list[Part]) -> Iterator[tuple[Term, float]]:
    known = [term.place for term in state.terms if term.kind == "cycle"]
    if len(known) + len(settled) == _MAX_SINUSOIDS:
        return
    n, size = state.n, scipy.fft.next_fast_len(_PADDING * state.n, real=True)
    gain = 2 * abs(scipy.fft.rfft(state.innovations, size)) ** 2 / n
    cycles = np.maximum(np.arange(gain.size) * (n / size), 1e-9)
    # Each octave gets an equal share of the false alarms. An equal share for each frequency would
    # spend nearly all of them on short periods, which do not imitate memory.
    price = 2 * np.log(2 * cycles * np.log(n) / _FALSE_CYCLE_RATE)
    for frequency in known:
        harmonics = np.arange(2, int(min(0.5 / frequency + 0.01, _MAX_SINUSOIDS)) + 1)[:, None]
        nearest = np.round(harmonics * frequency * size).astype(int) + np.arange(-1, 2)
        price[np.minimum(nearest, gain.size - 1)] = 2 * np.log(harmonics / _FALSE_CYCLE_RATE)
    peak = int(np.argmax(np.where(cycles >= _FEWEST_CYCLES, gain / price, 0)))
    if gain[peak] > _PROMISE * price[peak]:
        yield _tuned_sinusoid(state, peak / size), float(price[peak])


def _tuned_sinusoid(state: Regression, frequency: float) -> Term:
    """Refine the frequency by Gauss-Newton. The third column is the derivative by frequency."""
    n = state.n
    time = np.arange(n) - (n - 1) / 2

    def waves() -> np.ndarray:
        angle = 2 * np.pi * frequency * time
        return np.stack([np.cos(angle), np.sin(angle)])

    a, b = state.adding(Term("cycle", frequency, waves())).coefficients[-1]
    for _ in range(6):
        cosine, sine = waves()
        size = np.hypot(a, b) + 1e-300
        derivative = 2 * np.pi * time / n * (b * cosine - a * sine) / size
        term = Term("cycle", frequency, np.stack([cosine, sine, derivative]))
        trial = state.adding(term)
        a, b, drift = trial.coefficients[-1]
        move = np.clip(drift / size, -0.25, 0.25)
        # Stop when the remaining error, of second order in the move, is small beside the noise.
        if size**2 * n * move**4 < 0.01 * np.median(trial.power[_around(frequency, n)]):
            break
        frequency = float(np.clip(frequency + move / n, 2 / n, 0.5))
    return term


def _surroundings(state: Regression, term: Term) -> float:
    """How far the ordinates around a peak exceed the noise spectrum.

    A cycle's gain is divided by this, so that a broad hump is not taken for one.
    """
    around = _around(term.place, state.n)
    return max(1.0, float(np.median(state.power[around] / state.noise[around])) / np.log(2))


def _around(frequency: float, n: int) -> slice:
    centre = round(frequency * n)
    return slice(max(centre - 13, 0), centre + 12)


def _turbulence(state: Regression, term: Term) -> float:
    """The noise's relative variance at the times that the evidence for a term comes from.

    The term's gain is divided by this, so that a burst of volatility is not taken for a shift.
    """
    weights = state.whitened(term.spectra[0]) ** 2
    loudness = scipy.ndimage.uniform_filter1d(state.innovations**2, _LOUDNESS_WINDOW)
    return max(1.0, float(np.average(loudness, weights=weights)))


def _edge_gain(state: Regression, position: int) -> float:
    """The deviance that one large shock at this position would explain.

    It is added to a shift's penalty, since a heavy-tailed shock can look like the edge of a shift.
    """
    squares = state.innovations**2
    share = squares[position - 2 : position + 3].max() / squares.sum()
    return -state.n * float(np.log1p(-min(share, 0.5)))


def _inflation(innovations: Vector) -> float:
    """The factor by which clustered volatility inflates likelihood ratios.

    The sample autocorrelation at lag k has the variance E[e(t)^2 e(t-k)^2] / n, not 1 / n.
    """
    squares = innovations**2
    lags = np.arange(1, min(_VOLATILITY_LAGS, squares.size // 2) + 1)
    products = [squares[lag:] @ squares[:-lag] / (squares.size - lag) for lag in lags]
    return max(1.0, float(np.average(products, weights=1 / lags) / squares.mean() ** 2))


def _slope_is_real(state: Regression) -> bool:
    """Whether the straight line is a significant trend.

    The DFT joins the two ends of the series, which makes the regression too sure of the slope. So
    the variance of the ordinary least-squares slope is used if it is larger.
    """
    line = abs(state.terms[0].spectra[0]) ** 2
    variance = max(line @ state.noise / (2 * line.sum() ** 2), state.covariance[0, 0])
    return bool(state.coefficients[0][0] ** 2 > _TREND_PRICE * variance)


def _count(state: Regression, kind: str) -> int:
    return sum(term.kind == kind for term in state.terms)


def _parts(state: Regression, kind: str) -> list[Part]:
    return [
        Part(term.place, coefficients @ term.columns)
        for term, coefficients in zip(state.terms, state.coefficients, strict=True)
        if term.kind == kind
    ]
