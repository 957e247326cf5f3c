"""Write the files in benchmarks/results/, from which `make generate` builds the leaderboards.

    python benchmarks/leaderboard.py standard_v1    # or another suite; --all adds every built-in
    python benchmarks/leaderboard.py standard_v1 --packages    # needs conda

These are ordinary runs, in reports/ under the working directory.
"""

import argparse
import sys
from pathlib import Path

import lrdbench
from lrdbench.campaign.standard import SCORED, standard_manifest
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.report.figures.charts import Chart
from lrdbench.report.figures.drawing.canvas import draw
from lrdbench.report.figures.scenarios import heatmap_at
from lrdbench.report.score_file import write_result

HERE = Path(__file__).resolve().parent
FIGURE = HERE.parent / "docs/images/standard_v1.png"
MAIN_LENGTH = 1024
# Other names of GPH.
ALIASES = ("Periodogram", "PeriodogramBeta")
PACKAGE_REPLICATES = 10
R_CALLS = (
    *("fracdiff.fracdiff", "fracdiff.fdGPH", "fracdiff.fdSperio"),
    *("pracma.hurstexp_Hs", "pracma.hurstexp_Hal"),
)
BESIDE_PACKAGES = ("NeuralPosterior", "HouPerron", "WhittleFGN", "LocalWhittle", "DFA", "RS")


def name_of(entry):
    return entry if isinstance(entry, str) else entry["name"]


def other_built_ins(panel):
    """Every estimator of memory that needs no training, with an interval if it has a stderr."""
    for method in ESTIMATORS:
        untrained = method.learner and not method.learner.shipped
        if method.estimand.is_memory and not untrained and method.name not in (*panel, *ALIASES):
            interval = {"ci_method": "asymptotic"} if method.has_stderr else {"n_bootstrap": 0}
            yield {"name": method.name, "params": interval}


def packages():
    sys.path.insert(0, str(HERE / "packages"))
    from python_packages import CALLS

    folder = HERE / "packages"
    function = {"function": f"{folder}/python_packages.py:estimate"}
    command = {"command": ["Rscript", f"{folder}/r_packages.R"], "conda": f"{folder}/r.yaml"}
    for call in CALLS:
        conda = f"{folder}/numpy{1 if call.startswith('whittlehurst') else 2}.yaml"
        yield {"name": call, **function, "conda": conda, "params": {"call": call}}
    for call in R_CALLS:
        yield {"name": call, **command, "params": {"call": call}}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", choices=SCORED)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--packages", action="store_true")
    parser.add_argument("--cores", type=int)
    arguments = parser.parse_args()
    suite, results = arguments.suite, HERE / "results"
    part = ([MAIN_LENGTH], PACKAGE_REPLICATES) if arguments.packages else ((), None)
    mapping = standard_manifest(Path("reports"), *part, suite)
    panel = [name_of(entry) for entry in mapping["estimators"]]
    mapping["report"]["figure_set"] = []
    if arguments.packages:
        ours = [entry for entry in mapping["estimators"] if name_of(entry) in BESIDE_PACKAGES]
        mapping["estimators"] = [*ours, *packages()]
        # A job for each package, since some take seconds to import.
        mapping["execution"] = {"records_per_job": 1000}
    elif arguments.all:
        mapping["estimators"] += other_built_ins(panel)
    manifest = lrdbench.load_manifest(mapping)
    run = lrdbench.BenchmarkRunner(cores=arguments.cores).run(manifest)
    for enrolled in manifest.estimators:
        print(write_result(run, manifest, suite, enrolled, results))
    if suite == "standard_v1" and not arguments.packages:
        chart = Chart("", [heatmap_at(run, MAIN_LENGTH, panel)])
        FIGURE.write_bytes(draw(chart, {}, ["png"])["png"])


if __name__ == "__main__":
    main()
