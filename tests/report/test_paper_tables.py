"""``report.tables`` and ``grid``: the numbers, where they stand, and what is said of them."""

import io
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from campaigns import grid, study
from evaluation.studies import fgn, stressed
from report.report_aids import AWKWARD, as_study, files_of, said, with_errors

import lrdbench
from lrdbench.core.errors import ManifestError
from lrdbench.report.figures.registry import FIGURES
from lrdbench.report.views.study import Study
from lrdbench.runs.grid import grid_table, with_grid
from lrdbench.runs.record_tables import record_tables

CELLS = [fgn(H, 2, n=n) for n in (128, 64) for H in (0.8, 0.5)]
A = [0.79, 0.83, 0.5, 0.52, 0.7, 0.8, 0.51, 0.53]


def with_tables(*tables, points=None, cells=CELLS, metrics=("bias", "mae")):
    report = {"figure_set": [], "tables": list(tables)}
    return as_study(cells, points or {"A": A, "B": np.add(A, 0.1)}, metrics, report=report)


def with_grids(made):
    """Reads each estimator's grid from its name."""
    estimators = [
        replace(each, grid={k: float(v) for k, v in re.findall(r"(\w+)=([\d.]+)", each.name)})
        for each in made.outline.estimators
    ]
    return Study(made.run, replace(made.outline, estimators=tuple(estimators)))


def lines(files, name):
    text = files[f"latex/table_{name}.tex"].decode().replace("$-$", "-")
    return [line.removesuffix(r" \\") for line in text.splitlines() if " & " in line], text


def test_a_table_has_the_chosen_rows_columns_and_label():
    made = with_tables({"metric": "bias", "rows": ["H", "series_length"], "columns": "estimator"})
    rows, text = lines(files_of(made), "bias")
    assert rows == [
        "H & n & A & B",
        "0.5 & 64 & 0.020 (0.010) & 0.120 (0.010)",
        " & 128 & 0.010 (0.010) & 0.110 (0.010)",
        "0.8 & 64 & -0.050 (0.050) & 0.050 (0.050)",
        " & 128 & 0.010 (0.020) & 0.110 (0.020)",
    ]
    assert r"\label{tab:bias}" in text and "Bias of H by H" in text and "mean over" not in text
    assert "0.5 64 0.020 ± 0.010 0.120 ± 0.010" in said(made, "tables")


def test_strata_are_averaged_on_request_and_a_note_says_so():
    files = files_of(with_tables({"metric": "bias", "rows": "d", "average": "n"}))
    tidy = pd.read_csv(io.BytesIO(files["latex/table_bias.csv"])).set_index(["d", "estimator"])
    expected = [(-0.05 + 0.01) / 2, np.hypot(0.05, 0.02) / 2, 4]
    np.testing.assert_allclose(
        tidy.loc[(0.3, "A"), ["value", "mcse", "n_series"]].astype(float), expected
    )
    assert "Each value is a mean over n." in lines(files, "bias")[1]
    mixed = with_tables({"metric": "mae", "rows": "H", "average": "all"}, cells=stressed(0.5, 4))
    assert "mean over contamination." in said(mixed, "tables")


def test_estimators_and_metrics_are_never_averaged():
    table = {"metric": ["bias", "mae"], "rows": "H", "where": {"n": 64}, "name": "main"}
    rows, text = lines(files_of(with_tables(table)), "main")
    assert rows[0].startswith(r" & \multicolumn{2}{c}{A} & \multicolumn{2}{c}{B}")
    assert rows[1] == "H & Bias & MAE & Bias & MAE"
    assert rows[3].startswith("0.8 & -0.050 (0.050) & 0.050 (0.050)") and "n = 64" in text


