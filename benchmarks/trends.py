"""Coverage of `trend_test` and `mean_interval`: the tables of docs/trends.md.

python benchmarks/inference.py [SERIES]
"""

import sys
import time

import numpy as np
import pandas as pd

from lrdbench import mean_interval, simulate, trend_test

LENGTHS = (500, 5000)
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


# The prior was tuned on processes like those of the first table, with other seeds.
TARGETS = {
    **{f"fGn, H = {H}": process("fGn", H=H) for H in (0.5, 0.6, 0.7, 0.8, 0.9)},
    **{f"ARFIMA, d = {d}": process("ARFIMA", d=d) for d in (0.2, 0.4)},
    **{f"AR(1), {phi}": process("ARFIMA", d=0, phi=phi) for phi in (-0.5, 0.3, 0.5, 0.7, 0.9)},
}
OTHERS = {
    "ARFIMA, d = 0.3, AR 0.5": process("ARFIMA", d=0.3, phi=0.5),
    "ARFIMA, d = 0.2, MA -0.4": process("ARFIMA", d=0.2, theta=-0.4),
    "ARFIMA, d = 0.3, t(3) shocks": process("ARFIMA", d=0.3, innovations="student_t", df=3),
    "AR(1), 0.95": process("ARFIMA", d=0, phi=0.95),
    "AR(2), 1.2 and -0.5": process("ARFIMA", d=0, phi=[1.2, -0.5]),
    "fGn 0.8 plus equal white noise": process("fGn", lambda x, g: x + g.normal(size=x.size), H=0.8),
    "exp(fGn 0.8)": process("fGn", lambda x, _: np.exp(x) - np.exp(0.5), H=0.8),
    "fGn 0.8, a tenth missing in stretches": process("fGn", with_gaps, H=0.8),
    "fGn 0.8, monthly, with a season": process("fGn", with_season, H=0.8),
    WALK: process("fBm", H=0.5),
}


def table(cases, count):
    heads = [f"{what}, n = {n:,}" for n in LENGTHS for what in ("Slope", "Mean")]
    print(f"\n{count:,} series a cell\n\n| Noise | {' | '.join(heads)} |\n|{' --- |' * 5}")
    for index, (name, draw) in enumerate(cases.items()):
        cells = []
        for n in LENGTHS:
            results = [(trend_test(x), mean_interval(x)) for x in draw(n, count, SEED + n + index)]
            cells += np.mean(
                [[r.ci_low < 0 < r.ci_high for r in both] for both in results], 0
            ).tolist()
        texts = [f"{100 * cell:.1f}" for cell in cells]
        if name == WALK:
            texts[1::2] = ["no mean"] * len(LENGTHS)
        print(f"| {name} | {' | '.join(texts)} |", flush=True)


def timings():
    for n in (10_000, 1_000_000):
        x, started = simulate("fGn", n=n, H=0.8, seed=0), time.process_time()
        trend_test(x)
        print(f"trend_test, n = {n:,}: {time.process_time() - started:.2f} CPU-seconds")


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    table(TARGETS, count)
    table(OTHERS, count // 2)
    timings()
