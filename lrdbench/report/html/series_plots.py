"""The plots of one observed series: the lines behind its estimates, and behind its diagnosis."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from lrdbench.report.blocks import TextCell
from lrdbench.report.html.svg import Plot, PlotAxis, thinned
from lrdbench.report.html.time_axis import Clock, period_unit, times_of
from lrdbench.report.palette import COLOURS

# Axes that count samples, and so can be told in time.
_LENGTHS = ("scale", "window", "block", "lag", "interval")
_FITS = {
    "posterior": "fitted",
    "short memory": "best fit without long memory",
    "fractional": "best fit with d free",
    "nonstationary": "best nonstationary fit",
}


class Tree(NamedTuple):
    """One row of a forest plot."""

    name: TextCell
    value: float
    low: float
    high: float
    text: str
    interval: str
    notes: list[str]


class Forest(NamedTuple):
    axis: PlotAxis
    trees: list[Tree]
    guide: float | None


class Plots(NamedTuple):
    plots: list[Plot]
    note: str = ""
    large: bool = False


def _floats(values: Any) -> np.ndarray:
    return np.array(values, dtype=float)


def scaling_plot(name: str, position: int, scaling: Mapping[str, Any], rate: float) -> Plot | None:
    """The log-log points of a regression estimator, and the least-squares line of those it used."""
    x, y, used = _floats(scaling["x"]), _floats(scaling["y"]), np.array(scaling["used"], dtype=bool)
    weights, label = np.ones(x.size), scaling["x_label"]
    if rate > 0 and label.startswith(_LENGTHS):
        unit, step = period_unit({"unit": "s", "step": 1 / rate}, x.max())
        x, label = x * step, f"{label} ({unit})"
    if scaling.get("weights") is not None:
        weights[used] = scaling["weights"]
    drawable = np.flatnonzero((x > 0) & (y > 0) & np.isfinite(y))
    drawable = drawable[np.argsort(x[drawable])]
    x, y, used, weights = x[drawable], y[drawable], used[drawable], weights[drawable]
    if np.unique(x[used]).size < 2:
        return None
    slope, intercept = np.polyfit(np.log(x[used]), np.log(y[used]), 1, w=np.sqrt(weights[used]))
    ends = x[used][[0, -1]]
    line = np.exp(intercept + slope * np.log(ends))
    shown = thinned(x.size)
    x, y, used = x[shown], y[shown], used[shown]
    axes = (
        PlotAxis(label, x, log=True),
        PlotAxis(scaling["y_label"], y, line, log=True),
    )
    plot = Plot(name, *axes)
    plot.area(ends, [10**plot.y.low] * 2, [10**plot.y.high] * 2, "range")
    plot.dots(x[~used], y[~used], "unused")
    plot.dots(x[used], y[used], f"c{position % len(COLOURS)}")
    plot.line(ends, line, "fitted")
    return plot


def spectrum_plot(spectrum: Mapping[str, Any], clock: Clock | None) -> Plot:
    """The spectrum against the period, which is easier to interpret than a frequency."""
    unused = spectrum.get("unused", {"frequency": [], "power": []})
    unit, step = period_unit(clock, 1 / min(spectrum["frequency"]))
    period, others = (step / _floats(part["frequency"]) for part in (spectrum, unused))
    power = _floats(spectrum["power"])
    fits = {label: _floats(values) for label, values in spectrum.get("fits", {}).items()}
    # Beyond a filter the power falls by many decades, which would flatten all the rest.
    faint = np.maximum(_floats(unused["power"]), np.nanmin(power) / 1000)
    across = PlotAxis(f"Period ({unit})", period, others, log=True)
    plot = Plot("Its spectrum", across, PlotAxis("Power", power, faint, *fits.values(), log=True))
    if others.size:
        plot.dots(others, unused["power"], "unused", "not used")
    plot.dots(period, power, "measured", "measured")
    for at, (label, values) in enumerate(fits.items()):
        plot.line(period, values, f"model model{at % 3}", _FITS[label.partition(":")[0]])
    return plot


def slope_plot(spectrum: Mapping[str, Any], clock: Clock | None) -> Plot:
    unit, step = period_unit(clock, 1 / min(spectrum["frequency"]))
    period = step / _floats(spectrum["frequency"])
    d, low, high = (_floats(spectrum["slope"][key]) for key in ("d", "low", "high"))
    axes = PlotAxis(f"Period ({unit})", period, log=True), PlotAxis("d", low, high, 0, 0.5)
    plot = Plot("Its memory at each period", *axes)
    plot.area(period, low, high, "band", "95% interval")
    plot.line(period, 0 * d, "guide", "no memory")
    plot.line(period, d, "model model0")
    return plot


def mark_features(trace: Plot, features: list[Mapping[str, Any]], clock: Clock | None) -> None:
    """Mark on the trace whatever the diagnosis found at a position."""
    for kind in dict.fromkeys(feature["kind"] for feature in features):
        own = [feature for feature in features if feature["kind"] == kind]
        positions = [feature["position"] for feature in own if feature.get("position") is not None]
        positions += [at for feature in own for at in feature.get("positions") or ()]
        trace.uprights(
            times_of(positions[:100], clock).tolist(),
            "outlier" if kind == "outliers" else "shift",
            kind,
        )
