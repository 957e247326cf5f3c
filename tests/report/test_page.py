"""What the page holds, read as text."""

import re
from math import nan

import numpy as np
import pytest
from evaluation.studies import fgn
from report.report_aids import AWKWARD, files_of, said, with_errors, words

import lrdbench
from lrdbench.report import blocks, wording
from lrdbench.report.html import metric_tables
from lrdbench.report.html.sections import audit, series
from lrdbench.report.html.series_plots import scaling_plot
from lrdbench.report.html.svg import PlotAxis
from lrdbench.report.html.time_axis import trace
from lrdbench.report.views.study import Study
from lrdbench.runs.outline import read_outline


def page_of(folder):
    return (folder / "html/report.html").read_bytes()


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (0.123456, 0.00234, "0.1235 ± 0.0023"),
        (-0.00001, 0.0996, "0.00 ± 0.10"),
        (12345.6, 321, "12,346 ± 321"),
        (0.5, nan, "0.500"),
        (1.0, 0.0, "1.00"),
        (2.5e-7, 1.2e-8, "2.50e-7 ± 1.2e-8"),
        (nan, nan, ""),
    ],
)
def test_values_are_rounded_to_their_error(value, error, text):
    shown = wording.with_error(value, error)
    assert " ".join(shown.replace(wording.MINUS, "-").split()) == text


def test_rounding_never_hides_a_rare_event_or_a_small_error():
    assert list(map(wording.percent, [0, 1e-5, 0.99999, 1])) == ["0%", "<0.1%", ">99.9%", "100%"]
    column = blocks.measured([0.1, 0.2, 0.3], [0.02, 0.01, 0.00001])
    assert [cell.aside for cell in column] == ["± 0.020", "± 0.010", "± <0.001"]


def test_sections_without_data_are_left_out():
    page = files_of(with_errors([fgn(0.5, 2)], {"A": 0.1}))["html/report.html"].decode()
    assert re.findall(r'<section id="(\S+)">', page) == [
        "summary",
        "accuracy",
        "provenance",
        "files",
    ]


def test_a_shortened_table_says_so_and_links_to_its_csv(monkeypatch):
    monkeypatch.setattr(blocks, "MAX_ROWS", 5)
    study = with_errors([fgn(H / 10, 2) for H in range(1, 5)], {"A": 0.1, "B": 0.1})
    page = files_of(study)["html/report.html"].decode()
    assert re.search(r'first 5 of 8 rows.*href="../tables/per_stratum_metrics.csv"', page)


def test_a_large_run_says_what_is_parquet_only(monkeypatch):
    study = with_errors([fgn(0.5, 4)], {"A": 0.1})
    assert "Parquet only" not in said(study, "files")
    monkeypatch.setattr(audit, "CSV_FIT_LIMIT", 3)
    assert "Parquet only" in said(study, "files")


def test_a_stress_report_has_its_sections_and_readable_strata(simulated_run):
    page = page_of(simulated_run)
    assert re.findall(rb'<section id="(\S+)">', page) == [
        *(b"summary", b"accuracy", b"stress", b"disagreement", b"sensitivity", b"uncertainty"),
        *(b"calibration", b"other", b"failures", b"provenance", b"files"),
    ]
    assert f"fGn 0.8 256 level_shift ({AWKWARD[1]}) DFA::007" in words(page, "stress")
    assert "The figure roc_curve is left out" in words(page, "summary")
    assert not any(name in str(path) for path in simulated_run.rglob("*") for name in AWKWARD[:3])


def test_the_verdict_leads_an_observational_report(observed_run):
    page = page_of(observed_run)
    assert "Long memory: 1 of 8 series. <script>." in words(page, "summary")
    shown = words(page, "series")
    for text in (
        "Median estimate by condition",
        " for the increments",
        "Its memory at each period",
    ):
        assert text in shown
    assert "failed needs at least" in shown


def test_an_estimate_of_d_is_shown_as_h(observed_run):
    estimates = lrdbench.load_run(observed_run).estimates
    dfa, gph = estimates["point"][:2]
    assert f" {dfa:.3f} {gph + 0.5:.3f} " in words(page_of(observed_run), "series")


def test_many_series_are_detailed_up_to_a_stated_number(observed_run, monkeypatch):
    monkeypatch.setattr(series, "_MAX_DETAILED", 2)
    outline = read_outline(observed_run)
    read = []
    study = Study(lrdbench.load_run(observed_run), outline)
    text = said(study, "series", values=lambda name: read.append(name) or np.arange(9.0))
    assert "The first 2 of 8 series are shown in full" in text
    assert read == AWKWARD[:2]


def test_a_long_trace_keeps_a_lone_spike():
    values = np.zeros(1_000_000)
    values[123_457] = 5
    plot = trace(values)
    assert plot.y.high > 5
    assert len(plot.layers[0].path) < 10_000


def test_the_log_log_line_goes_through_the_points_that_were_used():
    scaling = {"x": [1, 10, 100, 1000], "y": [50, 10, 100, 1000], "used": [False, True, True, True]}
    plot = scaling_plot("A", 0, scaling | {"x_label": "s", "y_label": "F"}, rate=0)
    *_, used, line = (re.findall(r"\d+ \d+", layer.path) for layer in plot.layers)
    assert line == [used[0], used[-1]]


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("ends", [(3, 3), (1e-90, 1e-88), (1e9, 1e9 + 7), (0.31, 0.33), (8, 500)])
def test_an_axis_has_distinct_labelled_ticks(ends, log):
    texts = [text for _, text in PlotAxis("x", ends, log=log).ticks]
    assert 2 <= len(set(texts)) == len(texts) <= 6


def test_many_series_are_tabulated_by_their_labels(observed_run, monkeypatch):
    monkeypatch.setattr(metric_tables, "_MAX_SERIES", 4)
    study = Study(lrdbench.load_run(observed_run), read_outline(observed_run))
    table = metric_tables.stratum_table(study, "Validity by series", ["validity_rate"])
    assert table.caption == "Validity: means by condition"
    valid = study.run.estimates["valid"].to_numpy().reshape(4, 2, 2).mean(axis=0)
    assert [row[0].text for row in table.rows] == ["a", "a", "b", "b"]
    assert [row[2].key for row in table.rows] == pytest.approx(valid.ravel())
