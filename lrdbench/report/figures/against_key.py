"""Any metric against any key: the figures of ``report.figures``, and built-in ones like them."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, product
from typing import TYPE_CHECKING, Any

from lrdbench.manifest.exhibits import key_title, table_key
from lrdbench.manifest.report_keys import PaperFigure
from lrdbench.report.figures.charts import MAX_PANELS, Chart, Curves
from lrdbench.report.palette import COLOURS, DARK_THEN_LIGHT
from lrdbench.report.views.missing import NoData
from lrdbench.report.wording import BARS, is_scaled, metric_title

if TYPE_CHECKING:
    import pandas as pd

    from lrdbench.report.views.exhibits import Selection
    from lrdbench.report.views.study import Study

# In inches: a journal's column, and a column with the gap between two.
_COLUMN, _NEXT_COLUMN = 3.4, 3.6
_MAX_OWN_PANELS = 36
_MAX_LINES = 70


def paper_figure(study: Study, figure: PaperFigure) -> Chart:
    chart = against_key(study, figure, _MAX_OWN_PANELS)
    (part,) = chart.subcharts
    assert isinstance(part, Curves)
    size: Any = {"single": 1, "double": 2}.get(str(figure.size), figure.size)
    size = size or (1 if len(part.panels) == 1 else 2)
    width, *height = (
        _COLUMN + _NEXT_COLUMN * (columns - 1)
        for columns in (size if isinstance(size, tuple) else [size])
    )
    looks = dict(zip(part.looks or (), chain(DARK_THEN_LIGHT, count(len(COLOURS))), strict=False))
    sized = replace(part, looks=looks, width=width, height=next(iter(height), None))
    return replace(chart, subcharts=[sized], for_paper=True)


def against_key(study: Study, figure: PaperFigure, most: int = MAX_PANELS) -> Chart:
    """Keys that the figure does not name, but that tell its points apart, make further panels."""
    from lrdbench.report.views.exhibits import select

    (x, colour), down, across = (
        [table_key(key, study.run.strata) for key in keys]
        for keys in ((figure.x, figure.colour), figure.rows, figure.columns)
    )
    shown = list(dict.fromkeys([x, colour, *down, *across]))
    chosen = select(study, figure, shown, along=x)
    kept = chosen.keys[x].notna()
    chosen = replace(chosen, cells=chosen.cells[kept], keys=chosen.keys[kept])
    if chosen.cells.empty:
        raise NoData(f"its metric has no value against {figure.x}")
    down += chosen.added
    down = chosen.unshown(shown + chosen.added) + down
    rows = _points(chosen, x)
    (row, above), (column, beside) = chosen.places(down, True), chosen.places(across, True)
    metrics = {text for (text,) in chosen.places(["metric"], True)[1]}  # the axis names them
    titles = [
        ", ".join(text for text in (*first, *second) if text and text not in metrics)
        for first, second in product(above, beside)
    ]
    rows["panel"] = [at * len(beside) + other for at, other in zip(row, column, strict=True)]
    line, lines = chosen.places([colour], True)
    rows["line"] = line
    looks = range(len(lines))
    if colour == "estimator":  # a line looks as its first estimator does in every other figure
        looks = rows.groupby("line")["place"].min().fillna(0).astype(int).tolist()
    rows["estimator"] = rows["line"].map(dict(enumerate(text or "none" for (text,) in lines)))
    names = rows.drop_duplicates("line").sort_values("line")["estimator"]
    numeric = "x_name" not in rows
    x_names = [] if numeric else [text for (text,) in chosen.places([x], False)[1]]
    part = Curves(
        rows=rows[(rows["panel"] < most) & (rows["line"] < _MAX_LINES)],
        panels=dict(enumerate(titles[:most])),
        across=len(beside) if figure.rows or (figure.columns and (down or len(beside) < 5)) else 0,
        x_label=study.labels(key_title(x)),
        log_x=numeric and rows["x"].nunique() > 2 and 0 < 8 * rows["x"].min() <= rows["x"].max(),
        x_names=dict.fromkeys(range(most), x_names),
        joined=numeric,
        guide=rows.drop_duplicates(["panel", "x"])
        .assign(value=rows["ideal"])
        .dropna(subset="value"),
        looks=dict(zip(names, looks, strict=True)),
    )
    notes = [chosen.caption(shown + chosen.added), *chosen.remarks]
    if rows["low"].notna().any():
        notes.append(BARS if study.simulated else "Bars are 95% intervals.")
    if len(titles) > most or len(lines) > _MAX_LINES:
        notes.append(f"Only the first {most} panels and {_MAX_LINES} lines are drawn.")
    return Chart(" ".join(notes), [part], chosen.tidy, labelled=True)


def stacked(study: Study, *entries: dict[str, Any], **style: Any) -> Chart:
    """Figures with these keys, one above another. ``style`` replaces fields of their `Curves`."""
    charts = []
    for keys in entries:
        with suppress(NoData):
            charts.append(against_key(study, PaperFigure(**keys)))
    if not charts:
        raise NoData("no estimator has a value to draw")
    parts = [replace(part, **style) for chart in charts for part in chart.subcharts]
    sentences = (sentence for chart in charts for sentence in re.split(r"(?<=\.) ", chart.caption))
    return Chart(" ".join(dict.fromkeys(sentences)), parts, labelled=True)


def _points(chosen: Selection, x: str) -> pd.DataFrame:
    from lrdbench.report.views.exhibits import as_numbers

    study, figure, rows = chosen.study, chosen.exhibit, chosen.cells.copy()
    if (numbers := as_numbers(chosen.keys[x])) is None or x == "estimator":
        rows["x"] = rows["x_name"] = chosen.places([x], False)[0]
    else:
        rows["x"] = numbers
    if not figure.errors:
        rows[["low", "high"]] = float("nan")
    varying = rows.groupby("metric", observed=True)["nominal"].transform("nunique") > 1
    units = " or ".join(dict.fromkeys(rows["estimator"].map(study.scale).dropna()))
    rows["y_label"], rows["ideal"] = "", float("nan")
    for metric, own in rows.groupby("metric", observed=True):
        nominal = float("nan") if varying[own.index].any() else own["nominal"].iloc[0]
        if study.traits(metric).ideal == "level" and not figure.relative_to:  # a share
            rows.loc[own.index, ["low", "high"]] = own[["low", "high"]].clip(0, 1)
        label, ideal = (
            study.labels(metric_title(metric, nominal)),
            study.ideal(metric, own["nominal"]),
        )
        if figure.relative_to:
            label, ideal = f"{label} relative to {study.labels(figure.relative_to)}", 1.0
        elif units and is_scaled(metric) and metric not in study.labels:
            label += f" of {study.labels(units)}"
        rows.loc[own.index, "y_label"], rows.loc[own.index, "ideal"] = label, ideal
    return rows
