"""Record what a release writes, for the tests beside this file. Run it with that release installed:

python tests/released/record_release.py tests/released/VERSION.tar.xz

It needs the `nn` extra. Before a release, add a study for each new kind of stored file.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pandas as pd
import yaml

import lrdbench

PROGRAM = Path(__file__).absolute().with_name("program.py")
N = 128
FGN = {"family": "fGn", "params": {"H": [0.5, 0.8], "n": N}, "replicates": 3}
GENERATORS = [
    {"family": "fGn", "params": {"H": 0.7, "n": N}},
    {"family": "fBm", "params": {"H": 0.3, "n": N}},
    {"family": "MRW", "params": {"H": 0.6, "n": N}},
    {"family": "fOU", "params": {"H": 0.7, "theta": 0.2, "n": N}},
    {"family": "ARFIMA", "params": {"d": 0.3, "n": N}},
    {"family": "ARFIMA", "params": {"d": 0.2, "phi": 0.5, "theta": -0.3, "n": N}},
    {"family": "NonstationaryARFIMA", "params": {"d": 0.8, "n": N}},
    {"family": "NonstationaryLRD", "params": {"case": "lrd_drift", "H": 0.75, "n": N}},
    {"family": "multi_timescale", "params": {"n": N}},
]
CONTAMINATIONS = {
    "step_change": {"shift": 1},
    "level_shift": {"shift": 2, "position": 0.25},
    "constant_offset": {"shift": 3},
    "random_level_shifts": {"expected_shifts": 5},
    "outliers": {"rate": 0.02, "amplitude": 6},
    "polynomial_trend": {"order": 2, "strength": 1},
    "cycle": {"period": 12, "amplitude": 1},
    "heavy_tail_noise": {"scale": 0.5},
}
RECORDINGS = {
    "path": "sub-*.csv",
    "path_pattern": "sub-{subject}",
    "participants": "who.csv",
    "transform": [{"name": "window", "params": {"length": 250}}],
}
FUNCTIONS = """import numpy as np


def lag_one(x):
    return 0.5 + np.log2(1 + np.corrcoef(x[1:], x[:-1])[0, 1]) / 2


def process(n, rng, phi):
    noise = rng.standard_normal(n + 1)
    return noise[1:] + phi * noise[:-1]


def clipped(x):
    return x.clip(-1, 1)


def large_errors(fits):
    return (fits["error"].abs() > 0.2).mean()
