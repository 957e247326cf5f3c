"""Tables and figures to paste into a paper: their numbers, labels and mathematics."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from campaigns import study
from evaluation.studies import NAN, fgn, intervals, stressed
from matplotlib.mathtext import MathTextParser
from PIL import Image
from report.report_aids import as_study, files_of, said, with_errors
from report.test_latex import compile_in, needs_pdflatex
from report.test_paper_tables import CELLS, A, lines, with_grids, with_tables

import lrdbench
from lrdbench.core.estimands import Null
from lrdbench.manifest.mathematics import COMMANDS, parse, with_formulas
from lrdbench.report.latex.escaping import escape
from lrdbench.report.render import choose_charts


def reported(points=None, cells=CELLS, metrics=("bias", "mae"), **report):
    points = points or {"A": A, "B": np.add(A, 0.1)}
    return with_grids(as_study(cells, points, metrics, report={"figure_set": [], **report}))


def tidy(made, path):
    return pd.read_csv(io.BytesIO(files_of(made)[path]))


def test_a_key_that_the_table_does_not_name_becomes_a_row():
    made = with_tables({"metric": "bias", "rows": "estimator", "columns": "H", "errors": False})
    rows, text = lines(files_of(made), "bias")
    assert rows[:3] == [
        "n & Estimator & H = 0.5 & H = 0.8",
        "64 & A & 0.020 & -0.050",
        " & B & 0.120 & 0.050",
    ]
    assert "mean over" not in text and "errors are at most 0.050" in text


def test_a_value_stands_only_under_its_own_metric_and_strata():
    points = {"T": [0.01, 0.5, 0.01, 0.01]}
    table = {"metric": ["empirical_size", "empirical_power"], "name": "t", "errors": False}
    settings = {
        "estimands": {"T": Null.SHORT_MEMORY},
        "report": {"figure_set": [], "tables": [table]},
    }
    made = as_study([fgn(0.5, 2), fgn(0.8, 2)], points, ["rejection_rate"], **settings)
    assert lines(files_of(made), "t")[0] == ["H & Size & Power", "0.5 & 0.50 & ", "0.8 &  & 1.00"]
    metrics = ["worst_rmse", "rmse"]
    made = reported(metrics=metrics, tables=[{"metric": metrics, "name": "t"}])
    worst = tidy(made, "latex/table_t.csv").query("metric == 'worst_rmse'")
    assert len(worst) == 2 and worst["H"].isna().all()


def test_a_ratio_of_errors_is_in_one_unit():
    report = {"figure_set": [], "tables": [{"metric": "mae", "relative_to": "H"}]}
    points, kinds = {"H": [0.6], "Beta": [0.2]}, {"Beta": "beta"}
    made = as_study([fgn(0.5, 1)], points, ["mae"], estimands=kinds, report=report)
    assert list(tidy(made, "latex/table_mae.csv")["value"]) == pytest.approx([1, 1])


def test_bold_goes_to_the_nearest_to_the_ideal_and_never_to_one_that_fails():
    points = {"Low": [0.2] * 20, "Near": [0.52] * 20, "Shirks": [0.5] * 10 + [NAN] * 10}
    hits = {"Low": 20, "Near": 19, "Shirks": 19}
    columns = intervals(**{k: [(2, 3)] * (20 - v) + [(0, 1)] * v for k, v in hits.items()})
    table = {"metric": ["bias", "coverage"], "rows": "estimator", "name": "t", "digits": 2}
    report = {"figure_set": [], "tables": [table | {"bold": "best", "errors": False}]}
    made = as_study([fgn(0.5, 20)], points, table["metric"], columns=columns, report=report)
    assert lines(files_of(made), "t")[0][1:] == [
        "Low & -0.30 & 1.00",
        r"Near & \textbf{0.02} & \textbf{0.95}",
        r"Shirks & \dag{}0.00 & \dag{}0.90",
    ]


def test_a_ratio_has_the_error_of_paired_series():
    """For independent normal errors, a ratio of RMSEs has a relative error of 1 / sqrt(n)."""
    a, b = np.random.default_rng(0).normal(0, 0.1, (2, 1000))
    points = {"GPH": 0.5 + a, "Twice": 0.5 + 2 * a, "Other": 0.5 + b}
    table = {"metric": "rmse", "relative_to": "GPH", "where": {"estimator": ["Twice", "Other"]}}
    made = reported(points, [fgn(0.5, 1000)], ["rmse"], tables=[table])
    twice, other = tidy(made, "latex/table_rmse.csv").itertuples()
    assert (twice.value, twice.mcse) == pytest.approx((2, 0))
    assert other.value == pytest.approx(np.linalg.norm(b) / np.linalg.norm(a))
    assert other.mcse == pytest.approx(1000**-0.5, rel=0.15)


def test_a_ratio_is_to_the_reference_at_the_same_point_of_the_grid():
    points = {"A::m=1.0": [0.6], "A::m=2.0": [0.7], "B::m=1.0": [0.8], "B::m=2.0": [0.9]}
    table = {"metric": "mae", "rows": "m", "relative_to": "A"}
    made = reported(points, [fgn(0.5, 1)], tables=[table])
    assert list(tidy(made, "latex/table_mae.csv")["value"]) == pytest.approx([1, 1, 3, 2])


@needs_pdflatex
def test_a_wide_table_is_split_only_between_groups_and_only_if_it_must(tmp_path):
    def parts(truths):
        table = {"metric": ["bias", "rmse", "mae"], "rows": "estimator", "columns": ["H", "metric"]}
        report = {"figure_set": [], "tables": [table | {"name": "t"}]}
        spreads = {"Log-periodogram": 0.1, "B": 0.1}
        made = with_errors([fgn(H, 50) for H in truths], spreads, table["metric"], report=report)
        text = files_of(made)["latex/table_t.tex"].decode()
        head = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
        (tmp_path / "t.tex").write_text(head + text + r"\end{document}")
        compile_in(tmp_path, "t")
        assert set(re.findall(r"multicolumn\{(\d)\}", text)) == {"3"}
        return text.count(r"\caption")

    assert parts([0.2, 0.8]) == 1 and parts([0.2, 0.4, 0.6, 0.7, 0.8]) == 3


@needs_pdflatex
def test_labels_that_are_too_wide_for_the_page_become_headings(tmp_path):
    long = "a rather long name for it"
    report = {"figure_set": [], "tables": [{"metric": "rmse", "rows": ["process", "estimator"]}]}
    report["labels"] = {"fGn": long, "outliers": long, "H": "Autocorrelation", "n": "Observations"}
    cells = stressed(0.5, 2) + stressed(0.8, 2) + stressed(0.8, 2, n=128)
    text = files_of(with_errors(cells, {long: 0.1}, report=report))["latex/table_rmse.tex"].decode()
    head = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(head + text + r"\end{document}")
    compile_in(tmp_path, "t")
    assert "Autocorrelation = 0.8" in text


LABELS = {"H": "$H_0$", "A": r"Log-periodogram $\hat d$", "m": r"$\alpha$", "bias": "Mean error"}


@pytest.mark.parametrize("math", [True, False])
def test_labels_reach_the_page_the_tables_and_the_legends(math):
    points = {"A::m=8.0": A, "A::m=16.0": A, r"B$\input x$": A}
    table = {"metric": "bias", "rows": "estimator", "columns": "H", "where": {"n": 64}}
    figure = {"metric": "bias", "x": "H", "where": {"n": 64}}
    made = reported(points, labels=LABELS, math=math, tables=[table], figures=[figure])
    files = files_of(made)
    rows, text = lines(files, "bias")
    assert rows[-1].startswith(r"B\$\textbackslash{}input x\$ &") and "Mean error by" in text
    assert (r"$H_{0}$ = 0.5" in text) == (r"$\hat{d}$ ($\alpha$ = 8)" in text) == math
    page = files["html/report.html"].decode()
    assert ("<math>" in page) == math and "\ufdd0" not in page
    assert "Log-periodogram" in said(made, "accuracy") and "Mean error" in said(made, "accuracy")
    (part,) = choose_charts(made)[0]["bias"].subcharts
    assert next(iter(part.looks)).startswith("Log-periodogram")


@pytest.mark.parametrize(
    "text",
    [
        r"$\input{x}$",
        "$x",
        "$x^$",
        "$x^1^2$",
        "${x$",
        "$x}$",
        "$a#b$",
        "$x%$",
        r"$\frac1$",
        "$^^5c$",
    ],
)
def test_mathematics_outside_the_list_is_refused_before_the_run(text):
    with pytest.raises(lrdbench.ManifestError, match=r"report\.labels\.GPH"):
        lrdbench.load_manifest(study(report={"math": True, "labels": {"GPH": text}}))


@needs_pdflatex
def test_every_command_is_set_by_latex_and_by_matplotlib(tmp_path):
    formulas = [rf"x_1^{{-2}} \{name} d 2" for name in COMMANDS] + [
        "_8",
        r"|a|<[b]*!?;:/, \hat\phi_n",
    ]
    for formula in formulas:
        MathTextParser("path").parse(f"${parse(formula).tex}$")
    body = r"\par ".join(escape(with_formulas(f"${formula}$")) for formula in formulas)
    body += escape("\ufdd0\\input{/none}\ufdd1")  # as data might hold the marks
    (tmp_path / "m.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    )
    compile_in(tmp_path, "m")


def test_a_figure_has_the_table_s_numbers_and_a_journal_s_width():
    figure = {"name": "f", "metric": "bias", "x": "H", "size": 1}
    made = reported(figures=[figure])
    (part,) = choose_charts(made)[0]["f"].subcharts
    assert list(part.panels.values()) == ["n = 64", "n = 128"]
    first = part.rows.query("panel == 0 and estimator == 'A'").sort_values("x")
    expected = [[0.5, 0.02, 0.0, 0.04], [0.8, -0.05, -0.15, 0.05]]
    np.testing.assert_allclose(first[["x", "value", "low", "high"]], expected, atol=1e-12)
    files = files_of(made)
    assert Image.open(io.BytesIO(files["figures/f.png"])).width == 3.4 * 300
    assert files["figures/f.pdf"].startswith(b"%PDF") and b"0.8" in files["figures/f.csv"]


@pytest.mark.parametrize(
    "keys",
    [
        {"x": "estimator", "colour": "n", "columns": "H"},
        {"x": "n", "colour": "H", "metric": ["bias", "mae"], "columns": "metric", "size": [2, 1]},
        {"x": "process", "average": "all", "relative_to": "A", "metric": "mae", "errors": False},
    ],
)
def test_any_key_can_take_any_role(keys):
    made = reported(labels=LABELS, math=True, figures=[{"name": "f", "metric": "bias"} | keys])
    rows = choose_charts(made)[0]["f"].subcharts[0].rows
    assert not rows.duplicated(["panel", "estimator", "x"]).any()
    assert files_of(made)["figures/f.png"].startswith(b"\x89PNG")


def test_means_by_contamination_link_to_those_means():
    points = {"A": [0.6, 0.7, 0.5, 1.3]}
    made = as_study(stressed(0.5, 1) + stressed(0.8, 1), points, ["mae"])
    table = tidy(made, "html/means-by-contamination.csv")
    assert dict(zip(table["Contamination"], table["value"], strict=True)) == pytest.approx(
        {"none": 0.2, "outliers": 0.35}
    )
