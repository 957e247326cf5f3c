"""Time the estimators against the peer and against specialist packages, in one run.

    python benchmarks/kernels.py --peer-python PATH [--peer-python PATH] [--only NAME ...]

PATH is the Python of a separate environment with ``lrdbench==2.0.0``, antropy, fathon, MFDFA and
pyelw from PyPI. whittlehurst imports only with ``stochastic>=0.6``, which holds NumPy below 2, so
give it a second environment; each package runs in the first one that can import it.

Times are CPU seconds a series on one thread, through each package's public interface, without
imports and compilation. The two sides take turns on the same series, fGn with H = 0.8 and
n = 4096. In a round each makes a warm-up call and one timed pass, and each keeps its quickest.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"

import numpy as np  # noqa: E402

import lrdbench  # noqa: E402
from lrdbench.estimators.scales import geometric_scales  # noqa: E402

N = 4096
BATCH = 256
LEAST_ROUNDS, ROUNDS = 3, 40
# Past its least rounds, a comparison gets no further one once it has taken this long.
PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class Race:
    name: str
    rival: str
    target: float
    params: dict[str, Any] = field(default_factory=dict)
    kind: str = "noise"

    @property
    def resamples(self) -> int:
        return 200 if self.rival == "lrdbench" else 0


_FORTY_TIMES = """DMA AbsoluteMoment Variance VarianceResidual GPH Periodogram PeriodogramBeta
WhittleMLE ModifiedLocalWhittle WaveletOLS WaveletAbryVeitch WaveletBardet WaveletWhittle
WaveletJensen ACFDecay ThresholdHurstDiscriminator LowFreqSpectralDiscriminator
ScaleCrossoverDiscriminator ICModelSelectDiscriminator"""
_SCALES = geometric_scales(16, N // 4, 1.25)
# antropy has no choice of scales: they grow by 1.2 from 4 to a tenth of the length.
_ANTROPY_SCALES = sorted({int(4 * 1.2**i) for i in range(100) if 4 * 1.2**i <= N / 10})

RACES = [
    Race("DFA", "lrdbench", 1000),
    Race("RS", "lrdbench", 500),
    *(Race(name, "lrdbench", 40) for name in _FORTY_TIMES.split()),
    Race("Higuchi", "lrdbench", 40, kind="path"),
    Race("GHE", "lrdbench", 40, kind="path"),
    Race("DFA", "antropy", 40, {"scales": _ANTROPY_SCALES}),
    Race("DFA", "fathon", 1, {"scales": _SCALES}),
    Race("DFA", "MFDFA", 1, {"scales": _SCALES, "both_ends": True}),
    Race("Higuchi", "antropy", 1, {"k_max": 10}, kind="path"),
    Race("WhittleFGN", "whittlehurst", 30),
    Race("LocalWhittle", "pyelw", 1, {"m": int(N**0.65)}),
    Race("ExactLocalWhittle", "pyelw", 1, {"m": int(N**0.65)}),
    Race("TwoStepELW", "pyelw", 1, {"m": int(N**0.65)}),
    Race("HouPerron", "pyelw", 1, {"m": int(N**0.8)}),
]


def ask(timers: list[subprocess.Popen[str]], request: dict[str, Any]) -> dict[str, Any]:
    for timer in timers:
        print(json.dumps(request), file=timer.stdin, flush=True)
        line = timer.stdout.readline() if timer.stdout else ""
        if not line:
            raise SystemExit(f"the timer stopped while running {request['package']}")
        answer = json.loads(line)
        if "absent" not in answer:
            break
    return answer


def time_ours(race: Race, x: np.ndarray) -> tuple[float, np.ndarray]:
    options = {"kind": race.kind, "n_bootstrap": race.resamples, **race.params}
    started = time.process_time()
    if race.resamples:
        points = np.array([lrdbench.estimate(row, race.name, **options).point for row in x], float)
    else:
        points = lrdbench.estimate_batch(x, race.name, **options)["point"].to_numpy()
    return (time.process_time() - started) / len(x), points


def warm_up(race: Race, x: np.ndarray) -> None:
    """The call that kernel_timer.py allows the other side: one series, two resamples at most."""
    resamples = min(race.resamples, 2)
    lrdbench.estimate(x[0], race.name, kind=race.kind, n_bootstrap=resamples, **race.params)


def run(race: Race, timers: list[subprocess.Popen[str]], folder: Path) -> list[str]:
    """One row of the table."""
    x = lrdbench.simulate("fGn", n=N, H=0.8, seed=1, size=1 if race.resamples else BATCH)
    x = x.cumsum(axis=1) if race.kind == "path" else x
    np.save(folder / "series.npy", x)
    request = {
        "package": race.rival,
        "name": race.name,
        "params": {"n_bootstrap": race.resamples, **race.params},
        "series": str(folder / "series.npy"),
    }
    ours = theirs = np.inf
    deadline = time.monotonic() + PATIENCE_SECONDS
    for done in range(1, ROUNDS + 1):
        answer = ask(timers, request)
        if "absent" in answer:
            return [race.name, f"{race.rival}: {answer['absent']}", *[""] * 5, "not run", ""]
        warm_up(race, x)
        seconds, points = time_ours(race, x)
        ours, theirs = min(ours, seconds), min(theirs, answer["seconds"])
        if done >= LEAST_ROUNDS and time.monotonic() > deadline:
            break
    difference = np.abs(np.array(answer["points"], float) - points).max()
    return [
        race.name,
        f"{'peer' if race.rival == 'lrdbench' else race.rival} {answer['version']}",
        f"{race.resamples} resamples" if race.resamples else "point",
        f"{theirs * 1e3:,.3f}",
        f"{ours * 1e3:,.3f}",
        f"{theirs / ours:,.1f}",
        f"{race.target:,g}",
        "met" if theirs / ours >= race.target else "**missed**",
        f"{difference:.0e}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer-python", action="append", required=True, metavar="PATH")
    parser.add_argument(
        "--only", nargs="+", choices=sorted({r.name for r in RACES}), metavar="NAME"
    )
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        script = str(Path(__file__).with_name("kernel_timer.py"))
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        # -I keeps this checkout, which has the peer's name, off the peer's import path.
        timers = [
            stack.enter_context(subprocess.Popen([python, "-I", script], **pipes))
            for python in arguments.peer_python
        ]
        print(
            "| Estimator | Against | Work | Theirs (ms) | Ours (ms) | Ratio | Target | Result "
            "| Largest difference |\n|---|---|---|--:|--:|--:|--:|---|--:|"
        )
        for race in RACES:
            if not arguments.only or race.name in arguments.only:
                print(f"| {' | '.join(run(race, timers, folder))} |", flush=True)


if __name__ == "__main__":
    main()
