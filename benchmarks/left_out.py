"""The tables of docs/neural-posterior.md: what the network does on series that it never saw.

    python benchmarks/left_out.py families   # needs torch; about five CPU-minutes
    python benchmarks/left_out.py processes

`families` trains small networks on the shipped model's own training series of 800 to 1280 points:
one on all, and one for each complication on those without it. Each is tested on new series of 1024
points that have that complication alone. `processes` gives the shipped model the library's other
generators and steps.
"""

import argparse
from pathlib import Path
from typing import get_args

import numpy as np

import lrdbench
from lrdbench.estimators.learning.model import Training
from lrdbench.estimators.learning.posterior.descent import fit_weights
from lrdbench.estimators.learning.posterior.features import features
from lrdbench.estimators.learning.posterior.model import NAME, PosteriorModel
from lrdbench.estimators.learning.posterior.training import scaled_labels
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.records.generators.random_process import Complication, complications, random_process
from lrdbench.records.sources import streams
from lrdbench.report.views.scenarios import by_scenario

FAMILIES = get_args(Complication)
HURSTS, N = (0.2, 0.35, 0.5, 0.65, 0.8, 0.9), 1024
TESTS_AT_EACH_H = 100
SMALL = {"width": 64, "blocks": 2, "epochs": 4, "learning_rate": 0.008}


def training_set(cache):
    """Features, labels, and which complications each series has."""
    cells = lrdbench.load_manifest("train_neural_posterior").training_cells
    cells = sorted(
        (c for c in cells if 800 <= c.spec.n <= 1280), key=lambda c: (c.spec.n, c.identity)
    )
    if not cache.exists():
        cache.parent.mkdir(parents=True, exist_ok=True)
        found = [features(cell.values(range(cell.size))).astype(np.float32) for cell in cells]
        np.save(cache, np.concatenate(found))
    labels = np.repeat([cell.source.params["H"] for cell in cells], [cell.size for cell in cells])
    rngs = (rng for cell in cells for rng in streams(cell.identity, range(cell.size)))
    has = np.array([[family in drawn for family in FAMILIES] for drawn in map(complications, rngs)])
    return np.load(cache), labels, has


def small_model(inputs, labels):
    params, span = ESTIMATORS[NAME].resolve(SMALL), (labels.min(), labels.max())
    weights = fit_weights(inputs, scaled_labels(labels, *span), params)
    return PosteriorModel(Training(NAME, params, *span, N, N), weights)


def only_with(family):
    others = tuple(each for each in FAMILIES if each != family)
    candidates = ([FAMILIES.index(family), seed] for seed in range(10**6))
    seeds = (seed for seed in candidates if complications(np.random.default_rng(seed), others))
    batches = []
    for H in HURSTS:
        rngs = [np.random.default_rng(next(seeds)) for _ in range(TESTS_AT_EACH_H)]
        batches.append(random_process(rngs, n=N, H=H, without=others))
    return np.concatenate(batches), np.repeat(HURSTS, TESTS_AT_EACH_H)


def scored(point, low, high, truth):
    rmse = np.sqrt(np.mean((point - truth) ** 2))
    return f"{rmse:.3f}, {np.mean((low <= truth) & (truth <= high)):.0%}"


def families(cache):
    inputs, labels, has = training_set(cache)
    print(f"{len(labels):,} training series\n")
    with_all = small_model(inputs, labels)
    print("| Family | Shipped | Small, with it | Small, without it | Warned | `HouPerron` |")
    print("| --- " * 6 + "|")
    for family, had in zip(FAMILIES, has.T, strict=True):
        x, truth = only_with(family)
        cells = []
        for name, interval in ((NAME, "own"), ("HouPerron", "asymptotic")):
            fits = lrdbench.estimate_batch(x, name, ci_method=interval)
            cells.append(scored(fits["point"], fits["ci_low"], fits["ci_high"], truth))
        for model in (with_all, small_model(inputs[~had], labels[~had])):
            fit = model.predict(x)
            cells.insert(-1, scored(fit.point, *(end[:, 0] for end in fit.interval([0.95])), truth))
        cells.insert(-1, f"{fit.warnings['unlike_training_series'].mean():.0%}")
        print(f"| `{family}` |", " | ".join(cells), "|", flush=True)


def other_processes():
    def arfima(**params):
        return {"family": "ARFIMA", "params": {"d": [round(H - 0.5, 2) for H in HURSTS], **params}}

    def fgn(*steps):
        transform = [{"name": name, "params": params} for name, params in steps]
        return {"family": "fGn", "params": {"H": list(HURSTS)}, "transform": transform}

    return {
        "AR -0.5": arfima(phi=-0.5),
        "AR 0.8": arfima(phi=0.8),
        "AR(2), 1.0 and -0.6": arfima(phi=[[1.0, -0.6]]),
        "ARMA, 0.6 and 0.3": arfima(phi=0.6, theta=0.3),
        "MA -0.8": arfima(theta=-0.8),
        "Seasonal AR 0.6 at lag 12": arfima(phi=[[0] * 11 + [0.6]]),
        "Stable(1.7) shocks": arfima(innovations="stable", alpha=1.7),
        "GARCH shocks": arfima(innovations="garch", garch_alpha=0.1, garch_beta=0.85),
        "Multifractal (MRW)": {"family": "MRW", "params": {"H": list(HURSTS), "lambda2": 0.05}},
        "fOU, timescale 5": {"family": "fOU", "params": {"H": list(HURSTS), "theta": 0.2}},
        "Log squares of LMSV": {
            "family": "LMSV",
            "params": {"d": [0.2, 0.3, 0.4], "output": "log_squares"},
        },
        "Markov switching": {
            "family": "MarkovSwitching",
            "params": {"switch_prob": 0.01, "shift": 1},
        },
        "Rounded to 1 SD": fgn(("rounding", {"resolution": 1})),
        "Trend, cycle and outliers": fgn(
            ("polynomial_trend", {"order": 3, "strength": 0.7}),
            ("cycle", {"period": 17, "amplitude": 1}),
            ("outliers", {"rate": 0.02, "amplitude": 6}),
        ),
    }


def processes(out):
    generators = [
        entry | {"scenario": name, "params": entry["params"] | {"n": N}, "replicates": 100}
        for name, entry in other_processes().items()
    ]
    manifest = {
        "manifest_id": "other_processes",
        "name": "NeuralPosterior on other processes",
        "mode": "ground_truth",
        "source": {"type": "generator_grid", "generators": generators},
        "estimators": [NAME, {"name": "HouPerron", "params": {"ci_method": "asymptotic"}}],
        "metrics": ["rmse", "coverage"],
        "report": {"export_root": str(out), "figure_set": []},
    }
    run = lrdbench.BenchmarkRunner().run(manifest)
    errors, coverage = (by_scenario(run, metric) for metric in ("rmse", "coverage"))
    print("| Process | `NeuralPosterior` | `HouPerron` |\n| --- | --- | --- |")
    for table in (errors, coverage):
        table["Mean"] = table.mean(axis=1)
    for scenario in errors:
        pairs = zip(errors[scenario], coverage[scenario], strict=True)
        print(f"| {scenario} |", " | ".join(f"{e:.3f}, {c:.0%}" for e, c in pairs), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", choices=["families", "processes"])
    if parser.parse_args().table == "families":
        families(Path("reports/left_out/features.npy"))
    else:
        processes(Path("reports/left_out"))
