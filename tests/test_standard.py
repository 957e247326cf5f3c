"""standard_v1, which must never change, and `lrdbench score`, which runs it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lrdbench
from lrdbench.campaign.standard import challenger, standard_manifest, with_challenger
from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.identity import digest
from lrdbench.report.score import overall
from lrdbench.report.views.scenarios import by_scenario

HURSTS, LENGTHS = (0.2, 0.35, 0.5, 0.65, 0.8, 0.9), (256, 1024, 4096)
# For each scenario: the last series of each cell times cos(t^2), all summed, as first released.
FINGERPRINTS = {
    "fGn": 77.280616839,
    "ARFIMA": 4.696505432,
    "AR 0.5": 82.943470372,
    "MA -0.4": -64.936225012,
    "t(3) shocks": 91.069331892,
    "exp(fGn/2)": 148.639149713,
    "white noise": -327.694123979,
    "step": -106.072622314,
    "random shifts": -131.314471218,
    "trend": 7.860611097,
    "cycle": -111.964854925,
    "outliers": -27.651670337,
}
# The digest of the cells, and a sum like those above over some of them.
FROZEN = {
    "observed_v1": ("3c1dd3ccce55b9d39282", 59.854197),
    "andi_fbm": ("58c9881577e8a5508ed2", 20204.40493),
}
MINE = """
import numpy as np
from lrdbench import Estimate

