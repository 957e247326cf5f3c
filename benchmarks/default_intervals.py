"""How often the default 95% interval holds the true H, and what it costs at a new length.

python benchmarks/default_intervals.py [series] [lengths] [estimators], as in 1000 256,4096 DFA,RS
"""

import sys
import time

import numpy as np

import lrdbench
from lrdbench.estimators.registry import ESTIMATORS

HURSTS = (0.2, 0.35, 0.5, 0.65, 0.8, 0.9)
ALIASES = ("Periodogram", "PeriodogramBeta")


def names() -> list[str]:
    return [
        method.name
        for method in ESTIMATORS
        if (method.estimand.is_memory or method.estimand.order)
        and (method.learner is None or method.learner.shipped)
        and method.name not in ALIASES
    ]


def draws(name: str, n: int, size: int) -> dict[float, np.ndarray]:
    if name == "WhittleARFIMA":  # it assumes its own model
        return {H: lrdbench.simulate("ARFIMA", n=n, d=H - 0.5, seed=n, size=size) for H in HURSTS}
    return {H: lrdbench.simulate("fGn", n=n, H=H, seed=n, size=size) for H in HURSTS}


def main(size: str = "1000", lengths: str = "256,1024,4096", chosen: str = "") -> None:
    print("n estimator", *(f"H={H}" for H in HURSTS), "| width, CPU seconds for a new length")
    for n in map(int, lengths.split(",")):
        fgn = draws("", n, int(size))
        for name in chosen.split(",") if chosen else names():
            series = draws(name, n, int(size)) if name == "WhittleARFIMA" else fgn
            if not lrdbench.estimate(series[0.8][0], name, n_bootstrap=0).valid:
                continue
            started = time.process_time()
            lrdbench.estimate(series[0.8][0], name)
            seconds, covered, widths = time.process_time() - started, [], []
            for H, x in series.items():
                fits = lrdbench.estimate_batch(x, name)
                assert not ((fits.point < fits.ci_low) | (fits.point > fits.ci_high)).any()
                covered.append(100 * ((fits.ci_low <= H) & (fits.ci_high >= H)).mean())
                widths.append((fits.ci_high - fits.ci_low).median())
            cells = (f"{each:5.1f}{' ' if 92 <= each <= 98 else '*'}" for each in covered)
            print(n, f"{name:21}", *cells, f"| {np.mean(widths):.2f} {seconds:.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
