"""Find the shifts, curved trends and cycles of a series.

Terms are added one at a time, the most promising first. Each is judged by its Bayes factor with the
noise fitted afresh, because long memory makes apparent steps and cycles of its own. Every structure
on that path keeps its posterior probability, so a doubtful shift widens what follows from it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from lrdbench.core.arrays import Batch, Vector
from lrdbench.diagnosis.gaps import bridged
from lrdbench.diagnosis.prior import Bands
from lrdbench.diagnosis.regression import (
    POWER_FLOOR,
    Decomposition,
    Term,
    TermKind,
    capped_weights,
    inverse,
    slope_log_prior,
    transform,
)

_MAX_DEGREE, _MAX_SHIFTS, _MAX_SINUSOIDS = 3, 10, 40
# Prior odds: of a first shift and of each further one, of a further degree, and of a sinusoid at
# a new period or at a harmonic of one that is there.
_FIRST_SHIFT, _NEXT_SHIFT, _CURVE, _CYCLE, _HARMONIC = 0.3, 1.0, 0.1, 0.02, 0.3
# The path ends where its log probability is this far below the best.
_NEGLIGIBLE = 3.0
# A sinusoid that gains less than this before any refit is not tried.
_FAINT = 2.0
_LEVEL_UP_TO, _MOST_AT_ONCE = 48, 6
_FEWEST_SEASONS, _SMOOTHED = 8, 3
_FEWEST_CYCLES, _PADDING, _NEIGHBOURS, _LOUDNESS_WINDOW = 2.5, 4, 24, 65


@dataclass(frozen=True)
class Known:
    """Terms that are fitted whatever the data say. Places and periods are in points."""

    offsets: Sequence[int] = ()
    periods: Sequence[float] = ()
    # A row each.
    covariates: Batch | None = None

    def terms(self, n: int) -> list[tuple[TermKind, float, Batch, bool]]:
        terms: list[tuple[TermKind, float, Batch]] = [
            *(("shift", before, _step(before, n)) for before in self.offsets),
            *(("cycle", 1 / period, _waves(1 / period, n)) for period in self.periods),
        ]
        if self.covariates is not None:
            terms.append(("covariate", 0, self.covariates))
        return [("trend", 1, _polynomial(1, n), False), *((*term, True) for term in terms)]


@dataclass(frozen=True)
class _Proposal:
    term: Term
    # The log prior odds, with the price of having searched for its place.
    log_odds: float


_Proposer = Callable[[Decomposition], Iterator[_Proposal]]


def decompose(
    x: Vector,
    bands: Bands,
    terms: Sequence[tuple[TermKind, float, Batch, bool]],
    echo: Vector | float = 1.0,
) -> Decomposition:
    """x, which has unit variance and NaN at its gaps, as the given terms and noise."""
    cosines, missing = transform(bridged(x)), np.isnan(x)
    rough = np.log(bands.sums(cosines**2 / echo + POWER_FLOOR) / np.diff(bands.edges))
    spectrum = scipy.ndimage.median_filter(rough, 5, mode="nearest")
    state = Decomposition(cosines, missing, bands, (), spectrum, spectrum, echo)
    state = state.adding(*(state.term(*term) for term in terms)).refilled()
    # The gaps, the coefficients and the spectrum depend on each other, so they take turns.
    for _ in range(1 + missing.any() + (len(terms) > 1)):
        state = state.refitted()
    return state


def search(
    state: Decomposition, *, first: int = 1, shifts: bool = True, calendar: Sequence[float] = ()
) -> list[tuple[Decomposition, float]]:
    """The structures that matter, each with its probability.

    A filter has emptied the cosines below the ``first``, where a step or a curve has its power.
    ``calendar`` has periods at which a cycle is likely.
    """
    slow = first == 1

    def steps(state: Decomposition) -> Iterator[_Proposal]:
        yield from _shifts(state) if slow and shifts else ()

    def proposals(state: Decomposition) -> Iterator[_Proposal]:
        yield from _sinusoids(state, calendar, max(_FEWEST_CYCLES, first / 2))
        yield from _curves(state) if slow else ()
        yield from steps(state)

    plain, path = state, [(state, 0.0)]
    while np.mean(state.residual[1:] ** 2) > 1e4 * POWER_FLOOR:
        score = path[-1][1]
        needed = max(score for _, score in path) - _NEGLIGIBLE - score
        trials = sorted((_Trial(state).plus(each) for each in proposals(state)), key=_Trial.rank)
        # The spectrum has bent to absorb a real term, so a refit can gain much more.
        found = _best(state, [t for t in trials if 2 * t.gain - t.price > needed], needed)
        if not found or found[1] < 0:
            rivals = _rivals(state, proposals, steps)
            found = _best(state, rivals, found[1] if found else needed) or found
        if not found:
            break
        state = replace(found[0], spectrum=found[0].weighting).refilled()
        if sum(not term.known for term in state.terms_of("shift")) > _MAX_SHIFTS:
            # So many jumps are part of the process, and removing only the largest would distort it.
            return search(plain, first=first, shifts=False, calendar=calendar)
        path = [each for each in path if each[1] > score + found[1] - _NEGLIGIBLE]
        path.append((state, score + found[1]))
    shares = scipy.special.softmax([score for _, score in path])
    shares[shares < np.exp(-_NEGLIGIBLE) * shares.max()] = 0
    return [(each, p / shares.sum()) for (each, _), p in zip(path, shares, strict=True) if p]


@dataclass(frozen=True)
class _Trial:
    """Some terms more, under an unchanged spectrum. The numbers are log likelihoods and odds."""

    state: Decomposition
    gain: float = 0.0
    log_prior: float = 0.0
    # Less the log prior, and the share of it that the coefficients' errors cover.
    price: float = 0.0

    def plus(self, proposal: _Proposal) -> "_Trial":
        after, size = self.state.adding(proposal.term), len(proposal.term.columns)
        gain = float((self.state.residual**2 - after.residual**2) @ after.weights / 2)
        gain += after.line_log_prior - self.state.line_log_prior
        # A coefficient's prior is Cauchy, on the scale of the series.
        density = -np.log(np.pi * (1 + after.coefficients[-1] ** 2)).sum()
        volume = np.linalg.slogdet(2 * np.pi * after.covariance[-size:, -size:])[1] / 2
        log_prior = proposal.log_odds + min(density, -volume)
        return _Trial(
            after, self.gain + gain, self.log_prior + log_prior, self.price - log_prior - volume
        )

    def rank(self) -> float:
        return self.price - self.gain


def _rivals(state: Decomposition, proposals: _Proposer, shifts: _Proposer) -> list[_Trial]:
    """The first term, and all that there would be, were the spectrum level at the longest periods.

    Several shifts pass for a random walk together, so none of them gains much alone.
    """
    level = np.interp(np.log(_LEVEL_UP_TO), state.bands.centres, state.spectrum)
    slow = state.bands.centres < np.log(_LEVEL_UP_TO)
    spectrum = np.where(slow, np.minimum(state.spectrum, level), state.spectrum)
    if np.max(state.spectrum - spectrum) < 1:
        return []
    trials = [_Trial(replace(state, weighting=spectrum))]
    while len(trials) <= _MOST_AT_ONCE:
        last = trials[-1]
        offered = proposals(last.state) if len(trials) == 1 else shifts(last.state)
        best = min(map(last.plus, offered), key=_Trial.rank, default=last)
        if best.rank() >= last.rank():
            return trials[1:2] + trials[2:][-1:]
        trials.append(best)
    return trials[1:2]


def _best(
    state: Decomposition, trials: list[_Trial], needed: float
) -> tuple[Decomposition, float] | None:
    """The best trial with its spectrum refitted, and the log odds on it, if as high as needed."""
    best = None
    for trial in trials:
        refitted, added = trial.state.reweighted(), trial.state.terms[len(state.terms) :]
        gain = trial.state.evidence - state.evidence + trial.log_prior + trial.price
        if gain - trial.price < needed:
            continue
        gain /= np.mean([_local_noise(refitted, term) for term in added])
        # A gradual step has less of an edge to mistake.
        steps = [term for term in added if term.kind == "shift"]
        edges = [np.diff(term.columns).max() for term in steps]
        shocks = _shocks(state)[[int(term.place) - 1 for term in steps]] @ edges
        if (odds := gain - trial.price - shocks) > needed:
            best, needed = (refitted, odds), odds
        if odds > _NEGLIGIBLE:
            break
    return best


def _polynomial(degree: int, n: int) -> Batch:
    return scipy.special.eval_legendre(degree, np.linspace(-1, 1, n))[None]


def _step(before: int, n: int) -> Batch:
    return (np.arange(n) >= before)[None].astype(float)


def _waves(frequency: float, n: int) -> Batch:
    angle = 2 * np.pi * frequency * (np.arange(n) - (n - 1) // 2)
    return np.stack([np.cos(angle), np.sin(angle)])


def _curves(state: Decomposition) -> Iterator[_Proposal]:
    degree = len(state.terms_of("trend")) + 1
    if degree <= _MAX_DEGREE:
        yield _Proposal(state.term("trend", degree, _polynomial(degree, state.n)), np.log(_CURVE))


def _shifts(state: Decomposition) -> Iterator[_Proposal]:
    """The most likely step. All places are scored at once, given the terms that are there."""
    n, weights = state.n, state.weights
    score = inverse(state.residual * weights).cumsum()
    # A step after k points has the cosines sin(pi j k / n) / (sin(pi j / 2 n) sqrt(2 n)).
    gain = np.append(0, weights[1:] / np.sin(np.pi / 2 / n * np.arange(1, n)) ** 2) / (4 * n)
    whole = np.roll(gain.sum() - scipy.fft.fft(gain).real, -1)
    slow = [term.cosines for term in state.terms if term.kind in ("trend", "shift")]
    design = np.concatenate(slow)
    overlap = inverse(design * weights).cumsum(axis=1)
    explained = np.linalg.pinv((design * weights) @ design.T, hermitian=True) @ overlap
    information = whole - np.einsum("kt,kt->t", overlap, explained)
    margin = max(8, n // 200)
    allowed = ~np.roll(state.missing, -1) & (information > 1e-6 * whole)
    # A jump that is soon undone is a shock, and must not hide a real step.
    allowed &= (_shocks(state) - _NEGLIGIBLE) * information < 2 * score**2
    allowed[: margin - 1] = allowed[n - margin :] = False
    if not allowed.any():
        return
    score, information, tilt = score[allowed], information[allowed], explained[0, allowed]
    slope = state.coefficients[0][0] - tilt * score / information
    gains = score**2 / information / 2
    gains += slope_log_prior(slope, state.covariance[0, 0] + tilt**2 / information)
    before = 1 + int(np.flatnonzero(allowed)[gains.argmax()])
    odds = _NEXT_SHIFT if state.terms_of("shift") else _FIRST_SHIFT
    log_odds = np.log(odds * np.exp(gains - gains.max()).mean())
    # Where the spectrum falls far more steeply than a step's own, the step is gradual.
    step, noise = transform(_step(before, n)), state.noise / state.echo
    noise[:_LEVEL_UP_TO] = noise[:_LEVEL_UP_TO].min()
    step[:, 1:] *= np.minimum(_SMOOTHED * noise * capped_weights(noise), 1)[1:]
    yield _Proposal(state.term("shift", before, inverse(step)), log_odds)


def _sinusoids(
    state: Decomposition, calendar: Sequence[float], fewest: float
) -> Iterator[_Proposal]:
    """The most likely sinusoid at a new period, and that at a harmonic or a calendar's period."""
    present = np.array([term.place for term in state.terms_of("cycle")])
    if present.size >= _MAX_SINUSOIDS:
        return
    n, size = state.n, scipy.fft.next_fast_len(_PADDING * state.n, real=True)
    gain = abs(scipy.fft.rfft(state.innovations, size)) ** 2 / n
    cycles = np.maximum(np.arange(gain.size) * (n / size), 1e-9)
    # Each octave is as likely as another. Equal odds for each frequency would spend nearly all of
    # them on short periods, which do not imitate memory.
    log_odds = np.log(_CYCLE / (2 * cycles * np.log(n)))
    peak = int(np.argmax(np.where(cycles >= fewest, gain / (3 - log_odds), 0)))
    multiples = np.arange(1, _MAX_SINUSOIDS)
    likely = np.outer([*(1 / np.array(calendar)), *present], multiples)
    new = abs(likely[..., None] - present).min(axis=2, initial=1) > 0.5 / n
    usable = new & (likely >= 1.9 / n) & (likely < 0.5 + 0.25 / n)
    likely, order = np.minimum(likely[usable], 0.5), np.nonzero(usable)[1] + 1
    if likely.size:
        gains = np.interp(likely * n, cycles, gain) - np.log(order)
        frequency, odds = float(likely[gains.argmax()]), _HARMONIC / order[gains.argmax()]
        if gains.max() > _FAINT:
            yield _Proposal(state.term("cycle", frequency, _waves(frequency, n)), np.log(odds))
        if abs(frequency - peak / size) < 0.25 / n:
            return
    if 2 * gain[peak] > 3 - log_odds[peak]:
        yield _Proposal(_tuned_sinusoid(state, peak / size), float(log_odds[peak]))