def test_a_grid_s_parameter_is_a_key():
    points = {"A::m=16.0": np.add(A, 0.1), "A::m=8.0": A, "B": A}
    table = {"metric": "bias", "rows": ["estimator", "m"], "columns": "n", "where": {"H": 0.5}}
    rows, _ = lines(files_of(with_grids(with_tables(table, points=points))), "bias")
    assert rows == [
        "Estimator & m & n = 64 & n = 128",
        "A & 8 & 0.020 (0.010) & 0.010 (0.010)",
        " & 16 & 0.120 (0.010) & 0.110 (0.010)",
        r"B & \textendash{} & 0.020 (0.010) & 0.010 (0.010)",
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"metric": "rsme"}, r"tables\[0\].metric.*rsme is not among the manifest's metrics: bias"),
        ({"rows": ["series_lenght"]}, r"rows.*did you mean 'series_length'"),
        ({"rows": "n", "columns": "series_length"}, "series_length is used twice"),
        ({"where": {"H": 0.6}}, r"value of H '0.6'"),
        ({"rows": "contamination"}, "unknown key 'contamination'"),
        ({"average": "estimator"}, "never averaged over estimator"),
        ({"relative_to": "GHP"}, "did you mean 'GPH'"),
        ({"name": "../x"}, r"tables\[0\].name"),
        ({"metric": "worst_rmse", "rows": "H"}, "one value for the whole design"),
    ],
)
def test_a_bad_table_is_refused_before_the_run(table, message):
    report = {"tables": [{"metric": "bias"} | table]}
    with pytest.raises(ManifestError, match=message):
        lrdbench.load_manifest(study(metrics=["bias", "worst_rmse"], report=report))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_any_table_compiles_fits_and_can_be_referred_to(tmp_path):
    cells = [fgn(H / 10, 2, n=n) for n in (64, 128, 256) for H in range(1, 10)]
    tables = [
        {"metric": ["bias", "rmse"], "rows": ["H", "n"], "caption": r"50% \input{x} & $"},
        {"metric": "rmse", "rows": ["process", "estimator", "n"], "columns": "H", "name": "a_b"},
        {"metric": "rmse"},
    ]
    report = {"figure_set": [], "tables": tables}
    made = with_errors(
        cells, dict.fromkeys([*AWKWARD, "W" * 40], 0.1), ["bias", "rmse"], report=report
    )
    body = ""
    for path, content in files_of(made).items():
        if name := re.fullmatch(r"latex/table_(.*)\.tex", path):
            (tmp_path / f"{name[1]}.tex").write_bytes(content)
            body += rf"\input{{{name[1]}}} \ref{{tab:{name[1]}}} \clearpage"
    head = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(head + body + r"\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    log = subprocess.check_output(command, cwd=tmp_path).decode(errors="replace")
    assert "Overfull" not in log and "too large" not in log, log
    labels = re.findall(r"newlabel\{tab:([^}]*)\}", (tmp_path / "paper.aux").read_text())
    assert len(labels) == len(set(labels)) and {"bias_rmse", "a_b", "rmse"} <= set(labels)


def test_grid_parameters_become_columns_beside_the_strata_s():
    entries = [{"name": "DFA", "grid": {"detrend_order": [1, 2]}}, "GPH"]
    manifest = lrdbench.load_manifest(study(source=grid(), estimators=entries))
    rows = pd.DataFrame({"estimator_name": ["GPH", "DFA::detrend_order=2", "DFA__vs__GPH"]})
    column = with_grid(rows, grid_table(manifest.estimators, ["H"]))["detrend_order"]
    assert column.fillna(0).tolist() == [0, 2, 0]
    clashing = with_grid(rows, grid_table(manifest.estimators, ["detrend_order"]))
    assert list(clashing) == ["estimator_name", "estimator_detrend_order"]


def swept(spreads, replicates=200):
    named = {f"A::m={m}": spread for m, spread in zip((0.5, 0.6, 0.7), spreads, strict=True)}
    return with_grids(with_errors([fgn(0.5, replicates), fgn(0.8, replicates)], named))


def test_the_best_value_is_named_and_drawn():
    made = swept([0.2, 0.1, 0.3])
    text = said(made)
    assert text.startswith("Summary This study is about sensitivity to m.")
    assert "A is best at m = 0.6." in text and "end of the grid" not in text
    assert "another value" not in text
    mean = FIGURES["metric_vs_parameter"].function(made).subcharts[0].rows
    assert set(mean["estimator"]) == {"A"}
    np.testing.assert_allclose(mean[["x", "value"]], [[0.5, 0.2], [0.6, 0.1], [0.7, 0.3]], rtol=0.1)


def test_ties_edges_and_strata_that_disagree_are_told():
    tied = said(swept([0.3, 0.1, 0.1]))
    assert re.search(r"did best at m = 0.[67], but not clearly.*error of it: m = 0.[67]\.", tied)
    assert "too few replicates to rely on" in said(swept([0.3, 0.1, 0.2], replicates=5))
    text = said(swept([[0.05, 0.4], 0.3, [0.1, 0.1]]))
    assert "A is best at m = 0.7." in text and "an end of the grid of m" in text
    assert "In 1 stratum another value is clearly better, most often m = 0.5." in text


def test_a_study_of_variants_says_that_it_is_about_sensitivity():
    points = {"A::x": [0.5, 0.6], "A::y": [0.6, 0.9]}
    text = said(as_study([fgn(0.5, 2)], points, ["max_variant_drift"]))
    assert "about sensitivity" in text and "one series is 0.20 ± 0.10 for A" in text


def test_without_an_error_metric_the_best_has_the_bias_nearest_zero():
    noise = np.tile([0.01, -0.01], 20)
    points = {f"A::m={m}.0": 0.5 + bias + noise for m, bias in ((1, -0.3), (2, 0.1), (3, 0.2))}
    text = said(with_grids(as_study([fgn(0.5, 40)], points, ["validity_rate", "bias"])))
    assert "A is best at m = 2. Its bias is 0.1000" in text


def test_a_table_without_values_says_so():
    cells = [fgn(0.5, 2, n=64), fgn(0.8, 2, n=128)]
    tables = [
        {"metric": "bias", "rows": "H", "where": {"H": 0.5, "n": 128}},
        {"metric": "coverage", "where": {"estimator": "A"}},
    ]
    made = with_tables(*tables, points={"A": A[:4]}, cells=cells, metrics=["bias", "coverage"])
    files = files_of(made)
    assert all("has no value" in lines(files, name)[1] for name in ("bias", "coverage"))
    assert "The table bias is empty" in said(made, "tables")


def test_a_parameter_that_is_a_list_is_a_key():
    source = grid(family="ARFIMA", d=0.2, phi=[0.3, 0.5])
    del source["generators"][0]["params"]["H"]
    table = {"metric": "bias", "rows": ["H", "phi"], "where": {"phi": 0.5}}
    cells = lrdbench.load_manifest(study(source=source, report={"tables": [table]})).cells
    made = with_tables(table, points={"A": [0.7, 0.7, 0.8, 1.0]}, cells=cells)
    made.run.strata["phi"] = record_tables(cells, None)["strata"]["phi"]
    assert lines(files_of(made), "bias")[0][1:] == ["0.7 & 0.5 & 0.20 (0.10)"]


def test_a_whole_number_key_may_be_absent_from_some_strata():
    made = with_tables(
        {"metric": "bias", "rows": "n"}, points={"A": A[:4]}, cells=[fgn(0.5, 2), fgn(0.8, 2)]
    )
    made.run.strata["series_length"] = pd.array([64, None], dtype="Int64")
    assert sum(line.startswith("64 &") for line in lines(files_of(made), "bias")[0]) == 1
