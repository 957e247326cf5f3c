"""How each kind of part is painted."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from lrdbench.report.charts import Curves, Dots, Heatmap, Zips
from lrdbench.report.drawing.panels import (
    LINE,
    WIDTH,
    Band,
    Grid,
    linear_ticks,
    lines_in,
    log_ticks,
    ticks_at,
    width_of,
    wrap,
)
from lrdbench.report.palette import COLOURS, INK, look
from lrdbench.report.wording import fixed, number

_GUIDE: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 0.9}
_NAME_WIDTH = 1.9
_MAX_CLOUD = 400


def curves(part: Curves, position: Mapping[str, int]) -> list[Band]:
    """A band for every ten lines, past which colours would repeat within a panel."""
    names = sorted(part.rows["estimator"].unique(), key=position.__getitem__)
    scatter = len(part.rows) == len(names) and part.rows["x"].nunique() > 1
    bands = 1 if scatter else math.ceil(len(names) / len(COLOURS))
    size = math.ceil(len(names) / bands)
    return [_curves(part, names[at : at + size], position) for at in range(0, len(names), size)]


def _curves(part: Curves, names: list[str], position: Mapping[str, int]) -> Band:
    panels = dict(list(part.rows.groupby("panel", sort=False)))
    labels = [wrap(name, 1.5) for name in names]
    handles = [_handle(position[name], part.markers) for name in names]
    if part.guide is not None:
        labels.append(part.guide_label)
        handles.append(Line2D([], [], **_GUIDE))
    key_width = width_of(labels) + 0.6
    key_height = sum(LINE * lines_in([label]) + 0.05 for label in labels) + 0.2
    grid = Grid(list(panels), 2 if part.x_names else 3, margin=0.6 + key_width)
    x_names = {
        panel: [wrap(name, grid.panel_width / len(ticks)) for name in ticks]
        for panel, ticks in part.x_names.items()
    }
    extra = LINE * lines_in(name for ticks in x_names.values() for name in ticks)
    height = grid.height((2.6 if len(panels) == 1 else 1.7 if grid.rows == 1 else 1.35) + extra)

    def paint(area: SubFigure) -> None:
        plots, key = area.subfigures(1, 2, width_ratios=[WIDTH - key_width, key_width])
        key.legend(handles, labels, loc="center left")
        all_axes = grid.axes(plots, sharey=True)
        for axes, (panel, rows) in zip(all_axes, panels.items(), strict=True):
            for name, line in rows[rows["estimator"].isin(names)].groupby("estimator"):
                _line(axes, line.sort_values("x", kind="stable"), position[name], part.markers)
            if part.guide is not None:
                guide = part.guide[part.guide["panel"] == panel].sort_values("x")
                lone = "_" if len(guide) == 1 else ""
                axes.plot(guide["x"], guide["value"], marker=lone, markersize=18, **_GUIDE)
            if part.zero_line:
                axes.axhline(0, color=INK, linewidth=0.6, zorder=1)
            _x_axis(axes, part, rows["x"], x_names.get(panel), grid.panel_width)
            axes.grid(axis="y")
        _y_axis(all_axes[0], part)
        plots.supxlabel(part.x_label)
        plots.supylabel(wrap(part.y_label, height - 0.4))

    return Band(max(height, key_height), paint)


def _handle(position: int, markers: bool) -> Line2D:
    colour, marker = look(position)
    return Line2D([], [], color=colour, marker=marker if markers else "")


def _line(axes: Axes, rows: pd.DataFrame, position: int, markers: bool) -> None:
    colour, marker = look(position)
    x, value = rows["x"].to_numpy(), rows["value"].to_numpy()
    axes.plot(x, value, color=colour, marker=marker if markers else "")
    if rows["low"].notna().any():
        axes.plot(_strokes(x, x), _strokes(rows["low"], rows["high"]), color=colour, linewidth=0.8)


def _strokes(starts: Any, ends: Any) -> Any:
    """Separate strokes as one line with gaps, which costs far less than a collection."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def _x_axis(axes: Axes, part: Curves, x: pd.Series, names: list[str] | None, width: float) -> None:
    if names:
        axes.set_xticks(range(len(names)), names, fontsize=7)
        axes.set_xlim(-0.5, len(names) - 0.5)
    elif part.log_x:
        axes.set_xscale("log")
        low, high = x.min() / 1.35, x.max() * 1.35
        axes.set_xlim(low, high)
        if (x % 1 == 0).all():
            ticks_at(axes.xaxis, sorted(x.unique()), width)
        else:
            log_ticks(axes.xaxis, low, high)
    elif x.nunique() == 1:
        ticks_at(axes.xaxis, [x.iloc[0]], width)
    else:
        linear_ticks(axes.xaxis, width)


def _y_axis(axes: Axes, part: Curves) -> None:
    """The same limits in every band, so that they can be compared."""
    values = pd.concat([part.rows["value"], None if part.guide is None else part.guide["value"]])
    if part.log_y and values.min() > 0:
        low, high = values.min() / 1.3, values.max() * 1.3
        axes.set_yscale("log")
        axes.set_ylim(low, high)
        log_ticks(axes.yaxis, low, high)
    else:
        ends = pd.concat([values, part.rows["low"], part.rows["high"]])
        axes.update_datalim([(0, ends.min()), (0, ends.max())], updatex=False)
        axes.autoscale_view(scalex=False)
        linear_ticks(axes.yaxis, 2.5)