def _tuned_sinusoid(state: Decomposition, frequency: float) -> Term:
    """Refine the frequency by Gauss-Newton, until what is left is small beside the noise."""
    n = state.n
    time = 2 * np.pi * np.linspace(-0.5, 0.5, n)
    for _ in range(8):
        waves = _waves(frequency, n)
        columns = transform(np.vstack([waves, waves * time]))
        columns -= columns @ state.influence.T @ state.design
        weighted = columns * state.weights
        a, b, c, d = fitted = np.linalg.lstsq(weighted @ columns.T, weighted @ state.residual)[0]
        move = float(np.clip((b * c - a * d) / (a * a + b * b + POWER_FLOOR), -0.25, 0.25))
        frequency = float(np.clip(frequency + move / n, 2 / n, 0.5))
        floor = np.median((state.residual - fitted @ columns)[_around(frequency, n)] ** 2)
        if (a * a + b * b) * n * move**4 < 0.01 * floor:
            break
    return state.term("cycle", frequency, _waves(frequency, n))


def _around(frequency: float, n: int) -> slice:
    centre = round(2 * frequency * n)
    return slice(max(centre - _NEIGHBOURS, 1), centre + _NEIGHBOURS)


def _local_noise(state: Decomposition, term: Term) -> float:
    """How far the noise exceeds its spectrum where the evidence for a term lies.

    A broad hump in the spectrum is no cycle, and a burst of volatility is no shift.
    """
    if term.kind == "cycle":
        around = _around(term.place, state.n)
        ratios = (state.residual**2 * state.weights / state.observed)[around]
        return max(1.0, float(np.median(ratios) / scipy.special.chdtri(1, 0.5)))
    where = inverse(term.cosines[0] * np.sqrt(state.weights)) ** 2
    loudness = scipy.ndimage.uniform_filter1d(state.innovations**2, _LOUDNESS_WINDOW)
    return max(1.0, float(np.average(loudness, weights=where)))


