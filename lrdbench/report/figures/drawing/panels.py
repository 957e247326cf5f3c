"""Grids of panels, their scales, and text that fits them. Lengths are in inches."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import SubFigure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from lrdbench.report.palette import INK

WIDTH = 7.2
LINE = 0.135
CHARACTER = 0.068
NAME_WIDTH = 2.0
GUIDE: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 0.9}


class Strip(NamedTuple):
    """Strips stand one above another, and the figure is as wide as its widest."""

    height: float
    paint: Callable[[SubFigure], None]
    width: float = WIDTH


def strokes(starts: Any, ends: Any) -> Any:
    """Separate strokes as one line with gaps, which costs far less than a collection."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def wrap(text: str, inches: float) -> str:
    characters = max(6, int(inches / CHARACTER))
    lines = (
        textwrap.fill(line, characters, max_lines=6, placeholder="…") for line in text.split("\n")
    )
    return "\n".join(lines)


def lines_in(texts: Iterable[str]) -> int:
    return max((text.count("\n") + 1 for text in texts if text), default=0)


def width_of(texts: Iterable[str]) -> float:
    return CHARACTER * max((len(line) for text in texts for line in text.split("\n")), default=0)


class PanelGrid:
    """Panels in even rows, with their titles wrapped to fit."""

    def __init__(self, titles: Sequence[str], most: int = 3, margin: float = 0.7) -> None:
        self.rows = math.ceil(len(titles) / most)
        self.columns = math.ceil(len(titles) / self.rows)
        self.panel_width = (WIDTH - margin) / self.columns - 0.25
        self.titles = [wrap(title, self.panel_width) for title in titles]

    def height(self, panel: float) -> float:
        return self.rows * (panel + 0.35 + LINE * lines_in(self.titles)) + 0.3

    def axes(self, area: SubFigure, **sharing: Any) -> list[Axes]:
        grid = list(area.subplots(self.rows, self.columns, squeeze=False, **sharing).flat)
        for spare in grid[len(self.titles) :]:
            spare.remove()
        for axes, title in zip(grid, self.titles, strict=False):
            # A fixed height spares matplotlib measuring every tick to place the title.
            axes.set_title(title, y=1)
            axes.tick_params(labelbottom=True)
        return grid[: len(self.titles)]


def linear_ticks(axis: Axis, inches: float) -> None:
    axis.set_major_locator(MaxNLocator(min(7, max(3, int(inches / 0.45))), steps=[1, 2, 5, 10]))


def log_ticks(axis: Axis, low: float, high: float) -> None:
    """Plain numbers, since the usual powers of ten need the maths parser."""
    decades = np.log10(high / low)
    if decades < 0.5:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        subs = (1, 2, 3, 5) if decades < 1 else (1, 2, 5) if decades < 2.5 else (1,)
        axis.set_major_locator(LogLocator(subs=subs))
    _plain_labels(axis)


def ticks_at(axis: Axis, values: Sequence[float], inches_an_e_fold: float) -> None:
    """On a log axis, a tick at each of these values whose label has room."""
    kept = [values[0]]
    for value in values[1:]:
        if math.log(value / kept[-1]) * inches_an_e_fold > width_of([f"{value:.8g} "]):
            kept.append(value)
    axis.set_major_locator(FixedLocator(kept))
    _plain_labels(axis)


def _plain_labels(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.8g}"))
    axis.set_minor_locator(NullLocator())
