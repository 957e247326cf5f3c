"""A grid of numbers, shaded."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import SubFigure

from lrdbench.report.figures.charts import Heatmap
from lrdbench.report.figures.drawing.panels import (
    LINE,
    NAME_WIDTH,
    WIDTH,
    Strip,
    lines_in,
    width_of,
    wrap,
)
from lrdbench.report.palette import INK
from lrdbench.report.wording import fixed, number

_WIDEST_CELL = 1.3
_SHADES = LinearSegmentedColormap.from_list("blues", ["#e6eff8", "#6fa8d6", "#17508c"])
# From this share of the scale up, a cell is dark and its number white.
_DARK = 0.6


def heatmap(part: Heatmap) -> Strip:
    down = [wrap(name, NAME_WIDTH) for name in part.cells.index]
    across = list(part.cells.columns)
    cell_width = min(_WIDEST_CELL, (WIDTH - 1.1 - width_of(down)) / len(across))
    upright = width_of(across) > cell_width - 0.05
    if upright:  # side by side, so each has only as many lines as its column is wide
        room = max(NAME_WIDTH, 1.2 * width_of(across) / max(1, int(cell_width / LINE)))
        across = [wrap(name, room) for name in across]
    neighbours = (lines_in([above]) + lines_in([below]) for above, below in pairwise(["", *down]))
    height = max(1.2, len(down) * max(0.22, 0.03 + LINE * max(neighbours) / 2))
    largest = part.cells.max(axis=None)
    values, top = part.cells.to_numpy(float), part.darkest or largest or 1
    decimals = 3 if cell_width > 0.4 else 2
    notes = part.cells.map(lambda cell: fixed(cell, decimals) if largest < 10 else number(cell, 2))

    def paint(area: SubFigure) -> None:
        axes = area.subplots()
        mesh = axes.pcolormesh(
            np.ma.masked_invalid(values), cmap=_SHADES, vmin=0, vmax=top, ec="white", lw=0.5
        )
        bar = area.colorbar(mesh, label=wrap(part.label, height), aspect=height / 0.13, pad=0.02)
        bar.outline.set_visible(False)
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
        style: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
        size = 7.5 if cell_width > 0.3 else 5.5
        for row, column in np.argwhere(np.isfinite(values)) if cell_width > 0.2 else ():
            colour = "white" if values[row, column] > _DARK * top else INK
            text = notes.iat[row, column]
            axes.text(column + 0.5, row + 0.5, text, color=colour, size=size, **style)
        smaller = min(8, 60 * cell_width)
        axes.set_xticks(np.arange(len(across)) + 0.5, across, rotation=90 * upright, size=smaller)
        axes.set_yticks(np.arange(len(down)) + 0.5, down, rotation=0)
        axes.tick_params(length=0)

    width = width_of(down) + cell_width * len(across) + 1.1
    return Strip(height + (width_of(across) if upright else LINE) + 0.2, paint, width)
