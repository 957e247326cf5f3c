"""Panels of horizontal intervals: one row per estimator, or in a zip plot one per fit."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import SubFigure

from lrdbench.report.figures.charts import Dots, Zips
from lrdbench.report.figures.drawing.panels import (
    GUIDE,
    LINE,
    NAME_WIDTH,
    WIDTH,
    PanelGrid,
    Strip,
    linear_ticks,
    lines_in,
    strokes,
    width_of,
    wrap,
)
from lrdbench.report.palette import INK, look
from lrdbench.report.views.missing import incomplete

_MAX_CLOUD = 400


def dots(part: Dots, position: Mapping[str, int]) -> Strip:
    names = part.rows["estimator"].unique()
    labels = [wrap(name, NAME_WIDTH) for name in names]
    heights = np.array([0.07 + LINE * lines_in([label]) for label in labels])
    places = heights.cumsum() - heights / 2
    place = dict(zip(names, places, strict=True))
    panels = dict(list(part.rows.groupby("panel", sort=False, observed=True)))
    clouds = {}
    if part.cloud is not None:
        clouds = dict(list(part.cloud.groupby(["panel", "estimator"], observed=True)["value"]))
    grid = PanelGrid(
        list(panels), 2 if width_of(labels) > 1.5 else 3, margin=width_of(labels) + 0.2
    )

    def paint(area: SubFigure) -> None:
        all_axes = grid.axes(area, sharex=part.share_x)
        for at, (axes, (panel, rows)) in enumerate(zip(all_axes, panels.items(), strict=True)):
            across = strokes(0 * places, 0 * places + 1), strokes(places, places)
            axes.plot(*across, color="#f0f1f3", lw=0.6, transform=axes.get_yaxis_transform())
            y = rows["estimator"].map(place)
            axes.plot(strokes(rows["low"], rows["high"]), strokes(y, y), color=INK, lw=1, zorder=3)
            marks = zip(rows["estimator"], rows["value"], incomplete(rows), strict=True)
            for name, value, hollow in marks:
                colour, marker = look(position.get(name))
                if (cloud := np.sort(clouds.get((panel, name), []))).size:
                    kept = np.linspace(0, cloud.size - 1, min(cloud.size, _MAX_CLOUD)).astype(int)
                    level = np.full(kept.size, place[name])
                    axes.plot(cloud[kept], level, "|", color=colour, alpha=0.6, ms=8)
                paints = {"mfc": "white", "mec": colour} if hollow else {"mec": INK, "mew": 0.5}
                axes.plot(value, place[name], marker, color=colour, ms=6, zorder=4, **paints)
            if panel in part.guides:
                axes.axvline(part.guides[panel], **GUIDE)
            if part.from_zero:
                axes.update_datalim([(0, 0)], updatey=False)
            axes.set_ylim(heights.sum() + 0.03, -0.03)
            axes.set_yticks(*([[]] if at % grid.columns else [places, labels]))
            axes.tick_params(axis="y", length=0)
            axes.grid(axis="x")
            linear_ticks(axes.xaxis, grid.panel_width)
        area.supxlabel(part.x_label, x=0.5 + width_of(labels) / WIDTH / 2)

    return Strip(grid.height(heights.sum() + 0.05), paint)


def zips(part: Zips, position: Mapping[str, int]) -> Strip:
    panels = dict(list(part.rows.groupby("estimator", sort=False, observed=True)))
    grid = PanelGrid(list(panels), 4)

    def paint(area: SubFigure) -> None:
        for axes, (name, rows) in zip(grid.axes(area, sharey=True), panels.items(), strict=True):
            misses = (rows["low"] > 0) | (rows["high"] < 0)
            own = look(position[name]).colour
            for lines, colour in ((rows[~misses], own), (rows[misses], INK)):
                y = strokes(lines["centile"], lines["centile"])
                axes.plot(strokes(lines["low"], lines["high"]), y, color=colour, linewidth=0.5)
            axes.axvline(0, color=INK, linewidth=0.6)
            axes.axhline(100 * part.nominal, **GUIDE)
            axes.set(ylim=(0, 102), yticks=[0, 50, 100])
            linear_ticks(axes.xaxis, grid.panel_width)
        area.supxlabel(part.x_label)
        area.supylabel("Centile of nearness to a miss")

    return Strip(grid.height(1.6 if grid.rows == 1 else 1.2), paint)
