"""How often `estimate`'s checks on the data fire: on clean series, and on each fault.

    python benchmarks/false_alarms.py [--replicates 1000]

Prints the two tables behind docs/evidence.md.
"""

import argparse

import numpy as np
from scipy.signal import lfilter

from lrdbench import estimate_batch, simulate
from lrdbench.estimators.registry import ESTIMATORS

ON_THE_DATA = {
    "looks_like_path",
    "looks_like_noise",
    "filled_gaps",
    "missing_code",
    "scale_range_cut",
    "scaling_bends",
}
LENGTHS = (100, 256, 1000, 2048, 4096, 16384)
HURST = (0.1, 0.3, 0.5, 0.7, 0.9)
# The checks depend only on the scales fitted, which for these equal those of a quicker estimator.
SLOW = {"ExactMLE", "ExactLocalWhittle", "TwoStepELW", "WhittleARFIMA"}


def share(x, estimator, codes, **options):
    table = estimate_batch(x, estimator, n_bootstrap=0, **options)
    if not table["valid"].any():  # too short for this estimator
        return np.nan
    return 100 * np.mean([not codes.isdisjoint(found) for found in table["warnings"]])


def row(label, values):
    cells = ("" if np.isnan(value) else f"{value:.1f}" for value in values)
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def header(title):
    print(f"\n| {title} | {' | '.join(f'n = {n:,}' for n in LENGTHS)} |")
    print("| --- " * (len(LENGTHS) + 1) + "|")


def clean(replicates):
    names = [
        method.name
        for method in ESTIMATORS
        if method.estimand.is_memory and not method.learner and method.name not in SLOW
    ]
    header("Clean series, worst estimator")
    for family, kind, chosen in (("fGn", "noise", names), ("fBm", "path", ["DFA", "GHE"])):
        for H in HURST:
            series = (simulate(family, n=n, H=H, seed=n + 1, size=replicates) for n in LENGTHS)
            worst = [
                np.fmax.reduce([share(x, name, ON_THE_DATA, kind=kind) for name in chosen])
                for x in series
            ]
            row(f"{family}, H = {H}", worst)


def overwritten(x, where, value):
    x = x.copy()
    x[:, where] = value
    return x


def with_cycle(x):
    return x + 1.5 * np.sin(2 * np.pi * np.arange(x.shape[1]) / 20)


FAULTS = [
    ("A random walk as noise", "looks_like_path", 0.5, lambda x: x.cumsum(axis=1), "noise"),
    ("fBm, H = 0.3, as noise", "looks_like_path", 0.3, lambda x: x.cumsum(axis=1), "noise"),
    ("White noise as a path", "looks_like_noise", 0.5, lambda x: x, "path"),
    ("fGn, H = 0.7, as a path", "looks_like_noise", 0.7, lambda x: x, "path"),
    ("20 equal values", "filled_gaps", 0.7, lambda x: overwritten(x, slice(20, 40), 0), "noise"),
    ("One -9999", "missing_code", 0.7, lambda x: overwritten(x, 30, -9999), "noise"),
    ("AR(1), phi = 0.9", "scaling_bends", 0.5, lambda x: lfilter([1], [1, -0.9], x), "noise"),
    ("A cycle of 20 samples", "scaling_bends", 0.7, with_cycle, "noise"),
]


def faulty(replicates):
    header("Fault, under DFA")
    for label, code, H, spoil, kind in FAULTS:
        series = (
            simulate("fGn", n=n + (kind == "path"), H=H, seed=n, size=replicates) for n in LENGTHS
        )
        row(f"{label}: `{code}`", [share(spoil(x), "DFA", {code}, kind=kind) for x in series])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=1000)
    count = parser.parse_args().replicates
    faulty(count)
    clean(count)
