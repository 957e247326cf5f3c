"""The whole distribution of each estimator's errors."""

from collections.abc import Mapping

import seaborn
from matplotlib.figure import SubFigure

from lrdbench.report.figures.charts import Violins
from lrdbench.report.figures.drawing.panels import (
    GUIDE,
    LINE,
    NAME_WIDTH,
    PanelGrid,
    Strip,
    linear_ticks,
    lines_in,
    width_of,
    wrap,
)
from lrdbench.report.palette import look


def violins(part: Violins, position: Mapping[str, int]) -> Strip:
    names = sorted(part.rows["estimator"].unique(), key=position.__getitem__)
    labels = [wrap(name, NAME_WIDTH) for name in names]
    colours = {name: look(position[name]).colour for name in names}
    panels = dict(list(part.rows.groupby("panel", sort=False, observed=True)))
    grid = PanelGrid(list(panels), 2 if width_of(labels) > 1.5 else 3, width_of(labels) + 0.2)

    def paint(area: SubFigure) -> None:
        all_axes = grid.axes(area, sharex=True)
        for at, (axes, rows) in enumerate(zip(all_axes, panels.values(), strict=True)):
            seaborn.violinplot(
                rows,
                x="value",
                y="estimator",
                hue="estimator",
                order=names,
                palette=colours,
                saturation=1,
                legend=False,
                inner="quart",
                density_norm="width",
                cut=0,
                linewidth=0.5,
                ax=axes,
            )
            axes.axvline(0, **GUIDE)
            axes.set_yticks(range(len(names)), [""] * len(names) if at % grid.columns else labels)
            axes.set(xlabel="", ylabel="")
            axes.tick_params(axis="y", length=0)
            linear_ticks(axes.xaxis, grid.panel_width)
        area.supxlabel(part.x_label)

    return Strip(grid.height(len(names) * (0.15 + LINE * lines_in(labels))), paint)
