"""Time h(q) at 21 values of q against fathon and MFDFA, and time a whole `multifractal`.

    python benchmarks/multifractal.py PYTHON

PYTHON belongs to a separate environment with fathon and MFDFA from PyPI. Times are CPU seconds on
one thread, through each package's public interface, and each is the quickest of several rounds.
All three use the same scales, windows from both ends and linear detrending, and must agree.
"""

import json
import os
import subprocess
import sys
import time

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import numpy as np  # noqa: E402

LENGTHS = (4096, 32768)
# MFDFA drops every |q| up to 0.1, so the grid steps over 0.
Q = np.linspace(-4.75, 5.25, 21)
TARGETS = {"fathon": 50, "MFDFA": 10}
PATIENCE_SECONDS = 2


def with_lrdbench(x, scales):
    import lrdbench

    return lrdbench.multifractal(x, q=Q, scales=scales, surrogates=0, both_ends=True).h


def with_fathon(x, scales):
    import fathon
    from fathon import fathonUtils

    analysis = fathon.MFDFA(fathonUtils.toAggregated(x))
    analysis.computeFlucVec(scales, Q, revSeg=True, polOrd=1)
    return analysis.fitFlucVec()[0]


def with_mfdfa(x, scales):
    from MFDFA import MFDFA

    lags, fluctuation = MFDFA(x, lag=scales, q=Q, order=1)
    return np.polyfit(np.log(lags), np.log(fluctuation), 1)[0]


def quickest(function, *arguments):
    times = []
    while len(times) < 2 or sum(times[1:]) < PATIENCE_SECONDS:
        started = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - started)
    return min(times), result


def as_rival(name):
    x, scales = map(np.array, json.load(sys.stdin))
    seconds, h = quickest({"fathon": with_fathon, "MFDFA": with_mfdfa}[name], x, scales)
    print(json.dumps([seconds, h.tolist()]))


def main(python):
    import lrdbench

    print("| n | lrdbench | Package | Its time | Ratio | Target | Largest gap in h(q) |")
    print("|" + " --- |" * 7)
    for n in LENGTHS:
        x = lrdbench.simulate("MRW", n=n, H=0.5, lambda2=0.05, seed=0)
        scales = lrdbench.multifractal(x, surrogates=0).scales
        ours, h = quickest(with_lrdbench, x, scales)
        for name, target in TARGETS.items():
            job = json.dumps([x.tolist(), scales.tolist()])
            command = [python, __file__, "--rival", name]
            theirs, other = json.loads(subprocess.check_output(command, input=job, text=True))
            print(
                f"| {n:,} | {1000 * ours:.2f} ms | {name} | {1000 * theirs:,.1f} ms "
                f"| {theirs / ours:,.0f} | {target} | {np.abs(h - other).max():.0e} |"
            )
    x = lrdbench.simulate("MRW", n=4096, H=0.5, lambda2=0.05, seed=0)
    print(f"\nmultifractal(x), n = 4,096: {quickest(lrdbench.multifractal, x)[0]:.2f} s (target 2)")


if __name__ == "__main__":
    as_rival(sys.argv[2]) if sys.argv[1] == "--rival" else main(sys.argv[1])
