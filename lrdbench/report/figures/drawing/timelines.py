"""Wide panels of lines against time, with their intervals as bands."""

from collections.abc import Mapping

import numpy as np
from matplotlib import dates
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from lrdbench.report.figures.charts import Timelines
from lrdbench.report.figures.drawing.panels import (
    GUIDE,
    Key,
    PanelGrid,
    Strip,
    linear_ticks,
)
from lrdbench.report.palette import look

# With more windows than this, marks would hide the line.
_MOST_MARKS = 60


def timelines(part: Timelines, position: Mapping[str, int]) -> Strip:
    panels = dict(list(part.rows.groupby("panel", sort=False, observed=True)))
    grid = PanelGrid(list(panels), 1 if len(panels) <= 3 else 2)
    height = grid.height(1.9 if len(panels) == 1 else 1.1)
    # A panel that has one estimator needs no key.
    names = list(part.rows["estimator"].unique())
    keyed = part.rows.groupby("panel", observed=True)["estimator"].nunique().max() > 1
    key = Key({name: Line2D([], [], color=look(position[name]).colour) for name in names if keyed})

    def paint(area: SubFigure) -> None:
        key.paint(area)
        for axes, rows in zip(grid.axes(area, sharey=True), panels.values(), strict=True):
            for name, line in rows.sort_values("x").groupby("estimator", sort=False, observed=True):
                colour, marker = look(position[name])
                x = line["x"].to_numpy()
                x = np.round(x * 1000).astype("datetime64[ms]") if part.dated else x
                axes.fill_between(x, line["low"], line["high"], color=colour, alpha=0.2, lw=0)
                # An estimate between two gaps has no line, so it always gets a mark.
                alone = line["value"].shift(1).isna() & line["value"].shift(-1).isna()
                marked = (alone | (len(line) <= _MOST_MARKS)).tolist()
                axes.plot(x, line["value"], color=colour, marker=marker, ms=3, markevery=marked)
                axes.vlines(x[alone], line["low"][alone], line["high"][alone], colour, alpha=0.4)
            if part.guide is not None:
                axes.axhline(part.guide, **GUIDE)
            if part.dated:
                locator = dates.AutoDateLocator(minticks=3, maxticks=int(grid.panel_width / 0.5))
                axes.xaxis.set_major_locator(locator)
                axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
            else:
                linear_ticks(axes.xaxis, grid.panel_width)
            axes.grid(axis="y")
        area.supxlabel(part.x_label)
        area.supylabel(part.y_label)

    return Strip(height + key.height, paint)
