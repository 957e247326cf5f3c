"""What the figures plot, and that their text has room."""

import shutil
import subprocess
import sys
from itertools import combinations

import matplotlib
import numpy as np
import pandas as pd
import pytest
from evaluation.studies import fgn, intervals, source
from matplotlib.text import Text
from report.report_aids import AWKWARD, as_study, files_of, said, with_errors

from lrdbench.core.errors import LrdbenchError
from lrdbench.manifest.outline import cell_outline
from lrdbench.records.cells import Cell
from lrdbench.records.chain import Step
from lrdbench.report.figures.charts import Chart, Curves, Dots, Heatmap, Violins
from lrdbench.report.figures.drawing.canvas import compose, draw, house_style
from lrdbench.report.figures.registry import FIGURES
from lrdbench.report.palette import COLOURS, look
from lrdbench.report.render import choose_charts
from lrdbench.report.views.missing import NoData
from lrdbench.report.views.training_range import INSIDE, regimes

TWENTY = [*AWKWARD, "_" + "long " * 14, "W" * 30, *(f"Estimator{i}" for i in range(12))]


def chart(name, study):
    return FIGURES[name].function(study)


def test_planning_loads_no_plotting_code_or_pandas():
    code = (
        "import sys; from lrdbench.report.figures.registry import FIGURES; FIGURES.names();"
        "print(*{'matplotlib', 'seaborn', 'pandas'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def test_the_bound_is_the_known_one_for_arfima_and_absent_with_an_ar_term():
    cells = [Cell(source(3, "ARFIMA", n=4096, d=0.2, phi=phi)) for phi in (0.0, 0.5)]
    study = with_errors(cells, {"A": 0.1, "B": 0.1}, estimands={"B": "beta"})
    hurst, beta = chart("rmse_vs_length", study).subcharts
    assert [hurst.panels[at] for at in hurst.guide["panel"]] == ["phi = 0"]
    # Asymptotically the variance of d is 6 / (pi^2 n), and beta is 2 d.
    limit = np.sqrt(6 / np.pi**2 / 4096)
    assert hurst.guide["value"].item() == pytest.approx(limit, rel=0.01)
    assert beta.guide["value"].item() == pytest.approx(2 * limit, rel=0.01)


def test_a_study_in_d_is_plotted_against_true_d():
    cells = [fgn(0.6, 1), fgn(0.9, 1)]
    study = as_study(cells, {"A": [0.15, 0.3]}, ["bias"], estimands={"A": "d"})
    (part,) = chart("bias_vs_truth", study).subcharts
    np.testing.assert_allclose(part.rows[["x", "value"]], [[0.1, 0.05], [0.4, -0.1]])
    assert (part.x_label, *set(part.rows["y_label"])) == ("True d", "Bias of d")


@pytest.mark.parametrize(("others", "label"), [([], "True d"), ([fgn(0.6, 1)], "True H")])
def test_processes_that_are_all_given_by_d_are_plotted_against_d(others, label):
    cells = [*(Cell(source(1, "ARFIMA", d=d)) for d in (0.1, 0.3)), *others]
    (part,) = chart("bias_vs_truth", with_errors(cells, {"A": 0.1}, ["bias"])).subcharts
    assert part.x_label == label
    np.testing.assert_allclose(part.rows["x"][:2], [0.6, 0.8] if others else [0.1, 0.3])


def test_fbm_has_the_bound_of_its_increments():
    cells = [Cell(source(2, "fBm", n=257, H=0.7)), fgn(0.7, 2, n=256)]
    guide = chart("rmse_vs_length", with_errors(cells, {"A": 0.1})).subcharts[0].guide
    assert len(guide) == 2 and guide["value"].nunique() == 1


def test_the_area_under_the_roc_curve_is_the_share_of_ordered_pairs():
    scores = np.random.default_rng(0).uniform(size=60).round(1)
    cells = [fgn(0.5, 30), fgn(0.8, 30)]
    study = as_study(cells, {"A": scores}, ["roc_auc"], estimands={"A": "class"})
    rows = chart("roc_curve", study).subcharts[0].rows
    ordered = (np.sign(scores[30:, None] - scores[:30]).mean() + 1) / 2
    assert np.trapezoid(rows["value"], rows["x"]) == pytest.approx(ordered)


def test_a_zip_plot_begins_to_miss_at_the_coverage():
    points = np.random.default_rng(0).normal(0.5, 0.1, 1000)
    bounds = np.column_stack([points - 0.05, points + 0.15])
    study = as_study([fgn(0.5, 1000)], {"A": points}, ["coverage"], columns=intervals(A=bounds))
    object.__setattr__(study.outline.estimators[0], "ci_levels", (0.95,))
    rows = chart("zip_plot", study).subcharts[0].rows
    misses = (rows["low"] > 0) | (rows["high"] < 0)
    coverage = 100 * np.mean((bounds[:, 0] <= 0.5) & (bounds[:, 1] >= 0.5))
    assert len(rows) == 200
    assert rows["centile"][~misses].max() <= coverage <= rows["centile"][misses].min()


def test_degradation_is_drift_against_severity():
    clean = fgn(0.5, 2)
    shifts = [
        Step(False, "level_shift", {"shift": size, "position": 0.5}, f"shift={size}")
        for size in (1, 2)
    ]
    cells = [clean, *(Cell(clean.source, shift) for shift in shifts)]
    study = as_study(cells, {"A": [0.5, 0.4, 0.6, 0.5, 0.8, 0.9]}, ["estimate_drift"])
    (part,) = chart("degradation_curve", study).subcharts
    assert part.x_names == {"level_shift: shift": ["clean", "1", "2"]}
    np.testing.assert_allclose(part.rows.sort_values("x")["value"], [0, 0.1, 0.4])


def test_a_pair_without_a_value_is_blank_not_zero():
    points = {"A": [0.5, np.nan], "B": [np.nan, 0.5], "C": [0.7, 0.6]}
    study = as_study([fgn(0.5, 2)], points, ["pairwise_estimator_disagreement"])
    cells = chart("disagreement_heatmap", study).subcharts[0].cells
    np.testing.assert_allclose(cells, [[np.nan, np.nan], [0.2, 0.1]])


def test_a_mean_over_fewer_strata_is_marked():
    study = with_errors([fgn(0.5, 3), fgn(0.8, 3)], {"A": 0.1, "B": [0.1, np.nan]})
    assert "hollow mark" in chart("error_by_estimator", study).full_caption


@pytest.mark.parametrize("name", FIGURES.names())
def test_a_figure_without_data_gives_a_reason(name):
    study = as_study([fgn(0.5, 2)], {"A": [np.nan] * 2}, ["mae"])
    study.run.estimates[["ci_low", "ci_high"]] = np.nan
    with pytest.raises(NoData, match=r"\w+ \w+"):
        chart(name, study)


def test_figure_set_decides_what_is_drawn():
    def study(figure_set):
        cells = [fgn(0.5, 3), fgn(0.8, 3)]
        return with_errors(cells, {"A": 0.1}, report={"figure_set": figure_set})

    assert list(choose_charts(study(None))[0]) == ["error_by_estimator", "rmse_vs_truth"]
    assert list(files_of(study([]))) == ["html/report.html"]
    reason = "The figure bias_vs_truth is left out: it needs the metric bias"
    assert reason in said(study(["bias_vs_truth"]))


def test_a_broken_plotting_library_is_a_clear_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "lrdbench.report.figures.drawing.canvas", None)
    with pytest.raises(LrdbenchError, match=r"error_by_estimator cannot be drawn.*figure_set"):
        files_of(with_errors([fgn(0.5, 3)], {"A": 0.1}, report={}))


