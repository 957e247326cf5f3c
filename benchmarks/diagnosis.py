"""How often `lrdbench.diagnose` gives each verdict on series whose truth is known.

Prints the Markdown tables of docs/diagnosis.md:

    python benchmarks/diagnosis.py [--replicates 500] [--seed 2048] [--only TEXT]
"""

import argparse
import time
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

import lrdbench

VERDICTS = ("long_memory", "short_memory", "antipersistent", "nonstationary", "inconclusive")
Maker = Callable[[np.random.Generator, int], np.ndarray]


@dataclass(frozen=True)
class Case:
    name: str
    make: Maker
    # Of the series, or of its increments for a path; None where neither has one.
    H: float | None = 0.5
    path: bool = False
    n: int = 2048


def process(family: str, **params: object) -> Maker:
    return lambda rng, n: lrdbench.simulate(family, n=n, seed=int(rng.integers(2**63)), **params)


def fgn(H: float) -> Maker:
    return process("fGn", H=H)


def arfima(d: float = 0.0, phi: object = 0.0, theta: object = 0.0) -> Maker:
    return process("ARFIMA", d=d, phi=phi, theta=theta)


def white(rng: np.random.Generator, n: int) -> np.ndarray:
    return rng.standard_normal(n)


def student(df: float) -> Maker:
    return lambda rng, n: rng.standard_t(df, n)


def garch(alpha: float, beta: float) -> Maker:
    def make(rng: np.random.Generator, n: int) -> np.ndarray:
        x, variance = rng.standard_normal(n + 500).tolist(), 1.0
        for t, shock in enumerate(x):
            x[t] = shock * variance**0.5
            variance = 1 - alpha - beta + alpha * x[t] ** 2 + beta * variance
        return np.array(x[-n:])

    return make


def plus(noise: Maker, *additions: Maker) -> Maker:
    """The additions are in standard deviations of the noise."""

    def make(rng: np.random.Generator, n: int) -> np.ndarray:
        x = noise(rng, n)
        return x + x.std() * sum(addition(rng, n) for addition in additions)

    return make


def then(noise: Maker, change: Callable[[np.ndarray], np.ndarray]) -> Maker:
    return lambda rng, n: change(noise(rng, n))


def autoregression(shocks: np.ndarray) -> np.ndarray:
    return np.array(list(accumulate(shocks, lambda last, shock: 0.95 * last + shock)))


def regimes(rng: np.random.Generator, n: int) -> np.ndarray:
    return np.cumsum(rng.random(n) < 0.01) % 2


def step(size: float = 1.0, position: float = 0.5) -> Maker:
    return lambda rng, n: size * (np.arange(n) >= int(position * n))


def shifts(expected: float) -> Maker:
    return lambda rng, n: np.cumsum((rng.random(n) < expected / n) * rng.standard_normal(n))


def trend(rise: float, power: int = 1) -> Maker:
    return lambda rng, n: rise * np.linspace(0, 1, n) ** power


def cycle(period: float = 365.25, amplitude: float = 1.0, shape: Callable = np.sin) -> Maker:
    return lambda rng, n: amplitude * shape(2 * np.pi * (np.arange(n) / period + rng.random()))


def square(angle: np.ndarray) -> np.ndarray:
    return np.sign(np.sin(angle))


def season(period: int) -> Maker:
    return lambda rng, n: np.resize(rng.standard_normal(period), n)


def spikes(rate: float, size: float) -> Maker:
    return lambda rng, n: size * (rng.random(n) < rate) * rng.choice([-1, 1], n)


def timescales(longest: float, beta: float) -> Maker:
    return process("multi_timescale", tau_max=longest, beta_target=beta)


def path(name: str, increments: Maker, H: float = 0.5, n: int = 2048) -> Case:
    return Case(name, then(increments, np.cumsum), H, path=True, n=n)


TABLES = {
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


def draws(case: Case, replicates: int, seed: int) -> list[np.ndarray]:
    rng = np.random.default_rng([seed, zlib.crc32(case.name.encode())])
    return [case.make(rng, case.n) for _ in range(replicates)]


def row(case: Case, results: list) -> str:
    counts = Counter(result.verdict for result in results)
    # An interval for the increments does not cover the H of the series, nor the other way round.
    comparable = [
        result
        for result in results
        if result.H is not None and (result.verdict == "nonstationary") == case.path
    ]
    covered = sum(result.ci_low <= case.H <= result.ci_high for result in comparable)
    cells = [f"{100 * counts[verdict] / len(results):.1f}" for verdict in VERDICTS]
    cells.append(f"{100 * covered / len(results):.1f}")
    for values in ([r.H for r in comparable], [r.ci_high - r.ci_low for r in comparable]):
        cells.append(f"{np.median(values):.2f}" if values else "")
    return f"| {case.name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=500)
    parser.add_argument("--seed", type=int, default=2048)
    parser.add_argument("--only", default="", help="run the tables or cases that have this text")
    options = parser.parse_args()
    lrdbench.diagnose(white(np.random.default_rng(0), 2048))  # compiles
    for title, cases in TABLES.items():
        chosen = [case for case in cases if options.only in f"{title} {case.name}"]
        if not chosen:
            continue
        print(f"\n### {title}\n")
        print("| Series | Long | Short | Anti | Nonstat. | Inconcl. | Covers | H | Width |")
        print("|---" + "|--:" * 8 + "|")
        seconds = 0.0
        for case in chosen:
            series = draws(case, options.replicates, options.seed)
            started = time.process_time()
            results = [lrdbench.diagnose(x) for x in series]
            seconds += time.process_time() - started
            print(row(case, results), flush=True)
        print(f"\n{1000 * seconds / len(chosen) / options.replicates:.0f} ms of CPU a series.")


if __name__ == "__main__":
    main()
