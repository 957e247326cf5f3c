"""The tables and the figure of docs/standard-benchmark.md.

    python benchmarks/leaderboard.py built-ins
    benchmarks/packages/install.sh /tmp/packages
    python benchmarks/leaderboard.py packages /tmp/packages

Both are ordinary runs of standard_v1's series, in reports/ under the working directory.
"""

import argparse
import math
import sys
from pathlib import Path

import lrdbench
from lrdbench.campaign.standard import standard_manifest
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.report.figures.charts import Chart
from lrdbench.report.figures.drawing.canvas import draw
from lrdbench.report.figures.scenarios import heatmap_at
from lrdbench.report.views.scenarios import by_scenario, standings

HERE = Path(__file__).resolve().parent
FIGURE = HERE.parent / "docs/images/standard_v1.png"
LENGTHS, MAIN_LENGTH = (256, 1024, 4096), 1024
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


def packages(folder):
    sys.path.insert(0, str(HERE / "packages"))
    from python_packages import CALLS

    for call in (*CALLS, *R_CALLS):
        environment = "numpy1" if call.startswith("whittlehurst") else "numpy2"
        python = [
            str(folder / environment / "bin/python"),
            str(HERE / "packages/python_packages.py"),
        ]
        command = ["Rscript", str(HERE / "packages/r_packages.R")] if call in R_CALLS else python
        yield {"name": call, "command": command, "params": {"call": call}}


def shown(value, form):
    return "" if math.isnan(value) else format(value, form)


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|")
    print()


def print_built_ins(run):
    at = {n: standings(run, n) for n in LENGTHS}
    clean = by_scenario(run, "rmse", MAIN_LENGTH)["fGn"]
    rows = [
        [
            f"`{name}`",
            *(shown(at[n]["rmse"][name], ".3f") for n in LENGTHS),
            shown(clean[name], ".3f"),
            f"{row['worst_rmse']:.3f} ({row['worst_scenario']})",
            shown(row["interval_score"], ".2f"),
            shown(row["coverage"], ".0%"),
            shown(row["least_coverage"], ".0%"),
        ]
        for name, row in at[MAIN_LENGTH].iterrows()
    ]
    header = ["Estimator", *(f"n = {n}" for n in LENGTHS), "Clean fGn", "Worst scenario"]
    print_table([*header, "Interval score", "Coverage", "Least"], rows)
    for n, table in at.items():
        errors = by_scenario(run, "rmse", n)
        print(f"n = {n}; largest Monte Carlo error {table['rmse_mcse'].max():.4f}")
        print("failed fits:", (1 - table["validity_rate"]).loc[lambda s: s > 0].round(4).to_dict())
        rows = [
            [
                scenario,
                f"{errors[scenario]['NeuralPosterior']:.3f}",
                f"{by_scenario(run, 'coverage', n)[scenario]['NeuralPosterior']:.1%}",
                f"`{others.idxmin()}` {others.min():.3f}",
            ]
            for scenario, others in errors.drop(index="NeuralPosterior").items()
        ]
        print_table(["Scenario", "NeuralPosterior", "Its coverage", "The best of the others"], rows)


def print_packages(run):
    clean = by_scenario(run, "rmse", MAIN_LENGTH)["fGn"]
    rows = [
        [
            f"`{name}`",
            f"{row['rmse']:.3f} ± {row['rmse_mcse']:.3f}",
            shown(clean[name], ".3f"),
            f"{row['worst_rmse']:.3f} ({row['worst_scenario']})",
            f"{row['validity_rate']:.1%}",
        ]
        for name, row in standings(run, MAIN_LENGTH).iterrows()
    ]
    print_table(["Estimator", "Mean RMSE", "Clean fGn", "Worst scenario", "Valid"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", choices=["built-ins", "packages"])
    parser.add_argument("environments", nargs="?", type=Path, default=Path("/tmp/packages"))
    parser.add_argument("--cores", type=int)
    arguments = parser.parse_args()
    runner, out = lrdbench.BenchmarkRunner(cores=arguments.cores), Path("reports")
    if arguments.table == "built-ins":
        manifest = standard_manifest(out)
        panel = [name_of(entry) for entry in manifest["estimators"]]
        manifest["estimators"] += other_built_ins(panel)
        manifest["report"]["figure_set"] = []
        run = runner.run(manifest | {"name": "Built-in estimators on standard_v1"})
        print_built_ins(run)
        chart = Chart("", [heatmap_at(run, MAIN_LENGTH, panel)])
        FIGURE.write_bytes(draw(chart, {}, ["png"])["png"])
    else:
        manifest = standard_manifest(out, [MAIN_LENGTH], PACKAGE_REPLICATES)
        ours = [entry for entry in manifest["estimators"] if name_of(entry) in BESIDE_PACKAGES]
        manifest["estimators"] = [*ours, *packages(arguments.environments.resolve())]
        # A job for each package, since some take seconds to import.
        manifest["execution"] = {"records_per_job": 1000}
        print_packages(runner.run(manifest | {"name": "Outside packages on standard_v1"}))


if __name__ == "__main__":
    main()
