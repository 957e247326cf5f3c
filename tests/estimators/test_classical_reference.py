"""The classical estimators against other people's software, on real series."""

import json

import numpy as np
import pandas as pd
import pytest

from lrdbench import estimate


def load(reference, name):
    file, _, transform = name.partition(":")
    x = pd.read_csv(reference / "data" / f"{file}.csv").iloc[:, 1].to_numpy(float)
    if not transform:
        return x
    returns = np.diff(np.log(x))
    return {"log_price": np.log(x), "log_return": returns, "abs_log_return": abs(returns)}[
        transform
    ]


def rows(reference, method):
    table = pd.read_csv(reference / "values.csv").query("method == @method")
    assert len(table) >= 8
    for row in table.itertuples():
        settings = dict(part.split("=", 1) for part in row.settings.split("; "))
        yield load(reference, row.series), settings, row


def scales(settings):
    return [int(s) for s in settings["scales"].split()]


def test_the_peer_s_point_estimates(reference):
    table = pd.read_csv(reference / "peer_points.csv")
    assert len(table) >= 50
    for row in table.itertuples():
        params = json.loads(row.params_json) | {"estimand": row.target_estimand, "n_bootstrap": 0}
        found = estimate(load(reference, row.series), row.estimator, **params)
        assert found.valid == row.valid, row
        if row.valid:
            tolerance = 1e-4 if "Whittle" in row.estimator else 1e-9
            assert found.point == pytest.approx(row.point, abs=tolerance), row


def test_dfa_and_its_fluctuation_function(reference):
    for x, settings, row in rows(reference, "dfa"):
        found = estimate(
            x,
            "DFA",
            scales=scales(settings),
            detrend_order=int(settings["order"]),
            both_ends=settings["windows"] == "both_ends",
            n_bootstrap=0,
        )
        curve = found.diagnostics["scaling"]
        values = {f"F({s:g})": f for s, f in zip(curve["x"], curve["y"], strict=True)}
        assert (values | {"alpha": found.point})[row.quantity] == pytest.approx(row.value, rel=1e-8)


def test_gph_and_its_standard_error(reference):
    for x, settings, row in rows(reference, "gph"):
        found = estimate(x, "GPH", m=int(settings["m"]), estimand="d", n_bootstrap=0)
        value = {"d": found.point, "se_asymptotic": found.stderr}[row.quantity]
        assert value == pytest.approx(row.value, abs=1e-6), row


def test_uncorrected_rescaled_range(reference):
    for x, settings, row in rows(reference, "rs"):
        if settings["ddof"] == "0":
            found = estimate(x, "RS", scales=scales(settings), n_bootstrap=0)
            assert found.point == pytest.approx(row.value, abs=1e-8), row


def test_higuchi(reference):
    for x, settings, row in rows(reference, "higuchi"):
        path = np.cumsum(x - x.mean()) if settings["input"] == "profile" else x
        found = estimate(path, "Higuchi", kind="path", k_max=int(settings["kmax"]), n_bootstrap=0)
        assert 2 - found.point == pytest.approx(row.value, abs=1e-6), row


def test_generalised_hurst_exponent(reference):
    for x, settings, row in rows(reference, "ghe"):
        assert settings["lags"] == "1..19"
        params = {"lags": list(range(1, 20)), "q": float(settings["q"]), "n_bootstrap": 0}
        found = estimate(np.cumsum(x - x.mean()), "GHE", kind="path", **params)
        assert found.point == pytest.approx(row.value, abs=1e-8), row
