"""Grids of panels, their scales, and text that fits them. Lengths are in inches."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import SubFigure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from lrdbench.manifest.mathematics import plain_text
from lrdbench.report.palette import INK
from lrdbench.report.wording import wrapped

WIDTH = 7.2
LINE = 0.135
CHARACTER = 0.068
NAME_WIDTH = 2.0
GUIDE: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 0.7}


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
    return "\n".join("\n".join(wrapped(line, characters, 6)) for line in text.split("\n"))


def lines_in(texts: Iterable[str]) -> int:
    return max((text.count("\n") + 1 for text in texts if text), default=0)


def width_of(texts: Iterable[str]) -> float:
    lines = (line for text in texts for line in plain_text(text).split("\n"))
    return CHARACTER * max(map(len, lines), default=0)


class Key:
    """A legend above the panels, in as few even rows as fit the width."""

    def __init__(self, handles: Mapping[str, Artist], width: float = WIDTH) -> None:
        self.handles = list(handles.values())
        self.labels = [wrap(name, min(1.5 * NAME_WIDTH, width - 0.7)) for name in handles]
        most = max(1, int(width / (0.9 * width_of(self.labels) + 0.55)))
        self.rows = math.ceil(len(handles) / most)
        breaks = sum(label.count("\n") for label in self.labels)
        self.height = self.rows * (LINE + 0.04) + LINE * breaks + 0.2 if handles else 0.0

    def paint(self, area: SubFigure) -> None:
        if self.handles:
            columns = math.ceil(len(self.labels) / self.rows)
            area.legend(self.handles, self.labels, loc="outside upper center", ncols=columns)


class PanelGrid:
    """Panels in even rows, with their titles wrapped to fit."""

    def __init__(
        self, titles: Sequence[str], most: int = 3, margin: float = 0.7, width: float = WIDTH
    ) -> None:
        self.rows = math.ceil(len(titles) / most)
        self.columns = math.ceil(len(titles) / self.rows)
        self.panel_width = (width - margin) / self.columns - 0.25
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
