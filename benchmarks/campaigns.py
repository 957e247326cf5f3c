"""Time whole commands, on an otherwise idle machine.

    python benchmarks/campaigns.py --peer-python PEER_ENV/bin/python [PART ...]

The parts are peer, million, scaling, shapes and, with --baseline CHECKOUT, baseline; all by
default. Kernels are compiled beforehand.
"""

import argparse
import contextlib
import itertools
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import yaml
from peer import peer_command, peer_suites

from lrdbench import load_manifest
from lrdbench.core.bundle import SNAKEFILE, suites
from lrdbench.numerics.rows import chunks

OURS = Path(sys.executable).with_name("lrdbench")
SNAKEMAKE = Path(sys.executable).with_name("snakemake")
Row = tuple[str, str, str]


@dataclass
class Cost:
    seconds: float
    # The peak of all processes together; a page that several share is counted once.
    peak_mb: float
    # The peak of the largest process that loaded no pandas: a fit worker.
    fit_peak_mb: float
    shards: int


def family(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def measure(folder: Path, *command: object, memory: bool = False) -> Cost:
    peaks: dict[int, float] = {}
    not_fitting = set()
    total_mb = 0.0
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(list(map(str, command)), cwd=folder, stdout=log, stderr=log)
        while memory and process.poll() is None:
            now_mb = 0.0
            for each in family(process):
                with contextlib.suppress(psutil.Error, OSError, IndexError):  # it has just ended
                    now_mb += each.memory_full_info().pss / 2**20
                    status = Path(f"/proc/{each.pid}/status").read_text()
                    peaks[each.pid] = int(status.split("VmHWM:")[1].split()[0]) / 1024
                    if each is process or "pandas" in Path(f"/proc/{each.pid}/maps").read_text():
                        not_fitting.add(each.pid)
            total_mb = max(total_mb, now_mb)
            time.sleep(0.2)
        if process.wait():
            log.seek(0)
            raise SystemExit(log.read().decode())
    seconds = time.perf_counter() - started
    fitting = [peak for pid, peak in peaks.items() if pid not in not_fitting]
    shards = len(list(folder.rglob("fits/*/*.parquet")))
    return Cost(seconds, total_mb, max(fitting, default=0), shards)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def fresh(*command: object, repeats: int = 1, memory: bool = False) -> Cost:
    """The best of some runs, each with an empty store."""
    costs = []
    for _ in range(repeats):
        with scratch() as folder:
            costs.append(measure(folder, *command, memory=memory))
    return min(costs, key=lambda cost: cost.seconds)


def campaign(manifest: dict[str, Any], *flags: str) -> Cost:
    with scratch() as folder:
        (folder / "m.yaml").write_text(yaml.safe_dump(manifest))
        return measure(folder, OURS, "run", "m.yaml", *flags, memory=True)


def study(cells: int, replicates: int, n: int, resamples: int = 50) -> dict[str, Any]:
    params = {"H": np.linspace(0.1, 0.9, cells).tolist(), "n": n}
    generator = {"family": "fGn", "params": params, "replicates": replicates}
    return {
        "manifest_id": "timing",
        "name": "timing",
        "mode": "ground_truth",
        "source": {"type": "generator_grid", "generators": [generator]},
        "estimators": [{"name": e, "params": {"n_bootstrap": resamples}} for e in ("DFA", "GPH")],
        "metrics": ["rmse", "coverage"],
    }


def idle_rows(folder: Path, manifest: Path, label: str, target: int) -> Iterator[Row]:
    """A dry run and a rerun of a finished campaign, against those of a trivial Snakefile."""
    (folder / "Trivial").write_text('rule a:\n    output: "a"\n    shell: "touch a"\n')
    for what, flags in (("a rerun with nothing to do", []), ("`snakemake -n`", ["-n"])):
        commands = (["-s", "Trivial", "-c2"], ["-s", SNAKEFILE, f"--configfile={manifest}"])
        trivial, ours = (
            min(measure(folder, SNAKEMAKE, *command, *flags).seconds for _ in range(4))
            for command in commands
        )
        measured = f"{ours:.1f} s, {ours / trivial:.1f} times a trivial Snakefile's"
        yield f"{label}: {what}", measured, f"at most {target} times"


def against_peer(python: Path) -> Iterator[Row]:
    peer, shipped = peer_command(python), peer_suites(python)
    smoke, medium = (
        shipped / f"{n}.yaml" for n in ("smoke_ground_truth", "public_medium_stress_contamination")
    )
    ours, theirs = (fresh(command, "run", smoke, repeats=4).seconds for command in (OURS, peer))
    measured = f"{ours:.1f} s against {theirs:.1f} s: {ours / theirs:.1f} times as long"
    yield "The peer's `smoke_ground_truth`", measured, "at most 1.5 times"
    times = []
    with scratch() as folder:
        for workers in (1, 2):
            copy = yaml.safe_load(medium.read_text()) | {"execution": {"max_workers": workers}}
            (folder / "m.yaml").write_text(yaml.safe_dump(copy, sort_keys=False))
            times.append(measure(folder, peer, "run", "m.yaml").seconds)
        ours = fresh(OURS, "run", medium, repeats=3).seconds
        measured = f"{ours:.1f} s against {min(times):.0f} s: {min(times) / ours:.0f} times as fast"
        yield "The peer's `public_medium_stress_contamination`", measured, "100 times"
        measure(folder, OURS, "run", medium)
        yield from idle_rows(folder, medium, "The same", 3)


def estimators_alone(path: Path) -> float:
    """CPU seconds of a manifest's kernels, on series that are already in memory."""
    manifest, seconds = load_manifest(path), 0.0
    estimators = [enrolled.build() for enrolled in manifest.estimators]
    for estimator in estimators:
        estimator.apply(manifest.cells[0].values(range(2)))
    for cell in manifest.cells:
        x = cell.values(range(cell.size))
        started = time.thread_time()
        for estimator, piece in itertools.product(estimators, chunks(*x.shape)):
            estimator.apply(x[piece])
        seconds += time.thread_time() - started
    return seconds


def against_baseline(source: Path, peer_python: Path | None) -> Iterator[Row]:
    """``source`` is a checkout of another version, which runs with the same libraries."""
    manifests = {"`make demo`'s suite": suites()["public_small_canonical_ground_truth"]}
    if peer_python:
        name = "public_medium_stress_contamination"
        manifests[f"The peer's `{name}`"] = peer_suites(peer_python) / f"{name}.yaml"
    old = "env", f"PYTHONPATH={source}", sys.executable, "-m", "lrdbench"
    for label, manifest in manifests.items():
        then, now = (fresh(*each, "run", manifest, repeats=3).seconds for each in (old, [OURS]))
        yield label, f"{now:.1f} s against {then:.1f} s: {now / then:.2f} of it", "half"


def million() -> Iterator[Row]:
    manifest = suites()["million_fits"]
    with scratch() as folder:
        cost = measure(folder, OURS, "run", manifest, memory=True)
        measured = f"{cost.seconds:.0f} s; all processes {cost.peak_mb:.0f} MB"
        alone = estimators_alone(manifest) / (os.cpu_count() or 1)
        measured += f"; {cost.seconds / alone:.1f} times the {alone:.0f} s of the estimators alone"
        yield "`million_fits`", measured, "at most 3 times; 1 GB"
        yield from idle_rows(folder, manifest, "The same", 5)


def scaling() -> Iterator[Row]:
    base = campaign(study(4, 2000, 1024))
    for label, manifest, target in (
        ("replicates", study(4, 20_000, 1024), 12),
        ("cells", study(40, 2000, 1024), 12),
        ("series length", study(4, 2000, 10_240), 13),
    ):
        cost = campaign(manifest)
        measured = (
            f"{cost.seconds / base.seconds:.1f} times {base.seconds:.0f} s; "
            f"fit worker {base.fit_peak_mb:.0f} MB, then {cost.fit_peak_mb:.0f} MB"
        )
        yield f"Ten times the {label}", measured, f"at most {target} times"
    one, two = (campaign(study(4, 2500, 4096, 200), f"--cores={c}").seconds for c in (1, 2))
    yield (
        "Two cores against one",
        f"{one:.0f} s and {two:.0f} s: {one / two:.2f} times",
        "1.7 times",
    )


def shapes() -> Iterator[Row]:
    def told(cost: Cost) -> str:
        return f"{cost.seconds:.0f} s, {cost.shards} fit jobs; all processes {cost.peak_mb:.0f} MB"

    yield "10,000 cells of one replicate", told(campaign(study(10_000, 1, 512))), "bounded jobs"
    with scratch() as folder:
        for index, row in enumerate(np.random.default_rng(0).standard_normal((5000, 512))):
            np.savetxt(folder / f"s{index}.csv", row, "%.6f", header="value", comments="")
        source = {"type": "csv_series_index", "series": [{"path": f"{folder}/*.csv"}]}
        changes = {"mode": "observational", "source": source, "metrics": ["instability"]}
        yield "5,000 files", told(campaign(study(1, 1, 2) | changes)), "bounded jobs"
    longest = campaign(study(1, 1, 10**7, 200))
    yield "One series of 10^7 points, 200 resamples", told(longest), "bounded memory"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", type=Path)
    parser.add_argument("--baseline", type=Path, help="A checkout of an earlier version.")
    parser.add_argument("parts", nargs="*")
    arguments = parser.parse_args()
    parts = {"million": million, "scaling": scaling, "shapes": shapes}
    if arguments.peer_python:
        parts = {"peer": lambda: against_peer(arguments.peer_python.absolute()), **parts}
    if arguments.baseline:
        peer_python = arguments.peer_python and arguments.peer_python.absolute()
        parts["baseline"] = lambda: against_baseline(arguments.baseline.absolute(), peer_python)
    names = "RS DFA DMA AbsoluteMoment Variance Higuchi GHE GPH WhittleMLE WaveletOLS"
    campaign(study(1, 1, 1024) | {"estimators": names.split()})
    print("| Work | Measured | Target |\n| --- | --- | --- |")
    for name in arguments.parts or parts:
        for row in parts[name]():
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
