"""Panels of lines, under a key to the estimators."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from lrdbench.report.figures.charts import Curves
from lrdbench.report.figures.drawing.panels import (
    GUIDE,
    LINE,
    NAME_WIDTH,
    WIDTH,
    PanelGrid,
    Strip,
    linear_ticks,
    lines_in,
    log_ticks,
    strokes,
    ticks_at,
    width_of,
    wrap,
)
from lrdbench.report.palette import COLOURS, INK, look
from lrdbench.report.views.missing import incomplete


def curves(part: Curves, position: Mapping[str, int]) -> list[Strip]:
    """A row of panels for every ten lines, to stay legible. Single points all share one row."""
    names = sorted(part.rows["estimator"].unique(), key=position.__getitem__)
    scatter = len(part.rows) == len(names) and part.rows["x"].nunique() > 1
    strips = 1 if scatter else math.ceil(len(names) / len(COLOURS))
    size = math.ceil(len(names) / strips)
    return [_strip(part, names[at : at + size], position) for at in range(0, len(names), size)]


def _strip(part: Curves, names: list[str], position: Mapping[str, int]) -> Strip:
    marked = part.rows.assign(hollow=incomplete(part.rows).to_numpy())
    panels = dict(list(marked.groupby("panel", sort=False, observed=True)))
    labels = [wrap(name, NAME_WIDTH) for name in names]
    handles = [Line2D([], [], **_style(part, position[name])) for name in names]
    if part.guide is not None:
        labels.append(part.guide_label)
        handles.append(Line2D([], [], **GUIDE))
    key_columns = int((WIDTH - 0.2) / (width_of(labels) + 0.55))
    key_rows = math.ceil(len(labels) / key_columns)
    key_height = key_rows * (LINE + 0.04) + LINE * sum(label.count("\n") for label in labels) + 0.2

    x_names = {panel: [wrap(name, 1.0) for name in part.x_names.get(panel, ())] for panel in panels}
    needed = max(len(ticks) * (width_of(ticks) + 0.04) for ticks in x_names.values())
    grid = PanelGrid(list(panels), max(1, min(3, int((WIDTH - 0.7) / (needed + 0.25)))))
    extra = LINE * lines_in(name for ticks in x_names.values() for name in ticks)
    tall = (3.2 if part.square else 2.4) if len(panels) == 1 else 1.8 if grid.rows == 1 else 1.4
    height = grid.height(tall + extra)

    def paint(area: SubFigure) -> None:
        columns = math.ceil(len(labels) / key_rows)
        area.legend(handles, labels, loc="outside upper center", ncols=columns, columnspacing=1.4)
        all_axes = grid.axes(area, sharey=True)
        for axes, (panel, rows) in zip(all_axes, panels.items(), strict=True):
            for name, line in rows[rows["estimator"].isin(names)].groupby(
                "estimator", observed=True
            ):
                _line(axes, line.sort_values("x", kind="stable"), _style(part, position[name]))
            if part.guide is not None:
                guide = part.guide[part.guide["panel"] == panel].sort_values("x")
                lone = "_" if len(guide) == 1 else ""
                axes.plot(guide["x"], guide["value"], marker=lone, markersize=18, **GUIDE)
            if part.zero_line:
                axes.axhline(0, color=INK, linewidth=0.6, zorder=1)
            _x_axis(axes, part, rows["x"], x_names[panel], grid.panel_width)
            axes.grid(axis="y")
        _y_axis(all_axes[0], part)
        if len(panels) == 1:
            all_axes[0].set(xlabel=part.x_label, ylabel=wrap(part.y_label, tall))
            all_axes[0].set_box_aspect(1 if part.square else None)
        else:
            area.supxlabel(part.x_label)
            area.supylabel(wrap(part.y_label, height - 0.4), y=height / 2 / (height + key_height))

    return Strip(height + key_height, paint)


def _style(part: Curves, position: int) -> dict:
    colour, marker = look(position)
    return {"color": colour, "marker": "" if part.square else marker, "markersize": 4.5}


def _line(axes: Axes, rows: pd.DataFrame, style: dict) -> None:
    x = rows["x"].to_numpy()
    axes.plot(x, rows["value"].to_numpy(), **style)
    if rows["low"].notna().any():
        bars = strokes(x, x), strokes(rows["low"], rows["high"])
        axes.plot(*bars, color=style["color"], linewidth=0.8)
    if (hollow := rows["hollow"]).any():
        axes.plot(x[hollow], rows["value"][hollow], linestyle="", mfc="white", **style)


def _x_axis(axes: Axes, part: Curves, x: pd.Series, names: Sequence[str], width: float) -> None:
    if names:
        step = math.ceil(len(names) * width_of(names) / width)
        axes.set_xticks(range(0, len(names), step), names[::step], fontsize=7.5)
        axes.set_xlim(-0.5, len(names) - 0.5)
    elif part.log_x:
        axes.set_xscale("log")
        low, high = x.min() / 1.35, x.max() * 1.35
        axes.set_xlim(low, high)
        if (x % 1 == 0).all():
            ticks_at(axes.xaxis, sorted(x.unique()), width / math.log(high / low))
        else:
            log_ticks(axes.xaxis, low, high)
    elif x.nunique() == 1:
        axes.set_xticks([x.iloc[0]], [f"{x.iloc[0]:.4g}"])
    else:
        linear_ticks(axes.xaxis, width)


def _y_axis(axes: Axes, part: Curves) -> None:
    """The same limits in every strip, so that they can be compared."""
    values = pd.concat([part.rows["value"], None if part.guide is None else part.guide["value"]])
    ends = pd.concat([values, part.rows["low"], part.rows["high"]])
    if part.log_y and values.min() > 0:
        # A bar that reaches zero has no end on a log axis.
        low, high = max(ends.min(), values.min() / 3) / 1.1, ends.max() * 1.1
        axes.set_yscale("log")
        axes.set_ylim(low, high)
        log_ticks(axes.yaxis, low, high)
    else:
        axes.update_datalim([(0, ends.min()), (0, ends.max())], updatex=False)
        axes.autoscale_view(scalex=False)
        linear_ticks(axes.yaxis, 3)