def _shocks(state: Decomposition) -> Vector:
    """What one heavy-tailed shock would gain after each point, as a step's edge would."""
    squares = np.append(np.diff(inverse(state.residual)) ** 2, 0)
    shares = np.minimum(scipy.ndimage.maximum_filter1d(squares, 5) / squares.sum(), 0.5)
    return np.maximum(-state.n * np.log1p(-shares) / 2 - 2, 0)


def find_echo(state: Decomposition) -> Vector | None:
    """The spectrum of a seasonal autoregression, x(t) on x(t - lag), if there is one.

    Its evenly spaced peaks fit no smooth shape, and the one at frequency zero looks like long
    memory. They add the coefficient to the cepstrum at that lag.
    """
    n, last = state.n, int(state.bands.edges[-1])
    logs = np.log(state.residual**2 / state.kept + POWER_FLOOR)
    logs[0], logs[last:] = logs[1], logs[1:last][-_NEIGHBOURS:].mean()
    cepstrum = scipy.fft.irfft(np.append(logs, logs[-1]))[: n // _FEWEST_SEASONS + 7]
    excess = cepstrum - scipy.ndimage.median_filter(cepstrum, 5, mode="nearest")
    lag = 4 + int(excess[4:-2].argmax())
    # The logarithm of a squared normal has the variance pi^2 / 2.
    if excess[lag] < 4 * np.pi / np.sqrt(4 * n):
        return None
    coefficient = min(excess[lag], 0.95)
    return 1 / abs(1 - coefficient * np.exp(1j * np.pi * lag / n * np.arange(n))) ** 2