"""


def grid(*generators):
    return {"type": "generator_grid", "generators": list(generators)}


def operators(named):
    return {"operators": [{"name": name, "params": params} for name, params in named.items()]}


def manifests():
    quick = {"estimators": [{"name": "GPH", "params": {"n_bootstrap": 0}}], "metrics": ["bias"]}
    files = [
        {"path": "prices.csv", "record_id": name, "value_column": "price", **keys}
        for name, keys in {
            "raw": {"kind": "path", "sampling_rate": 2},
            "returns": {"transform": "log_return", "time_column": "day"},
            "sizes": {"transform": "abs_log_return", "missing_policy": "interpolate"},
            "steps": {"transform": "diff", "missing_policy": "longest_run"},
        }.items()
    ]
    return {
        "trained": {
            "mode": "stress_test",
            "source": grid(FGN),
            "contamination": operators({"outliers": CONTAMINATIONS["outliers"]}),
            "ml_training": {"enabled": True, "source": grid(FGN | {"replicates": 10})},
            "estimators": [
                {"name": "MLRandomForest", "params": {"n_estimators": 3}},
                {"name": "DFA", "params": {"n_bootstrap": 20}},
                {"name": "GPH", "params": {"ci_method": "calibrated", "calibration_draws": 100}},
                {"name": "Mine", "function": "mine.py:lag_one", "params": {"n_bootstrap": 10}},
            ],
            "metrics": ["bias", "rmse", "coverage", "estimate_drift"],
            "leaderboards": [{"component_metrics": ["rmse"], "weights": {"rmse": 1}}],
            "uncertainty": {"n_bootstrap": 20},
        },
        "observed": {
            "mode": "observational",
            "diagnose": True,
            "source": {"type": "csv_series_index", "series": files},
            "preprocessing": operators({"polynomial_detrend": {}}),
            "estimators": [{"name": "DFA", "params": {"n_bootstrap": 20}}],
            "metrics": ["validity_rate", "preprocessing_sensitivity"],
        },
        "generators": {"mode": "ground_truth", "source": grid(*GENERATORS)} | quick,
        "operators": {
            "mode": "stress_test",
            "source": grid(GENERATORS[0]),
            "contamination": operators(CONTAMINATIONS),
            "preprocessing": operators({"rolling_zscore": {"window": 32}}),
        }
        | quick,
        "networks": {
            "mode": "ground_truth",
            "source": grid(FGN),
            "ml_training": {"enabled": True, "source": grid(FGN | {"replicates": 20})},
            "estimators": [
                {"name": "NeuralPosterior", "params": {"width": 8, "blocks": 1, "epochs": 2}},
                {"name": "MLSVR"},
            ],
            "metrics": ["bias", "coverage"],
        },
        "torch": {
            "mode": "ground_truth",
            "source": grid(FGN),
            "ml_training": {"enabled": True, "source": grid(FGN | {"replicates": 10})},
            "estimators": [{"name": "MLCNN", "params": {"epochs": 1}}],
            "metrics": ["bias"],
        },
        "paper": {
            "mode": "stress_test",
            "source": grid(
                {"family": "Mine", "function": "mine.py:process", "replicates": 10}
                | {"params": {"n": N, "phi": [0.0, 0.5]}, "truth": {"H": 0.5}}
            ),
            "contamination": {"operators": [{"name": "Clipped", "function": "mine.py:clipped"}]},
            "estimators": [
                {"name": "GPH", "params": {"ci_method": "asymptotic"}, "grid": {"m": [10, 20]}},
                {"name": "Mine", "function": "mine.py:lag_one", "params": {"n_bootstrap": 0}},
                {"name": "KPSS"},
            ],
            "metrics": [
                "rmse",
                {"name": "rejection_rate", "alpha": 0.05},
                {"name": "large_errors", "function": "mine.py:large_errors"},
            ],
            "precision": {"metric": "rmse", "mcse": 0.05, "max_replicates": 15},
            "report": {
                "figure_set": [],
                "formats": ["html", "csv", "latex"],
                "tables": [{"metric": "rmse", "rows": ["phi"], "columns": "estimator"}],
            },
        },
        "subjects": {
            "mode": "observational",
            "diagnose": True,
            "white_noise_reference": 20,
            "source": {"type": "csv_series_index", "series": [RECORDINGS]},
            "estimators": [{"name": "DFA", "params": {"n_bootstrap": 20}}, "NeuralPosterior"],
            "metrics": ["validity_rate"],
        },
    }


def write_inputs():
    Path("mine.py").write_text(FUNCTIONS)
    Path("who.csv").write_text("subject,condition\na,rest\nb,task\n")
    for seed, subject in enumerate("ab"):
        flow = lrdbench.simulate("fGn", n=512, H=0.7, seed=seed).round(4)
        days = pd.date_range("2001", periods=flow.size, name="date")
        pd.Series(flow, days, name="flow").drop(days[100:104]).to_csv(f"sub-{subject}.csv")
    prices = 100 + lrdbench.simulate("fBm", n=300, H=0.6, seed=5)
    rows = (f"{day},{'' if day in (7, 8) else round(p, 4)}" for day, p in enumerate(prices))
    Path("prices.csv").write_text("\n".join(["day,price", *rows, ""]))


def record(archive):
    write_inputs()
    runs = {}
    for name, keys in manifests().items():
        manifest = {"manifest_id": name, "name": name, "report": {"figure_set": []}, **keys}
        Path(f"{name}.yaml").write_text(yaml.safe_dump(manifest, sort_keys=False))
        runs[name] = lrdbench.BenchmarkRunner().run(f"{name}.yaml").run_id
    draws = [
        entry | {"values": lrdbench.simulate(entry["family"], seed=1, **entry["params"]).tolist()}
        for entry in GENERATORS
    ]
    printed = subprocess.check_output([sys.executable, PROGRAM], text=True)
    Path("release.json").write_text(json.dumps({"runs": runs, "draws": draws, "printed": printed}))
    with tarfile.open(archive, "w:xz") as packed:
        for path in sorted(Path().glob("[!._]*")):
            packed.add(path)


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        record(target)
