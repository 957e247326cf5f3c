"""The plots of one observed series: the lines behind its estimates, and behind its diagnosis."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lrdbench.report.figures.palette import COLOURS
from lrdbench.report.html.svg import Axis, Plot, thinned


def _floats(values: Any) -> np.ndarray:
    return np.array(values, dtype=float)


def scaling_plot(name: str, position: int, scaling: Mapping[str, Any]) -> Plot | None:
    """The log-log points of a regression estimator, and the least-squares line of those it used."""
    x, y, used = _floats(scaling["x"]), _floats(scaling["y"]), np.array(scaling["used"], dtype=bool)
    weights = np.ones(x.size)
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
    axes = Axis(scaling["x_label"], x, log=True), Axis(scaling["y_label"], y, line, log=True)
    plot = Plot(name, *axes)
    plot.area(ends, [10**plot.y.low] * 2, [10**plot.y.high] * 2, "range")
    plot.dots(x[~used], y[~used], "unused")
    plot.dots(x[used], y[used], f"c{position % len(COLOURS)}")
    plot.line(ends, line, "fitted")
    return plot


def spectrum_plot(spectrum: Mapping[str, Any]) -> Plot:
    shown = thinned(len(spectrum["frequency"]))
    frequency, power = (_floats(spectrum[key])[shown] for key in ("frequency", "power"))
    fits = {label: _floats(values)[shown] for label, values in spectrum.get("fits", {}).items()}
    axes = Axis("Frequency", frequency, log=True), Axis("Power", power, *fits.values(), log=True)
    plot = Plot("Spectrum and competing fits", *axes)
    plot.dots(frequency, power, "unused")
    for at, (label, values) in enumerate(fits.items()):
        plot.line(frequency, values, f"model model{at % 3}", label)
    return plot


def bandwidth_plot(bandwidth: Mapping[str, Any]) -> Plot:
    m, hurst, low, high = (_floats(bandwidth[key]) for key in ("m", "H", "ci_low", "ci_high"))
    axes = Axis("Frequencies used, m", m, log=True), Axis("H", hurst, low, high, 0.5)
    plot = Plot("Estimate against bandwidth", *axes)
    plot.area(m, low, high, "band", "95% interval")
    plot.line(m, [0.5] * m.size, "guide", "no long memory")
    plot.line(m, hurst, "fitted")
    return plot


def mark_features(trace: Plot, features: list[Mapping[str, Any]]) -> None:
    """Mark on the trace whatever the diagnosis found at a position."""
    for kind in dict.fromkeys(feature["kind"] for feature in features):
        own = [feature for feature in features if feature["kind"] == kind]
        positions = [feature["position"] for feature in own if feature.get("position") is not None]
        positions += [at for feature in own for at in feature.get("positions") or ()]
        trace.uprights(positions[:100], "outlier" if kind == "outliers" else "shift", kind)
