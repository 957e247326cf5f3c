"""Time whole commands, on an otherwise idle machine.

    python benchmarks/campaigns.py --peer-python PEER_ENV/bin/python [PART ...]

The parts are peer, million, first, floor, scaling, shapes and, with --baseline CHECKOUT, baseline;
all by default. Kernels are compiled beforehand, except in the part that times a first command.
"""

import argparse
import itertools
import os
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from measuring import Cost, fresh, measure, race, scratch
from peer import peer_command, peer_suites

from lrdbench import load_manifest, simulate
from lrdbench.core.bundle import PACKAGE, PROFILES, SNAKEFILE, suites
from lrdbench.numerics.rows import chunks

OURS = Path(sys.executable).with_name("lrdbench")
SNAKEMAKE = Path(sys.executable).with_name("snakemake")
Row = tuple[str, str]


# As many jobs as the peer's stress suite has, doing nothing, under the settings that ours have.
EMPTY_JOBS = """
from lrdbench.campaign.engine.snakemake_link import Engine
onstart:
    Engine(workflow).lift_rate_limit()
rule all:
    input: expand("out/{job}", job=range(672))
rule nothing:
    output: "out/{job}"
    run: open(output[0], "w").close()
"""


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


def compile_kernels(*lrdbench: object) -> None:
    names = "RS DFA DMA AbsoluteMoment Variance Higuchi GHE GPH WhittleMLE WaveletOLS"
    with scratch() as folder:
        manifest = study(1, 1, 1024) | {"estimators": names.split()}
        (folder / "m.yaml").write_text(yaml.safe_dump(manifest))
        measure(folder, *lrdbench, "run", "m.yaml")


def idle_rows(folder: Path, manifest: Path, label: str) -> Iterator[Row]:
    """A dry run and a rerun of a finished campaign, against those of a trivial Snakefile."""
    (folder / "Trivial").write_text('rule a:\n    output: "a"\n    shell: "touch a"\n')
    for what, flags in (("a rerun with nothing to do", []), ("`snakemake -n`", ["-n"])):
        commands = (["-s", "Trivial", "-c2"], ["-s", SNAKEFILE, f"--configfile={manifest}"])
        trivial, ours = (
            min(measure(folder, SNAKEMAKE, *command, *flags).seconds for _ in range(4))
            for command in commands
        )
        measured = f"{ours:.1f} s, {ours / trivial:.1f} times a trivial Snakefile's"
        yield f"{label}: {what}", measured


def against_peer(python: Path) -> Iterator[Row]:
    peer, shipped = peer_command(python), peer_suites(python)
    smoke, medium = (
        shipped / f"{n}.yaml" for n in ("smoke_ground_truth", "public_medium_stress_contamination")
    )
    ours, theirs = race([OURS, "run", smoke], [peer, "run", smoke], rounds=8)
    measured = f"{ours:.1f} s against {theirs:.1f} s: {ours / theirs:.2f} times as long"
    yield "The peer's `smoke_ground_truth`", measured
    manifest = yaml.safe_load(medium.read_text())
    with scratch() as folder:

        def by_peer(workers: int, **changes: Any) -> float:
            changed = manifest | changes | {"execution": {"max_workers": workers}}
            (folder / "m.yaml").write_text(yaml.safe_dump(changed, sort_keys=False))
            return fresh(peer, "run", folder / "m.yaml").seconds

        # The whole takes the peer ten minutes, so its better setting is found on a part.
        generator = manifest["source"]["generators"][0]
        one = generator | {"params": {"H": [0.7], "n": [512]}, "replicates": 1}
        part = manifest["source"] | {"generators": [one]}
        workers = min((1, 2), key=lambda workers: by_peer(workers, source=part))
        # The peer's one long run meets the machine's average speed, so ours is an average too.
        times = [fresh(OURS, "run", medium).seconds for _ in range(2)]
        theirs = by_peer(workers)
        ours = np.mean(times + [fresh(OURS, "run", medium).seconds for _ in range(2)])
        measured = f"{ours:.1f} s against {theirs:.0f} s: {theirs / ours:.0f} times as fast"
        yield "The peer's `public_medium_stress_contamination`", measured
        measure(folder, OURS, "run", medium)
        yield from idle_rows(folder, medium, "The same")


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
    compile_kernels(*old)
    for label, manifest in manifests.items():
        then, now = race([*old, "run", manifest], [OURS, "run", manifest], rounds=4)
        yield label, f"{now:.1f} s against {then:.1f} s: {now / then:.2f} of it"
    manifest = suites()["million_fits"]
    then, now = race([*old, "run", manifest], [OURS, "run", manifest], rounds=1)
    yield "`million_fits`", f"{now:.0f} s against {then:.0f} s: {now / then:.2f} of it"