def dots(part: Dots, position: Mapping[str, int]) -> Band:
    place = {name: at for at, name in enumerate(part.rows["estimator"].unique())}
    labels = [wrap(name, _NAME_WIDTH) for name in place]
    panels = dict(list(part.rows.groupby("panel", sort=False)))
    grid = Grid(list(panels), margin=width_of(labels) + 0.2)

    def paint(area: SubFigure) -> None:
        all_axes = grid.axes(area, sharex=part.share_x)
        for at, (axes, (panel, rows)) in enumerate(zip(all_axes, panels.items(), strict=True)):
            cloud = {}
            if part.cloud is not None:
                cloud = dict(
                    list(part.cloud[part.cloud["panel"] == panel].groupby("estimator")["value"])
                )
            for row in rows.itertuples():
                colour, marker = look(position.get(row.estimator))
                y = place[row.estimator]
                if len(behind := np.sort(cloud.get(row.estimator, []))) > 1:
                    kept = np.linspace(0, behind.size - 1, min(behind.size, _MAX_CLOUD)).astype(int)
                    axes.plot(behind[kept], [y] * kept.size, "|", color=colour, alpha=0.45, ms=8)
                axes.plot([row.low, row.high], [y, y], color=INK, linewidth=1)
                axes.plot(row.value, y, marker, color=colour, ms=6, mec=INK, mew=0.5)
            if panel in part.guides:
                axes.axvline(part.guides[panel], zorder=1, **_GUIDE)
            axes.set_ylim(len(place) - 0.5, -0.5)
            axes.set_yticks(*([[]] if at % grid.columns else [range(len(place)), labels]))
            axes.hlines(
                range(len(place)),
                0,
                1,
                "#f0f1f3",
                lw=0.6,
                zorder=0,
                transform=axes.get_yaxis_transform(),
            )
            axes.tick_params(axis="y", length=0)
            axes.grid(axis="x")
            linear_ticks(axes.xaxis, grid.panel_width * 0.8)
        area.supxlabel(part.x_label, x=0.5 + width_of(labels) / WIDTH / 2)

    return Band(grid.height(len(place) * (0.07 + LINE * lines_in(labels)) + 0.15), paint)


def heatmap(part: Heatmap) -> Band:
    import seaborn

    down = [wrap(str(name), _NAME_WIDTH) for name in part.cells.index]
    cell_width = (WIDTH - 1.1 - width_of(down)) / part.cells.shape[1]
    across = [str(name) for name in part.cells.columns]
    upright = cell_width < 0.9 and width_of(across) > cell_width - 0.05
    room = _NAME_WIDTH if upright else cell_width - 0.1
    if upright:  # side by side, so each may have only as many lines as its column is wide
        room = max(room, 1.2 * width_of(across) / max(1, int(cell_width / LINE)))
    across = [wrap(name, room) for name in across]
    foot = width_of(across) if upright else LINE * lines_in(across)
    height = max(1.3, len(down) * (0.1 + LINE * lines_in(down)))
    largest = part.cells.max(axis=None)
    decimals = 3 if cell_width > 0.4 else 2
    notes = part.cells.map(
        lambda value: fixed(value, decimals) if largest < 10 else number(value, 2)
    )

    def paint(area: SubFigure) -> None:
        axes = area.subplots()
        # Ticks come afterwards: seaborn would lay out the whole figure to see if they collide.
        seaborn.heatmap(
            part.cells,
            ax=axes,
            cmap="mako_r",
            vmin=0,
            vmax=largest or 1,
            annot=notes if cell_width > 0.2 else False,
            fmt="",
            annot_kws={"fontsize": 7.5 if cell_width > 0.3 else 5.5, "in_layout": False},
            linewidths=0.5,
            xticklabels=False,
            yticklabels=False,
            cbar_kws={"label": wrap(part.label, height), "aspect": height / 0.13, "pad": 0.02},
        )
        axes.set_xticks(np.arange(len(across)) + 0.5, across, rotation=90 * upright)
        axes.set_yticks(np.arange(len(down)) + 0.5, down, rotation=0)
        axes.set(xlabel="", ylabel="")
        axes.tick_params(length=0)

    return Band(height + foot + 0.3, paint)


def zips(part: Zips, position: Mapping[str, int]) -> Band:
    panels = dict(list(part.rows.groupby("estimator", sort=False)))
    grid = Grid(list(panels), 4)

    def paint(area: SubFigure) -> None:
        for axes, (name, rows) in zip(grid.axes(area, sharey=True), panels.items(), strict=True):
            misses = (rows["low"] > 0) | (rows["high"] < 0)
            for lines, colour in (
                (rows[~misses], look(position[name]).colour),
                (rows[misses], INK),
            ):
                y = _strokes(lines["centile"], lines["centile"])
                axes.plot(_strokes(lines["low"], lines["high"]), y, color=colour, linewidth=0.5)
            axes.axvline(0, color=INK, linewidth=0.6)
            axes.axhline(100 * part.nominal, **_GUIDE)
            axes.set(ylim=(0, 102), yticks=[0, 50, 100])
            linear_ticks(axes.xaxis, grid.panel_width)
        area.supxlabel(part.x_label)
        area.supylabel("Centile of nearness to a miss")

    return Band(grid.height(1.6 if grid.rows == 1 else 1.2), paint)
