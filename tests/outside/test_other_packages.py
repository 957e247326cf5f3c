"""Our estimates against those that `record_values.py` took from other people's packages."""

import json
from pathlib import Path

import numpy as np
import pytest
from outside.seeded_series import SERIES

from lrdbench import estimate

ROWS = json.loads(Path(__file__).with_name("values.json").read_text())


@pytest.mark.parametrize(
    "row", ROWS, ids=[f"{row['package']}-{row['estimator']}-{row['series']}" for row in ROWS]
)
def test_the_same_convention_gives_the_same_estimate(row):
    x = SERIES[row["series"]]
    if row["arguments"].get("kind") == "path":
        x = np.cumsum(x - x.mean())
    found = estimate(x, row["estimator"], n_bootstrap=0, **row["arguments"])
    assert found.point == pytest.approx(row["value"], abs=row["tolerance"])
