"""`compare`, users' metrics, tests and contrasts, through the commands."""

import re
import subprocess
import sys
import tarfile

import numpy as np
import pandas as pd
import pytest
from campaigns import LRDBENCH, ROOT, grid, study
from report.report_aids import words

import lrdbench

CODE = """
def worst(fits):
    return fits["error"].abs().max()

def broken(fits):
    return fits["nothing"]
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_study_of_tests_and_own_metrics_and_its_comparison(bench):
    bench.write(CODE, "mine.py")
    own = [{"name": name, "function": f"mine.py:{name}"} for name in ("worst", "broken")]
    manifest = study(
        source=grid(20),
        estimators=[{"name": "GPH", "params": {"n_bootstrap": 0}, "grid": {"m": [20]}}, "VS"],
        metrics=["rmse", "rejection_rate", *own],
        report={"formats": ["latex"], "figure_set": ["power_curve", "null_p_values"]},
    )
    done = bench.lrdbench("run", bench.write(manifest), status=1)
    first = bench.latest()
    assert "the metric broken has no value for 2 of 2" in done.err
    fits = lrdbench.load_run(first).fits
    gph = fits[fits["m"] == 20]
    assert gph["error"].to_numpy() == pytest.approx((gph["point"] - gph["H"]).to_numpy())
    rates = (
        fits[fits["estimator_name"] == "VS"].groupby("H")["point"].agg(lambda p: (p <= 0.05).mean())
    )
    table = pd.read_csv(first / "tables/size_and_power.csv")
    assert list(table["measures"]) == ["size", "power"]
    assert list(table["rejection_rate"]) == pytest.approx(list(rates))
    assert "Size-adjusted power" in (first / "latex/size_and_power.tex").read_text().replace(
        "{}", ""
    )
    assert "KeyError" in words((first / "html/report.html").read_bytes(), "summary")
    assert {path.stem for path in first.glob("figures/*.png")} == {"power_curve", "null_p_values"}

    manifest["estimators"][1] = {"name": "VS", "params": {"lags": 0}}
    bench.lrdbench("run", bench.write(manifest | {"report": {"figure_set": []}}), status=1)
    second = bench.latest()
    (bench.folder / "mine.py").unlink()
    before = contents(first) | contents(second)
    done = bench.lrdbench("compare", first, second)
    changed = (fits["point"] != lrdbench.load_run(second).fits["point"]).sum()
    assert f"VS: {changed} of 40 estimates changed" in done.out
    assert "The same estimates in both runs: GPH::m=20" in done.out
    assert f"VS: {changed} of" in words((bench.folder / done.pairs["comparison_page"]).read_bytes())
    changes = pd.read_csv(done.pairs["comparison_csv"]).query("metric_name == 'worst'")
    assert changes[["difference", "paired"]].to_numpy().tolist() == [[0, False]] * 3
    assert (
        "sealed" in bench.lrdbench("compare", first, second, "-o", first / "a.html", status=2).err
    )
    assert contents(first) | contents(second) == before
    page = (bench.folder / done.pairs["comparison_page"]).read_bytes()
    assert "estimators.VS.params.lags 0" in words(page)
    assert all(f'"{run.name}/html/report.html"'.encode() in page for run in (first, second))
    bench.write("mine", "results.csv")
    refused = bench.lrdbench("compare", first, second, "-o", "results.html", status=2)
    assert "results.csv" in refused.err and (bench.folder / "results.csv").read_text() == "mine"
    bench.lrdbench("compare", second, first, "-o", done.pairs["comparison_page"])


def test_no_page_or_table_holds_an_absolute_path(bench):
    home = bench.folder / ("long" * 20) / "Jo Smith"  # so that YAML folds it at the space
    home.mkdir(parents=True)
    (home / "mine.py").write_text("def f(x, table):\n    open(table)\n" + CODE)
    params = {"table": str(home / "absent.txt"), "n_bootstrap": 0}
    own = {"name": "Mine", "function": f"{home}/mine.py:f", "params": params}
    manifest = study(estimators=["GPH", own], execution={"estimate_cache_dir": str(home / "s")})
    subprocess.run([*LRDBENCH, "run", bench.write(manifest)], cwd=bench.folder, check=False)
    folder = bench.latest()
    assert "absent.txt" in words((folder / "html/report.html").read_bytes(), "failures")
    for path in [*folder.rglob("*.csv"), *folder.rglob("*.html")]:
        leak = f"Smith.absent|{bench.folder.name}|{sys.prefix}"
        assert not re.search(leak, path.read_text()), path


def test_released_folders_compare_without_their_data_and_code(tmp_path):
    with tarfile.open(ROOT / "tests/released/0.1.0.tar.xz") as packed:
        members = [each for each in packed if each.name.startswith("reports/")]
        packed.extractall(tmp_path, members, filter="data")
    folders = sorted((tmp_path / "reports").glob("*-*"))
    assert len(folders) == 4
    for folder in folders:
        run, table = lrdbench.load_run(folder), lrdbench.compare(folder, folder)
        assert (table["difference"].abs() < 1e-12).all()
        keys = ["estimator_name", "metric_name", "nominal", "stratum"]
        both = table.merge(run.metrics.aggregate.astype(dict.fromkeys(keys[:2], object)), on=keys)
        assert len(both) and list(both["value_a"]) == pytest.approx(list(both["value"]))
        assert len(run.fits) == len(run.estimates)
    with pytest.raises(lrdbench.InputError, match="share no record"):
        lrdbench.compare(*folders[:2])


def test_analyse_gives_the_contrast_and_draws_the_windows(bench):
    files = []
    for seed, (subject, (condition, H)) in enumerate(
        (subject, pair) for subject in range(4) for pair in (("rest", 0.5), ("task", 0.85))
    ):
        files.append(f"{subject}_{condition}.csv")
        np.savetxt(bench.folder / files[-1], lrdbench.simulate("fGn", n=512, H=H, seed=seed))
    options = "--path-pattern", "{subject}_{condition}", "--transform", "window:length=256"
    done = bench.lrdbench("analyse", *files, *options)
    page = bench.folder / done.pairs["html_report"]
    table = pd.read_csv(page.parent.parent / "tables/contrasts.csv")
    assert set(table["design"]) == {"paired"}
    assert (table[["n_paired", "n_estimates_a"]] == [4, 8]).all(axis=None)
    assert table["difference"].median() == pytest.approx(0.35, abs=0.12)
    assert done.out.count(", task - rest: H differs by 0.") == min(len(table), 8)
    assert "4 subjects in both" in words(page.read_bytes(), "summary")
    drawn = {path.stem for path in page.parent.parent.glob("figures/*.png")}
    assert drawn >= {"condition_contrasts", "estimates_over_time"}
