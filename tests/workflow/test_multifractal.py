"""`analyse --multifractal`, and the surrogate test in a study."""

import json

import numpy as np
import pandas as pd
import pytest

import lrdbench
from lrdbench.core.estimands import Estimand


def test_analyse_says_and_draws_which_series_is_multifractal(bench):
    walk = lrdbench.simulate("MRW", n=2048, H=0.5, lambda2=0.15, seed=1)
    heavy = np.random.default_rng(0).standard_t(4, 2048)
    pd.DataFrame({"walk": walk, "heavy": heavy}).to_csv(bench.folder / "d.csv", index=False)
    bench.write("\n".join(map(str, heavy[:100])), "short.txt")
    done = bench.lrdbench("analyse", "d.csv", "short.txt", "--multifractal", "--json")
    page = next(bench.folder.rglob("html/report.html")).read_text()
    *rows, short = json.loads(done.out)
    assert rows[0]["multifractal"]["c2"] == pytest.approx(
        lrdbench.multifractal(walk, surrogates=0).c2
    )
    assert short["multifractal"] is None
    for x, words in ((walk, "is more than"), (heavy, "is no more than")):
        said = f"width, {lrdbench.multifractal(x, surrogates=0).width:.2f}, {words}"
        assert said in done.err
        assert said in page
    assert "no multifractal spectrum: needs at least 256 points" in done.err
    assert page.count('aria-label="Singularity spectrum"') == 2


def test_a_study_of_the_test_alone_knows_its_null_strata():
    generators = [
        {"family": "fGn", "params": {"H": 0.7, "n": 512}},
        {"family": "MRW", "params": {"H": 0.5, "lambda2": 0.05, "n": 512}},
    ]
    manifest = lrdbench.load_manifest(
        {
            "manifest_id": "size",
            "name": "size",
            "mode": "ground_truth",
            "source": {"type": "generator_grid", "generators": generators},
            "estimators": ["MultifractalTest"],
            "metrics": ["rejection_rate"],
        }
    )
    assert [cell.spec.truths[Estimand.C2] for cell in manifest.cells] == [0, -0.05]
