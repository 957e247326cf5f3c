import numpy as np
import pytest
import yaml
from campaigns import Bench, grid, study
from report.report_aids import AWKWARD

import lrdbench


@pytest.fixture(scope="session")
def bench_of_reports(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("reports"))


@pytest.fixture(scope="session")
def simulated_run(bench_of_reports):
    """A stress test with awkward names, whose DFA variants fail on the shorter series."""
    variants = [{"name": name, "params": {"min_scale": 6 + i}} for i, name in enumerate(AWKWARD)]
    shift = {"name": "level_shift", "params": {"shift": 1, "severity": AWKWARD[1]}}
    manifest = study(
        name="</title><script>alert(1)</script>",
        mode="stress_test",
        source=grid(4, n=[32, 256]),
        contamination={"operators": [shift]},
        estimators=[
            {"name": "LocalWhittle", "params": {"ci_method": "asymptotic"}},
            {"name": "DFA", "params": {"n_bootstrap": 0}, "variants": variants},
        ],
        metrics=[
            *("bias", "rmse", "coverage", "estimate_drift", "validity_rate"),
            *("pairwise_estimator_disagreement", "max_variant_drift"),
        ],
        uncertainty={"n_bootstrap": 20, "metrics": ["rmse"], "paired": True},
        report={"formats": ["latex"], "figure_set": ["degradation_curve", "roc_curve"]},
    )
    return bench_of_reports.run(manifest)


@pytest.fixture(scope="session")
def observed_run(bench_of_reports):
    """Eight series in two conditions: long memory, a random walk, one too short, and noise."""
    rng = np.random.default_rng(1)
    values = [lrdbench.simulate("fGn", n=1500, H=0.85, seed=1), rng.normal(size=600).cumsum()]
    values += [rng.normal(size=n) for n in (40, 200, 200, 200, 200, 200)]
    series = [
        {"record_id": name, "values": x.round(3).tolist(), "metadata": {"condition": "ab"[i % 2]}}
        for i, (name, x) in enumerate(zip([*AWKWARD, "s6", "s7"], values, strict=True))
    ]
    manifest = study(
        mode="observational",
        source={"type": "inline_table", "series": series},
        estimators=[
            {"name": "DFA", "params": {"n_bootstrap": 20}},
            {"name": "GPH", "target_estimand": "d", "params": {"ci_method": "asymptotic"}},
        ],
        metrics=["validity_rate"],
        diagnose=True,
        report={},
    )
    return bench_of_reports.run(yaml.safe_dump(manifest, default_flow_style=None))