def test_looks_are_the_accessible_sequence_and_do_not_repeat():
    assert list(COLOURS) == list(
        map(matplotlib.colors.to_hex, matplotlib.color_sequences["petroff10"])
    )
    assert len({look(position) for position in range(70)}) == 70


def test_strata_are_placed_in_or_outside_the_training_range():
    training = [fgn(0.3, 1), fgn(0.7, 1)]
    spiked = Cell(training[0].source, Step(False, "outliers", {}, "default"))
    tests = [fgn(0.5, 1), fgn(0.9, 1), fgn(0.5, 1, n=128), Cell(source(1, "ARFIMA", d=0.1)), spiked]
    tests, training = ([cell_outline(c, False) for c in cells] for cells in (tests, training))
    assert regimes(tests, training) == [
        INSIDE,
        "H outside the training range",
        "n outside the training range",
        "unseen: ARFIMA",
        "unseen: outliers",
    ]


def _parts(names):
    rows = pd.DataFrame(
        [(name, panel, x) for name in names for panel in AWKWARD[:2] for x in (128, 160, 4096)],
        columns=["estimator", "panel", "x"],
    )
    rows["value"] = np.linspace(0.01, 0.3, len(rows))
    rows = rows.assign(low=0.9 * rows["value"], high=1.1 * rows["value"])
    return {
        "curves": Curves(rows=rows, x_label="x", y_label="y", log_x=True, log_y=True),
        "dots": Dots(rows=rows[rows["x"] == 128], x_label="x"),
        "violins": Violins(rows=rows, x_label="x"),
        "heatmap": Heatmap(cells=pd.DataFrame(0.1, index=names, columns=names), label="z"),
    }


@pytest.mark.parametrize("kind", ["curves", "dots", "heatmap", "violins"])
@pytest.mark.parametrize("names", [TWENTY[:2], TWENTY], ids=["2", "20"])
def test_names_are_drawn_as_text_with_nothing_overlapping_or_cut_off(kind, names, monkeypatch):
    drawn, plain = {}, Text.draw

    def record(text, renderer):
        plain(text, renderer)
        if text.get_visible() and text.get_text() and text.get_in_layout():
            drawn[text] = text.get_window_extent(renderer).padded(-1)

    monkeypatch.setattr(Text, "draw", record)
    with matplotlib.rc_context({"text.usetex": True}), house_style():
        position = {name: at for at, name in enumerate(names)}
        figure = compose(Chart("", [_parts(names)[kind]]), position)
        figure.canvas.draw()
    texts = {"".join(text.get_text().split()) for text in drawn}
    assert {"".join(name.split()) for name in names} <= texts
    assert not any(text.get_parse_math() or text.get_usetex() for text in drawn)
    for text, box in drawn.items():
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
    assert [(a, b) for a, b in combinations(drawn, 2) if drawn[a].overlaps(drawn[b])] == []


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_a_pdf_has_truetype_text_in_any_script_of_the_full_font(tmp_path):
    names = ["Ångström", "βДж"]
    pdf = draw(Chart("", [_parts(names)["dots"]]), {}, ["png", "pdf"])["pdf"]
    (tmp_path / "figure.pdf").write_bytes(pdf)
    text = subprocess.check_output(["pdftotext", tmp_path / "figure.pdf", "-"]).decode()
    assert all(name in text for name in names) and b"/Type3" not in pdf


def test_violins_hold_each_fit_s_error():
    study = as_study([fgn(0.5, 2), fgn(0.8, 1)], {"A": [0.6, np.nan, 0.5]}, ["mae"])
    rows = chart("error_distribution", study).subcharts[0].rows
    np.testing.assert_allclose(rows["value"], [0.1, -0.3])
    assert list(rows["panel"]) == ["fGn, H=0.5, n=64", "fGn, H=0.8, n=64"]