def million() -> Iterator[Row]:
    manifest = suites()["million_fits"]
    seconds = fresh(OURS, "run", manifest).seconds
    alone = estimators_alone(manifest) / (os.cpu_count() or 1)
    with scratch() as folder:
        peak_mb = measure(folder, OURS, "run", manifest, memory=True).peak_mb
        measured = f"{seconds:.0f} s; all processes {peak_mb:.0f} MB"
        measured += f"; {seconds / alone:.1f} times the {alone:.1f} s of the estimators alone"
        yield "`million_fits`", measured
        yield from idle_rows(folder, manifest, "The same")


def first() -> Iterator[Row]:
    """A copy of the checkout stands for a new install: it has bytecode and no other cache."""
    with scratch() as folder:
        for name in ("lrdbench", "workflow", "profiles", "configs"):
            caches = shutil.ignore_patterns("__pycache__")
            shutil.copytree(PACKAGE.parent / name, folder / name, ignore=caches)
        shutil.copy(SNAKEFILE, folder)
        measure(folder, sys.executable, "-m", "compileall", "-q", "lrdbench")
        np.savetxt(folder / "data.csv", simulate("fGn", n=3000, H=0.8, seed=1))
        command = "env", f"PYTHONPATH={folder}", OURS, "analyse", folder / "data.csv"
        once, *later = (fresh(*command).seconds for _ in range(4))
    yield "A first `analyse` of 3,000 points", f"{once:.1f} s, against {min(later):.1f} s later"


def floor() -> Iterator[Row]:
    with scratch() as folder:
        (folder / "Snakefile").write_text(EMPTY_JOBS)
        flags = "-s", folder / "Snakefile", f"--workflow-profile={PROFILES / 'default'}"
        (seconds,) = race([SNAKEMAKE, *flags], rounds=3)
    yield "Snakemake alone, on 672 jobs that do nothing", f"{seconds:.1f} s"


def scaling() -> Iterator[Row]:
    base = campaign(study(4, 2000, 1024))
    for label, manifest in (
        ("replicates", study(4, 20_000, 1024)),
        ("cells", study(40, 2000, 1024)),
        ("series length", study(4, 2000, 10_240)),
    ):
        cost = campaign(manifest)
        measured = (
            f"{cost.seconds / base.seconds:.1f} times {base.seconds:.0f} s; "
            f"all processes {base.peak_mb:.0f} MB, then {cost.peak_mb:.0f} MB"
        )
        yield f"Ten times the {label}", measured
    one, two = (campaign(study(4, 2500, 4096, 200), f"--cores={c}").seconds for c in (1, 2))
    yield "Two cores against one", f"{one:.0f} s and {two:.0f} s: {one / two:.2f} times"


def shapes() -> Iterator[Row]:
    def told(cost: Cost) -> str:
        return f"{cost.seconds:.0f} s, {cost.shards} fit jobs; all processes {cost.peak_mb:.0f} MB"

    yield "10,000 cells of one replicate", told(campaign(study(10_000, 1, 512)))
    with scratch() as folder:
        for index, row in enumerate(np.random.default_rng(0).standard_normal((5000, 512))):
            np.savetxt(folder / f"s{index}.csv", row, "%.6f", header="value", comments="")
        source = {"type": "csv_series_index", "series": [{"path": f"{folder}/*.csv"}]}
        changes = {"mode": "observational", "source": source, "metrics": ["instability"]}
        yield "5,000 files", told(campaign(study(1, 1, 2) | changes))
    longest = campaign(study(1, 1, 10**7, 200))
    yield "One series of 10^7 points, 200 resamples", told(longest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", type=Path)
    parser.add_argument("--baseline", type=Path, help="A checkout of an earlier version.")
    parser.add_argument("parts", nargs="*")
    arguments = parser.parse_args()
    parts = {
        "million": million,
        "first": first,
        "floor": floor,
        "scaling": scaling,
        "shapes": shapes,
    }
    if arguments.peer_python:
        parts = {"peer": lambda: against_peer(arguments.peer_python.absolute()), **parts}
    if arguments.baseline:
        peer_python = arguments.peer_python and arguments.peer_python.absolute()
        parts["baseline"] = lambda: against_baseline(arguments.baseline.absolute(), peer_python)
    compile_kernels(OURS)
    print("| Work | Measured |\n| --- | --- |")
    for name in arguments.parts or parts:
        for row in parts[name]():
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
