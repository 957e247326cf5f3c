"""The likelihood and local Whittle estimators against other people's software and papers."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import detrend

from lrdbench import estimate, qu_test

# Method -> estimator, fixed parameters, and the tolerance that the reference's README suggests.
METHODS = {
    "local_whittle": ("LocalWhittle", {}, 1e-4),
    "local_whittle_hc_taper": ("LocalWhittle", {"taper": "hc"}, 1e-3),
    "exact_local_whittle": ("ExactLocalWhittle", {}, 1e-4),
    "two_step_elw": ("TwoStepELW", {}, 1e-3),
    "exact_ml_fgn": ("ExactMLE", {}, 1e-4),
    "exact_ml_arfima": ("ExactMLE", {"model": "arfima"}, 1e-4),
    "whittle_fgn": ("WhittleFGN", {}, 3e-3),
    "whittle_arfima": ("WhittleARFIMA", {}, 3e-3),
    "hou_perron": ("HouPerron", {}, 5e-3),
}
TRANSFORMS = {
    "": lambda x: x,
    "log_price": np.log,
    "log_return": lambda x: np.diff(np.log(x)),
    "abs_log_return": lambda x: abs(np.diff(np.log(x))),
}


def cases(reference, method):
    values = pd.read_csv(reference / "values.csv", keep_default_na=False)
    rows = values[values["method"] == method]
    assert len(rows) >= 4
    for row in rows.itertuples():
        name, _, transform = row.series.partition(":")
        column = pd.read_csv(reference / "data" / f"{name}.csv").iloc[:, 1].to_numpy(float)
        x = TRANSFORMS[transform](column)
        settings = dict(part.partition("=")[::2] for part in row.settings.split("; "))
        yield row, detrend(x) if "linear trend removed first" in settings else x, settings


@pytest.mark.parametrize("method", METHODS)
def test_estimates_match(reference, method):
    name, fixed, tolerance = METHODS[method]
    for row, x, settings in cases(reference, method):
        params = {"m": int(settings["m"])} if "m" in settings else {}
        if settings.get("mean") == "first_value":
            params["mean"] = "first_value"
        estimand = "H" if row.quantity == "H" else "d"
        fit = estimate(x, name, estimand=estimand, n_bootstrap=0, **fixed, **params)
        found = fit.stderr if row.quantity == "se" else fit.point
        assert found == pytest.approx(row.value, abs=tolerance), row


def test_qu_statistic_matches(reference):
    for row, x, settings in cases(reference, "qu_test"):
        result = qu_test(x, m=int(settings["m"]), epsilon=float(settings["epsilon"]))
        assert result.d == pytest.approx(float(settings["d"]), abs=1e-4)
        assert result.statistic == pytest.approx(row.value, abs=0.01)
