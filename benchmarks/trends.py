"""Coverage of `trend_test` and `mean_interval`: the table behind docs/evidence.md.

python benchmarks/trends.py [SERIES] [LENGTH]
"""

import sys

import numpy as np
import pandas as pd

from lrdbench import diagnose, simulate

SEED = 20_000
WALK = "Random walk"


def process(family, then=lambda x, rng: x, **params):
    def draw(n, count, seed):
        rng = np.random.default_rng(seed)
        return (then(x, rng) for x in simulate(family, n=n, size=count, seed=seed, **params))

    return draw


def with_gaps(x, rng):
    lost = np.zeros(x.size, dtype=bool)
    for start in np.random.default_rng(0).integers(x.size, size=x.size // 200):
        lost[start : start + 20] = True
    return np.where(lost, np.nan, x)


def with_season(x, rng):
    season = 3 * np.sin(2 * np.pi * (np.arange(x.size) / 12 + rng.random()))
    return pd.Series(x + season, pd.date_range("1700-01", periods=x.size, freq="MS"))


def with_step(size):
    def add(x, rng):
        step = size * (np.arange(x.size) >= rng.uniform(0.2, 0.8) * x.size)
        return x + step - step.mean()

    return add


CASES = {
    **{f"fGn, H = {H}": process("fGn", H=H) for H in (0.5, 0.6, 0.7, 0.8, 0.9)},
    **{f"ARFIMA, d = {d}": process("ARFIMA", d=d) for d in (0.2, 0.4)},
    **{f"AR(1), {phi}": process("ARFIMA", d=0, phi=phi) for phi in (-0.5, 0.3, 0.5, 0.7, 0.9)},
    "ARFIMA, d = 0.3, AR 0.5": process("ARFIMA", d=0.3, phi=0.5),
    "ARFIMA, d = 0.2, MA -0.4": process("ARFIMA", d=0.2, theta=-0.4),
    "ARFIMA, d = 0.3, t(3) shocks": process("ARFIMA", d=0.3, innovations="student_t", df=3),
    "AR(1), 0.95": process("ARFIMA", d=0, phi=0.95),
    "AR(2), 1.2 and -0.5": process("ARFIMA", d=0, phi=[1.2, -0.5]),
    "fGn 0.8 plus equal white noise": process("fGn", lambda x, g: x + g.normal(size=x.size), H=0.8),
    "exp(fGn 0.8)": process("fGn", lambda x, _: np.exp(x) - np.exp(0.5), H=0.8),
    "fGn 0.8, a tenth missing in stretches": process("fGn", with_gaps, H=0.8),
    "fGn 0.8, monthly, with a season": process("fGn", with_season, H=0.8),
    "White noise and a step of 0.5": process("fGn", with_step(0.5), H=0.5),
    "White noise and a step of 1": process("fGn", with_step(1), H=0.5),
    "fGn 0.7 and a step of 2": process("fGn", with_step(2), H=0.7),
    WALK: process("fBm", H=0.5),
}


def main(count=200, n=500):
    print(f"{count:,} series of {n:,} points\n\n| Noise | Slope | Mean |\n| --- | --- | --- |")
    for index, (name, draw) in enumerate(CASES.items()):
        # A diagnosis holds what `trend_test` and `mean_interval` return, from one fit.
        found = [diagnose(x).details for x in draw(n, count, SEED + n + index)]
        slope, mean = (
            f"{100 * np.mean([each[key]['low'] < 0 < each[key]['high'] for each in found]):.0f}"
            for key in ("trend", "mean")
        )
        print(f"| {name} | {slope} | {'no mean' if name == WALK else mean} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
