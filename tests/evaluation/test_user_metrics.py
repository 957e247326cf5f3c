"""Metrics that are users' functions: what they get, their errors, their failures and their keys."""

from dataclasses import replace

import numpy as np
import pytest
import yaml
from campaigns import grid
from campaigns import study as manifest_of
from evaluation.studies import NAN, Study, board, fgn, intervals, study
from pytest import approx

import lrdbench
from lrdbench.campaign.planning.campaign import Campaign
from lrdbench.evaluation.aggregation import failed_metrics

CODE = """
import numpy as np

def root_mean_square(fits):
    return np.sqrt(np.mean((fits["point"] - fits.truth) ** 2))

def hits(fits, within):
    return fits["error"].abs() < within

def width(fits):
    return (fits.ci_high - fits.ci_low).mean() * fits["H"].iloc[0]

def noisy(fits, rng):
    return rng.normal() + np.random.normal()

def fragile(fits):
    if fits["estimator_name"][0] == "B":
        return "high"
    fits["point"] = 0
    if fits["H"][0] > 0.6:
        raise SystemExit("no")
    return len(fits)
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "mine.py").write_text(CODE)

    def loaded(*metrics, **settings):
        entries = [
            {"function": f"mine.py:{each['name']}"} | each if isinstance(each, dict) else each
            for each in metrics
        ]
        manifest = manifest_of(source=grid(2), estimators=["GPH"], metrics=entries, **settings)
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(manifest))
        return lrdbench.load_manifest(tmp_path / "study.yaml")

    return loaded


def measured(loaded, cells, points, **settings):
    """The loaded manifest's metrics, on chosen estimates."""
    made = study(cells, points, [], **settings)
    own = {"metrics": loaded.metrics, "metric_code": loaded.metric_code}
    return Study(made.evidence, replace(made.manifest, **own))


def test_a_copy_of_a_built_in_has_its_value_error_interval_and_rank(load):
    rng, name = np.random.default_rng(0), "root_mean_square"
    points = {key: np.repeat([0.5, 0.7], 150) + rng.normal(0, 0.1, 300) for key in "AB"}
    points["A"][:7] = NAN
    case = measured(
        load({"name": name}, "rmse"),
        [fgn(0.5, 150), fgn(0.7, 150)],
        points,
        uncertainty={"n_bootstrap": 30, "paired": True},
        leaderboards=[board({name: 1.0}, name="own"), board({"rmse": 1.0}, name="built-in")],
    )
    for stratum in (0, 1, -1):
        own, built_in = (case.row(metric, stratum=stratum) for metric in (name, "rmse"))
        assert (own.value, own.n, own.n_missing) == approx(
            (built_in.value, built_in.n, built_in.n_missing)
        )
        assert own.mcse == approx(built_in.mcse, rel=0.2)  # four times the noise of 200 resamples
    for table, key, names, columns in (
        (case.uncertainty, "metric_name", (name, "rmse"), ["value", "ci_low", "ci_high"]),
        (case.leaderboards, "leaderboard", ("own", "built-in"), ["rank", "share_first"]),
    ):
        own, built_in = (table.loc[table[key] == each, columns].to_numpy(float) for each in names)
        assert len(own) and own == approx(built_in)


def test_parameters_labels_levels_and_direction(load):
    loaded = load(
        {"name": "hits", "within": 0.15, "maximise": True, "resamples": 20},
        {"name": "hits", "params": {"within": 0.05}, "label": "near", "resamples": 20},
        {"name": "width", "levels": [0.8], "resamples": 20},
    )
    case = measured(
        loaded,
        [fgn(0.5, 4)],
        {"A": [0.5, 0.6, 0.7, NAN], "B": [0.4, 0.6, 0.6, 0.6]},
        columns=intervals(0.8, A=[(0.0, 0.4)] * 4),
        leaderboards=[board({"hits": 1.0})],
    )
    assert [case.row(name).value for name in ("hits", "hits:near")] == approx([2 / 3, 1 / 3])
    assert (case.row("width").value, case.row("width").nominal) == approx((0.2, 0.8))
    assert case.leaderboards.estimator_name.tolist() == ["B", "A"]


def test_randomness_is_seeded_and_counts_towards_the_error(load):
    first, second = (
        measured(load({"name": "noisy"}), [fgn(0.5, 30)], {"A": [0.5] * 30}).row("noisy")
        for _ in range(2)
    )
    assert (first.value, first.mcse) == (second.value, second.mcse)
    assert first.mcse == approx(2**0.5, rel=0.2)


def test_a_failure_costs_only_its_own_value_and_is_heard(load):
    points = {name: [0.4, 0.6, 0.7, 0.8] for name in "AB"}
    case = measured(load({"name": "fragile"}, "bias"), [fgn(0.5, 2), fgn(0.7, 2)], points)
    assert case.row("fragile", stratum=0).value == 2
    assert case.row("fragile").n_strata_included == 1
    assert case.row("bias").value == approx(0.025)
    assert "SystemExit" in case.row("fragile", stratum=1).failure_reason
    ((name, sentence),) = failed_metrics(case.aggregate)
    assert name == "fragile"
    assert "3 of 4" in sentence
    assert "must return a number" in sentence


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"name": "hits"}, "requires this parameter"),
        ({"name": "hits", "within": 1, "withn": 2}, "did you mean 'within'"),
        ({"name": "hit"}, "did you mean 'hits'"),
        ({"name": "rmse", "function": "mine.py:width"}, "built-in metric"),
        ({"name": "rmse", "function": None, "maximise": True}, "is for a metric with a function"),
        ({"name": "rejection_rate", "function": None, "alpha": 5}, "less than 1"),
    ],
)
def test_mistakes_are_found_before_anything_runs(load, entry, message):
    with pytest.raises(lrdbench.ManifestError, match=message):
        load(entry)


def test_an_edit_changes_the_run_and_no_fit(load, tmp_path):
    before = Campaign(load({"name": "width"}))
    keys = before.run_id, [stage.folder for stage in before.result_stages]
    (tmp_path / "mine.py").write_text(CODE.replace(".mean() *", ".median() *"))
    after = Campaign(load({"name": "width"}))
    assert after.run_id != keys[0]
    assert [stage.folder for stage in after.result_stages] == keys[1]
