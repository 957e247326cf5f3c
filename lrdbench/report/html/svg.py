"""Small plots for the page itself, of which there can be a thousand: coordinates for a template.

Ticks are placed in percent and data in a stretched square, so text keeps its size at any width.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.report.wording import MINUS

_SIDE = 1000
MAX_POINTS = 200


class PlotAxis:
    def __init__(self, label: str, *values: Any, log: bool = False, pad: float = 0.05) -> None:
        self.label, self.log = label, log
        spread = self._transform(np.concatenate([np.ravel(part) for part in values]))
        spread = spread[np.isfinite(spread)]
        low, high = (float(spread.min()), float(spread.max())) if spread.size else (0.0, 1.0)
        margin = pad * (high - low) if high > low else max(0.5, 0.01 * abs(low))
        self.low, self.high = low - margin, high + margin

    def _transform(self, values: Any) -> Vector:
        values = np.asarray(values, dtype=float)
        with np.errstate(all="ignore"):
            return np.log10(values) if self.log else values

    def share(self, values: Any) -> Vector:
        """From 0 at the low end to 1 at the high end."""
        return (self._transform(values) - self.low) / (self.high - self.low)

    def percent(self, value: float) -> str:
        return f"{100 * self.share(value):.1f}%"

    @cached_property
    def ticks(self) -> list[tuple[float, str]]:
        """A few round values: where each stands, in percent, and its text."""
        from matplotlib.ticker import LogLocator, MaxNLocator  # a page without plots needs none

        ends, decades = np.array([self.low, self.high]), (self.high - self.low) * self.log
        locator = (
            MaxNLocator(6, steps=[1, 2, 5, 10])
            if decades < 0.7
            else LogLocator(subs=(1,) if decades >= 2 else (1, 3), numticks=6)
        )
        values = locator.tick_values(*(10 ** ends.clip(-200, 200) if self.log else ends))
        return self._placed(values, map(_tick, values))

    def _placed(self, values: Any, texts: Iterable[str]) -> list[tuple[float, str]]:
        placed = zip(self.share(values).tolist(), texts, strict=True)
        return [(round(100 * at, 1), text) for at, text in placed if 0 <= at <= 1]


def _tick(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e6:
        return f"{value:z.10g}".replace("-", MINUS)
    mantissa, exponent = f"{value:.9e}".split("e")
    return f"{float(mantissa):.10g}e{int(exponent)}".replace("-", MINUS)


class Layer(NamedTuple):
    # CSS classes, an SVG path, and a name for the key if it needs one.
    style: str
    path: str
    label: str


@dataclass
class Plot:
    title: str
    x: PlotAxis
    y: PlotAxis
    wide: bool = False
    layers: list[Layer] = field(default_factory=list)

    @property
    def margin(self) -> int:
        """Pixels that the y ticks need."""
        return 10 + 7 * max((len(text) for _, text in self.y.ticks), default=0)

    def line(self, x: Any, y: Any, style: str, label: str = "") -> None:
        self._add(style, "M" + " ".join(self._points(x, y)), label)

    def area(self, x: Any, low: Any, high: Any, style: str, label: str = "") -> None:
        outline = self._points(x, low) + self._points(x, high)[::-1]
        self._add(style, f"M{' '.join(outline)}Z", label)

    def polygon(self, x: Any, y: Any, style: str, label: str = "") -> None:
        self._add(style, f"M{' '.join(self._points(x, y))}Z", label)

    def dots(self, x: Any, y: Any, style: str, label: str = "") -> None:
        self._add(f"dots {style}", "".join(f"M{point}h0" for point in self._points(x, y)), label)

    def uprights(self, x: Sequence[float], style: str, label: str = "") -> None:
        self._add(style, "".join(f"M{at:.0f} 0V{_SIDE}" for at in _SIDE * self.x.share(x)), label)

    def _add(self, style: str, path: str, label: str) -> None:
        if path.strip("MZ"):
            self.layers.append(Layer(style, path, label))

    def _points(self, x: Any, y: Any) -> list[str]:
        points = _SIDE * np.column_stack([self.x.share(x), 1 - self.y.share(y)])
        points = np.rint(points[np.isfinite(points).all(axis=1)]).clip(-1e6, 1e6).astype(int)
        return [f"{across} {down}" for across, down in points.tolist()]


def thinned(size: int) -> np.ndarray:
    """The indices of up to `MAX_POINTS` points, dense at the start as a log axis needs them."""
    if size <= MAX_POINTS:
        return np.arange(size)
    return np.unique(np.rint(np.geomspace(1, size, MAX_POINTS)).astype(int)) - 1
