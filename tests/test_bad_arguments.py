"""Whatever a public function is given, it works or raises `InputError`."""

import inspect
import warnings

import numpy as np
import pandas as pd
import pytest

import lrdbench
from lrdbench import InputError

X = lrdbench.simulate("fGn", n=512, H=0.7, seed=1)
JUNK = [
    None,
    True,
    -1,
    10**400,
    1e308,
    float("nan"),
    1j,
    "",
    "a\0b",
    "x" * 5000,
    b"bytes",
    [],
    [10**400],
    [[1], [2, 3]],
    ["a", None],
    {1: 2},
    np.array([1.5, 2.5]),
    pd.Series(["a", "b"]),
    object(),
]
# Name -> good arguments, and further keywords to spoil that its signature does not show.
CALLS = {
    "BenchmarkRunner": ({}, ""),
    "compare": ({"a": "absent", "b": "absent"}, ""),
    "diagnose": ({"x": X[:20]}, ""),
    "estimate": (
        {"x": X, "estimator": "DFA", "n_bootstrap": 5},
        "n_bootstrap min_scale scales ci_levels ci_method model_path sampling_rate",
    ),
    "estimate_batch": ({"x": [X], "estimator": "GPH", "n_bootstrap": 0}, "m m_power taper"),
    "load_manifest": ({"source": "smoke_ground_truth"}, ""),
    "load_run": ({"path": "absent"}, ""),
    "mean_interval": ({"x": X[:64]}, ""),
    "multifractal": ({"x": X, "surrogates": 0}, "detrend_order"),
    "qu_test": ({"x": X}, ""),
    "read": ({"path": "series.csv"}, "value_column skip_rows na_values transform sampling_rate"),
    "run_test": ({"x": X, "name": "Qu"}, "m"),
    "simulate": ({"family": "ARFIMA", "n": 16, "d": 0.2}, "n d phi"),
    "transform": ({"x": X, "name": "diff"}, ""),
    "trend_test": ({"x": X[:64]}, ""),
}
FUNCTIONS = [name for name in lrdbench.__all__ if inspect.isfunction(getattr(lrdbench, name))]


def other_errors(function, good, further=""):
    signature = inspect.signature(function).parameters.values()
    keys = [each.name for each in signature if each.kind is not each.VAR_KEYWORD] + further.split()
    found = []
    for key in keys:
        for junk in JUNK:
            try:
                with warnings.catch_warnings(action="ignore"):
                    function(**good | {key: junk})
            except InputError:
                pass
            except Exception as error:
                found.append(f"{key}={junk!r:.20}: {error!r:.90}")
    return "\n".join(found)


@pytest.mark.parametrize("name", [*FUNCTIONS, "BenchmarkRunner"])
def test_a_bad_argument_raises_input_error(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("series.csv", X, header="value", comments="")
    if found := other_errors(getattr(lrdbench, name), *CALLS[name]):
        pytest.fail(found, pytrace=False)


def test_a_runner_checks_its_arguments_before_it_starts_anything():
    assert not other_errors(lrdbench.BenchmarkRunner().preview, {"manifest": "smoke_ground_truth"})
    for cores in (0, "all", 1.5):
        with pytest.raises(InputError, match="cores"):
            lrdbench.BenchmarkRunner(cores=cores)
