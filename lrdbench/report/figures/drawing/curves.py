"""Panels of lines, under a key to them. Markers and dashes tell lines apart without colour."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import seaborn
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from lrdbench.report.figures.charts import Curves
from lrdbench.report.figures.drawing.panels import (
    GUIDE,
    LINE,
    WIDTH,
    Key,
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

_EDGE: dict[str, Any] = {"markeredgecolor": INK, "markeredgewidth": 0.4}
_DASHES: tuple[Any, ...] = ("", (4, 1.5), (1, 1), (4, 1.2, 1, 1.2), (7, 1.5), (3, 1, 1, 1, 1, 1))


def curves(part: Curves, position: Mapping[str, int]) -> list[Strip]:
    """A row of panels for every ten lines, to stay legible. Single points all share one row."""
    names = list(part.looks or sorted(part.rows["estimator"].unique(), key=position.__getitem__))
    scatter = len(part.rows) == len(names) and part.rows["x"].nunique() > 1
    size = math.ceil(len(names) / (1 if scatter else math.ceil(len(names) / len(COLOURS))))
    looks = [(name, (part.looks or position)[name]) for name in names]
    return [_strip(part, dict(looks[at : at + size])) for at in range(0, len(names), size)]


def _strip(part: Curves, looks: dict[str, int]) -> Strip:
    rows, width = part.rows.reset_index(drop=True), part.width or WIDTH
    rows = rows.assign(hollow=incomplete(rows), y_label=rows.get("y_label", part.y_label))
    panels = part.panels or {panel: panel for panel in rows["panel"].unique()}
    dashes = {name: _DASHES[at % len(_DASHES)] for at, name in enumerate(looks)}
    handles = {
        name: Line2D(
            [],
            [],
            color=look(at).colour,
            marker="" if part.square else look(at).marker,
            **_EDGE,
            linestyle=((0, dashes[name]) if dashes[name] else "-") if part.joined else "",
        )
        for name, at in looks.items()
    }
    key = Key(
        handles | ({part.guide_label: Line2D([], [], **GUIDE)} if part.guide_label else {}), width
    )

    x_names = {panel: [wrap(name, 1.0) for name in part.x_names.get(panel, ())] for panel in panels}
    needed = max(1.5, *(len(ticks) * (width_of(ticks) + 0.04) for ticks in x_names.values()))
    most = max(1, min(3, int((width - 0.7) / (needed + 0.25))))
    grid = PanelGrid(list(panels.values()), part.across or most, width=width)
    extra = LINE * lines_in(name for ticks in x_names.values() for name in ticks)
    tall = (3.2 if part.square else 2.4) if len(panels) == 1 else 1.8 if grid.rows == 1 else 1.4
    tall = min(tall, 0.75 * width, max(0.9, grid.panel_width))
    height = part.height - key.height if part.height else grid.height(tall + extra)

    def paint(area: SubFigure) -> None:
        key.paint(area)
        all_axes, y_labels = grid.axes(area), rows["y_label"].unique()
        for at, (axes, panel) in enumerate(zip(all_axes, panels, strict=True)):
            if (own := rows[rows["panel"] == panel]).empty:
                axes.set_visible(False)
                continue
            _lines(axes, part, own[own["estimator"].isin(looks)], looks, dashes)
            _guide(axes, part, panel)
            _x_axis(axes, part, own["x"], x_names[panel], grid.panel_width)
            y_label = own["y_label"].iloc[0]
            _y_axis(axes, part, rows[rows["y_label"] == y_label])
            if len(y_labels) > 1 or (grid.rows == 1 and not at):
                axes.set_ylabel(wrap(y_label, tall))
            elif at % grid.columns:
                axes.tick_params(labelleft=False)
        if len(panels) == 1:
            all_axes[0].set(xlabel=part.x_label, box_aspect=1 if part.square else None)
            return
        area.supxlabel(part.x_label, x=0.5 + 0.27 / width)
        if len(y_labels) == 1 and grid.rows > 1:
            area.supylabel(wrap(y_labels[0], height - 0.4), y=height / 2 / (height + key.height))

    return Strip(max(height, 1.0) + key.height, paint, width)


def _lines(
    axes: Axes, part: Curves, rows: pd.DataFrame, looks: dict[str, int], dashes: dict[str, Any]
) -> None:
    if rows.empty:
        return
    if not part.joined and rows.duplicated("x").any():  # side by side, so that no bar hides another
        place = rows["estimator"].map({name: at for at, name in enumerate(looks)})
        rows = rows.assign(x=rows["x"] + 0.6 * ((place + 0.5) / len(looks) - 0.5))
    rows = rows.sort_values("x", kind="stable")
    seaborn.lineplot(
        rows[["x", "value", "estimator"]],
        x="x",
        y="value",
        hue="estimator",
        style="estimator",
        palette={name: look(at).colour for name, at in looks.items()},
        markers=not part.square and {name: look(at).marker for name, at in looks.items()},
        dashes=dashes,
        estimator=None,
        sort=False,
        legend=False,
        **_EDGE,
        linewidth=1.2 if part.joined else 0,
        ax=axes,
    )
    axes.set(xlabel="", ylabel="")
    axes.grid(axis="y")
    for name, own in rows.groupby("estimator", observed=True):
        (colour, marker), hollow = look(looks[name]), own[own["hollow"]]
        axes.plot(
            strokes(own["x"], own["x"]),
            strokes(own["low"], own["high"]),
            c=colour,
            lw=0.8,
            zorder=1.5,
        )
        if len(hollow):
            axes.plot(hollow["x"], hollow["value"], marker, color=colour, mfc="white")


def _guide(axes: Axes, part: Curves, panel: object) -> None:
    if part.guide is None:
        return
    guide = part.guide[part.guide["panel"] == panel].sort_values("x")
    if guide["value"].nunique() == 1:
        axes.axhline(guide["value"].iloc[0], zorder=1, **GUIDE)
    else:
        axes.plot(guide["x"], guide["value"], zorder=1, **GUIDE)


def _x_axis(axes: Axes, part: Curves, x: pd.Series, names: Sequence[str], width: float) -> None:
    values = sorted(x.unique())
    if names:
        step = math.ceil(len(names) * width_of(names) / width) if part.joined else 1
        upright = len(names) * width_of(names) > step * width
        axes.set_xticks(range(0, len(names), step), names[::step], size=7.5, rotation=90 * upright)
        axes.set_xlim(-0.5, len(names) - 0.5)
    elif part.log_x:
        axes.set_xscale("log")
        low, high = x.min() / 1.35, x.max() * 1.35
        axes.set_xlim(low, high)
        if (x % 1 == 0).all():
            ticks_at(axes.xaxis, values, width / math.log(high / low))
        else:
            log_ticks(axes.xaxis, low, high)
    else:
        texts = [f"{value:.6g}".replace("-", "\N{MINUS SIGN}") for value in values]
        closest = pd.Series(values).diff().min() / (values[-1] - values[0] or 1)
        if len(values) == 1 or closest * width > 1.3 * width_of(texts):
            axes.set_xticks(values, texts)
        else:
            linear_ticks(axes.xaxis, width)


def _y_axis(axes: Axes, part: Curves, rows: pd.DataFrame) -> None:
    """The same limits wherever ``rows`` are drawn, so that they can be compared."""
    guide = None if part.guide is None else part.guide[part.guide["panel"].isin(rows["panel"])]
    values = pd.concat([rows["value"], None if guide is None else guide["value"]])
    ends = pd.concat([values, rows["low"], rows["high"]])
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