def plain(x):
    sums = x[: x.size // 8 * 8].reshape(-1, 8).sum(axis=1)
    return np.log(sums.var() / x.var()) / np.log(8) / 2

def with_error(x):
    return Estimate(plain(x), stderr=0.05)

def with_interval(x):
    return Estimate(plain(x), ci=(plain(x) - 0.1, plain(x) + 0.1))

def broken(x):
    return 1 / 0

DFA = plain
"""


@pytest.fixture(scope="module")
def suite():
    return lrdbench.load_manifest("standard_v1")


def cells_of(suite, scenario):
    return [cell for cell in suite.cells if cell.source.scenario == scenario]


def test_the_suite_is_frozen(suite):
    """If this fails, undo the change: published results depend on these very series."""
    assert list(dict.fromkeys(cell.source.scenario for cell in suite.cells)) == list(FINGERPRINTS)
    assert digest([cell.identity for cell in suite.cells]) == "822fa18a2417bca5051b"
    for scenario, expected in FINGERPRINTS.items():
        cells = cells_of(suite, scenario)
        design = {(round(c.spec.truths[Estimand.H], 9), c.spec.n, c.size) for c in cells}
        assert design == {(H, n, 100) for H in HURSTS for n in LENGTHS}
        found = sum(c.values(range(99, 100))[0] @ np.cos(np.arange(c.spec.n) ** 2.0) for c in cells)
        assert found == pytest.approx(expected, abs=1e-7), scenario
    (board,) = suite.settings.leaderboards
    assert board.weights == {"rmse": 0.5, "worst_rmse": 0.25, "interval_score": 0.25}
    assert [each.name for each in suite.estimators] == [
        *("NeuralPosterior", "BayesHK", "WhittleFGN", "WhittleARFIMA", "HouPerron"),
        *("McCloskeyPerron", "LocalWhittle", "LocalWhittleNoise", "LocalPolyWhittle"),
        *("GPH", "WaveletVeitchAbry", "DFA", "RS"),
    ]


def test_neural_posterior_meets_its_targets(suite):
    errors, coverage = {}, {}
    for scenario in FINGERPRINTS:
        cells = [cell for cell in cells_of(suite, scenario) if cell.spec.n == 1024]
        x = np.concatenate([cell.values(range(100)) for cell in cells])
        truth = np.repeat([cell.spec.truths[Estimand.H] for cell in cells], 100)
        found = lrdbench.estimate_batch(x, "NeuralPosterior")
        errors[scenario] = np.sqrt(((found["point"] - truth) ** 2).mean())
        coverage[scenario] = ((found["ci_low"] <= truth) & (truth <= found["ci_high"])).mean()
        assert found["valid"].mean() >= 0.98, scenario
    assert np.mean(list(errors.values())) <= 0.052
    assert max(errors.values()) <= 0.12
    assert min(coverage.values()) >= 0.9
    assert errors["fGn"] <= 0.035


def test_neural_posterior_declines_too_few_series_to_lose_its_rank(suite):
    """An estimator that fails on over 1% more series than another is ranked below it."""
    found = [
        lrdbench.estimate_batch(cell.values(range(30)), "NeuralPosterior") for cell in suite.cells
    ]
    assert np.mean([each["valid"].mean() for each in found]) > 0.99


def test_a_part_holds_the_same_series(suite):
    part = lrdbench.load_manifest(standard_manifest(Path("reports"), [1024], 5))
    assert {cell.size for cell in part.cells} == {5}
    wanted = [cell.identity for cell in suite.cells if cell.spec.n == 1024]
    assert [cell.identity for cell in part.cells] == wanted
    with pytest.raises(InputError, match="256, 1024, 4096, not 512"):
        standard_manifest(Path("reports"), [512])
    with pytest.raises(InputError, match="2 to 100 replicates"):
        standard_manifest(Path("reports"), replicates=101)


def test_a_challenger_is_scored_on_the_interval_that_it_offers(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)

    def entry(name, **params):
        reference = name if name == "GPH" else f"{tmp_path}/mine.py:{name}"
        return challenger(reference, params, Estimand.H, Kind.NOISE, batched=False)

    assert entry("plain")["params"] == {"n_bootstrap": 0}
    assert entry("with_error")["params"] == {"ci_method": "asymptotic"}
    assert entry("with_interval")["params"] == {"ci_method": "own"}
    assert entry("plain", n_bootstrap=9)["params"] == {"n_bootstrap": 9}
    assert entry("DFA")["name"] == "my_DFA"
    panel = standard_manifest(tmp_path)
    assert len(with_challenger(panel, entry("GPH", m=20))["estimators"]) == len(panel["estimators"])
    with pytest.raises(InputError, match=r"no estimate for fGn: .*ZeroDivisionError"):
        entry("broken")
    with pytest.raises(InputError, match="H or d, not of beta"):
        challenger(f"{tmp_path}/mine.py:plain", {}, Estimand.BETA, Kind.NOISE, batched=False)


def test_score_says_where_a_function_stands_and_then_fits_only_the_next(bench):
    bench.write(MINE, "mine.py")
    options = ["--length=256", "--replicates=3"]
    first = bench.lrdbench("score", "mine.py:plain", *options)
    run = lrdbench.load_run(first.pairs["result_store"])
    assert (run.path / "figures/scenario_heatmap.png").exists()

    fits = run.fits[run.fits["estimator_name"] == "plain"].assign(square=lambda f: f["error"] ** 2)
    cells = np.sqrt(fits.groupby("stratum")["square"].mean())
    scenarios = np.sqrt(fits.groupby("scenario", observed=True)["square"].mean())
    own, board = overall(run).loc["plain"], run.leaderboards.set_index("estimator_name")
    assert own["rmse"] == pytest.approx(cells.mean()) == board["metric__rmse"]["plain"]
    assert own["worst_rmse"] == pytest.approx(scenarios.max())
    assert own["worst_rmse"] == pytest.approx(board["metric__worst_rmse"]["plain"])
    assert by_scenario(run, "rmse").loc["plain"].to_dict() == pytest.approx(scenarios.to_dict())
    assert pd.isna(own.get("interval_score"))
    result = json.loads(Path(bench.folder, first.pairs["result"]).read_text())
    assert (result["suite"], result["series"]) == ("standard_v1", 216)
    assert result["scores"]["rmse"] == pytest.approx(cells.mean(), abs=1e-5)
    assert result["versions"]["numpy"] == np.__version__ and len(result["code_hash"]) >= 16
    assert f"plain ranks {board['rank']['plain']:.0f} of 14" in first.out
    assert f"with {cells.mean():.3f}" in first.out
    assert "It loses most in" in first.out and "It gives no interval" in first.out

    before = set(bench.shards())
    second = bench.lrdbench("score", "mine.py:with_interval", *options)
    assert len({shard.parent for shard in set(bench.shards()) - before}) == 1
    assert "It gives no interval" not in second.out


@pytest.mark.parametrize(("name", "expected"), FROZEN.items())
def test_the_other_suites_are_frozen(name, expected):
    cells = lrdbench.load_manifest(name).cells
    some = cells[:: len(cells) // 24]
    total = sum(np.nansum(c.values(range(1))[0] * np.cos(np.arange(c.spec.n) ** 2.0)) for c in some)
    assert (digest([cell.identity for cell in cells]), total) == pytest.approx(expected)


def test_score_takes_another_suite_and_gives_its_own_measure(bench):
    bench.write(MINE, "mine.py")
    done = bench.lrdbench("score", "mine.py:plain", "--suite=andi_fbm", "--length=24")
    fits = lrdbench.load_run(done.pairs["result_store"]).fits.query("estimator_name == 'plain'")
    result = json.loads(Path(bench.folder, done.pairs["result"]).read_text())
    assert result["scores"]["mae"] == pytest.approx(2 * fits["error"].abs().mean(), abs=1e-5)
    assert "MAE of alpha" in done.out and f"{result['scores']['mae']:.3f}" in done.out
