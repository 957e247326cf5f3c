"""The JSON that ``raw/estimates.csv`` holds in its cells."""

import json

import numpy as np
import pandas as pd
from campaigns import observed

ENDS = "ci_low", "ci_high"
OWN = """
from lrdbench import Estimate

def mine(x):
    about = {"file": "caf\\udce9.csv", "limit": float("inf")}
    return Estimate(x.mean(), ci=(-1e-9, 1e22) if x[0] > 0 else None, diagnostics=about)
"""


def test_each_level_and_a_user_s_diagnostics_are_valid_json(bench):
    (bench.folder / "mine.py").write_text(OWN)
    x = np.random.default_rng(0).standard_normal(300)
    for name, sign in (("a", 1), ("b", -1)):
        np.savetxt(bench.folder / f"{name}.csv", np.r_[sign, x])
    estimators = [
        {"name": "GPH", "params": {"ci_levels": [0.8, 0.95]}},
        {"name": "Mine", "function": "mine.py:mine", "params": {"ci_method": "own"}},
    ]
    folder = bench.run(observed({"path": "a.csv"}, {"path": "b.csv"}, estimators=estimators))
    rows = pd.read_csv(folder / "raw/estimates.csv", dtype=str)
    gph, mine, _, without = map(json.loads, rows["bootstrap_cis_json"])
    assert gph == [
        {"nominal": level, **{end: float(rows[f"{end}_{level}"][0]) for end in ENDS}}
        for level in (0.8, 0.95)
    ]
    assert (mine, without) == ([{"nominal": 0.95, "ci_low": -1e-9, "ci_high": 1e22}], [])
    about = json.loads(rows["diagnostics_json"][1])
    assert (about["file"], about["limit"]) == ("caf?.csv", None)
