"""The table behind docs/evidence.md: what the network does on series that it never saw.

    python benchmarks/left_out.py [--model FILE]

The processes of `held_back` played no part in the prior or in any tuning. Keep it so.
"""

import argparse

import numpy as np
import scipy

import lrdbench
from lrdbench.core.estimands import Estimand

HURSTS, N, REPLICATES = (0.2, 0.35, 0.5, 0.65, 0.8, 0.9), 1024, 100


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
        "High-pass at period 50": fgn(("high_pass", {"period": 50})),
        "Low-pass at period 8": fgn(("low_pass", {"period": 8})),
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


def simulated(entry):
    """The series of a manifest's generator, and their H."""
    generator = entry | {"params": entry["params"] | {"n": N}, "replicates": REPLICATES}
    source = {"type": "generator_grid", "generators": [generator]}
    study = {"manifest_id": "left_out", "name": "Left out", "mode": "ground_truth"}
    study |= {"source": source, "estimators": ["NeuralPosterior"], "metrics": ["rmse"]}
    cells = lrdbench.load_manifest(study).cells
    x = np.concatenate([cell.values(range(REPLICATES)) for cell in cells])
    return x, np.repeat([cell.spec.truths[Estimand.H] for cell in cells], REPLICATES)


def held_back(x):
    """Each is made from rows of fGn, and keeps their H."""
    rng, time = np.random.default_rng(0), np.arange(N)
    chaos = np.empty_like(x)
    chaos[:, 0] = rng.uniform(0.1, 0.9, len(x))
    for t in time[1:]:
        chaos[:, t] = 3.9 * chaos[:, t - 1] * (1 - chaos[:, t - 1])
    return {
        "Running median of 5": scipy.ndimage.median_filter(x, (1, 5)),
        "Each value held for 4 samples": x[:, time // 4],
        "Shuffled within blocks of 8": rng.permuted(x.reshape(-1, 8), axis=1).reshape(x.shape),
        "Savitzky-Golay trend removed": x - scipy.signal.savgol_filter(x, 101, 3),
        "Chirp added": x + 1.5 * scipy.signal.chirp(time, 0.005, N, 0.1),
        "Logistic map added": x + chaos / chaos.std(),
    }


def show(name, x, truth, model):
    fits = lrdbench.estimate_batch(x, "NeuralPosterior", kind="noise", model_path=model)
    declined = ~fits["valid"]
    covered = (fits["ci_low"] <= truth) & (truth <= fits["ci_high"])
    rmse = np.sqrt(((fits["point"] - truth) ** 2).mean())
    print(f"| {name} | {rmse:.3f} | {declined.mean():.0%} | {(covered | declined).mean():.0%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", help="a trained model, in place of the one that ships")
    model = parser.parse_args().model
    print("| Process | RMSE | Declined | Covered or declined |\n| --- | --- | --- | --- |")
    for name, entry in other_processes().items():
        show(name, *simulated(entry), model)
    x, truth = simulated({"family": "fGn", "params": {"H": list(HURSTS)}})
    corrected = scipy.signal.detrend(x.reshape(-1, 64), type="constant").reshape(x.shape)
    show("Mean of each 64 removed", corrected, truth, model)
    for name, changed in held_back(x).items():
        show(f"Held back: {name}", changed, truth, model)
