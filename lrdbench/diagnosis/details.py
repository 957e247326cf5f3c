"""What lies behind a diagnosis, as plain data for the report."""

from typing import Any

import numpy as np

from lrdbench.core.durations import DAY, YEAR
from lrdbench.diagnosis import wording
from lrdbench.diagnosis.features import features
from lrdbench.diagnosis.grid import Grid
from lrdbench.diagnosis.level import Level
from lrdbench.diagnosis.memory import Memory
from lrdbench.diagnosis.prior import bands_of
from lrdbench.diagnosis.trend import mean_of, trend_of

# The trend is given for the longest of these that the series covers three times.
_PER = {
    "date": (("decade", 10), ("year", 1), ("day", DAY / YEAR)),
    "time": (("unit of time", 1),),
    "s": (("hour", 3600), ("minute", 60), ("second", 1)),
    "sample": (("1,000 points", 1000), ("100 points", 100), ("point", 1)),
}


def describe(memory: Memory, grid: Grid, is_path: bool) -> dict[str, Any]:
    found = features(memory.fit, grid)
    ranges = [
        {
            "shortest": float(each.shortest * grid.scale_unit),
            "longest": float(each.longest * grid.scale_unit),
            **{name: getattr(each, name) + is_path for name in ("d", "d_low", "d_high")},
            "text": grid.span(each.shortest, each.longest),
        }
        for each in memory.ranges
    ]
    return {
        "probability": memory.probability,
        "ranges": ranges,
        "scales": {key: ranges[-1][key] for key in ("shortest", "longest", "text")},
        "spectrum": _spectrum(memory, is_path),
        "features": found,
        "log_scale": memory.fit.prepared.logged,
        "is_path": is_path,
        "methods": wording.methods(memory, grid, {each["kind"] for each in found}, is_path),
        "clock": grid.outline(),
        "points": memory.bands.n,
        "block": grid.samples or grid.rows.size / grid.size,
    }


def _spectrum(memory: Memory, is_path: bool) -> dict[str, Any]:
    """By cycles a point, scaled so that white noise is 1."""
    posterior, best, unit = memory.posterior, memory.fit.best, memory.fit.noise_sd**2
    whole = bands_of(best.n, 1, best.n - 1)
    unused = (whole.edges[1:] <= memory.first) | (whole.edges[:-1] > memory.last)
    power, freedom = best.power(memory.bands)
    # A quarter of the draws is enough for a picture.
    slopes, weights = memory.local_d[::4] + is_path, posterior.weights[::4]
    shares = [0.025, 0.5, 0.975]
    low, middle, high = np.quantile(slopes, shares, 0, weights=weights, method="inverted_cdf")
    return {
        "frequency": (memory.bands.frequencies / (2 * np.pi)).tolist(),
        # A band that a trend or a cycle has used up says nothing about the noise.
        "power": np.where(freedom > 0.5, np.exp(power) / unit, None).tolist(),  # type: ignore[call-overload]
        "fits": {"posterior": (np.exp(posterior.mean(posterior.spectra)) / unit).tolist()},
        "unused": {
            "frequency": (whole.frequencies[unused] / (2 * np.pi)).tolist(),
            "power": (np.exp(best.power(whole)[0][unused]) / unit).tolist(),
        },
        "slope": {"d": middle.tolist(), "low": low.tolist(), "high": high.tolist()},
    }


def trend_and_mean(level: Level, grid: Grid) -> dict[str, Any]:
    trend, mean = trend_of(level, grid, 0.95), mean_of(level, grid, 0.95)
    span = grid.size * grid.step / (YEAR if grid.unit == "date" else 1)
    choices = _PER[grid.unit]
    per, size = next((each for each in choices if 3 * each[1] <= span), choices[-1])
    return {
        "trend": {
            "per": per,
            "dated": grid.unit == "date",
            "value": trend.slope * size,
            "low": trend.ci_low * size,
            "high": trend.ci_high * size,
            "pvalue": trend.pvalue,
            "warnings": _sentences(trend.warnings),
        },
        "mean": {
            "value": mean.mean,
            "low": mean.ci_low,
            "high": mean.ci_high,
            "effective_n": mean.effective_n,
            "warnings": _sentences(mean.warnings),
        },
    }


def _sentences(warnings: tuple[str, ...]) -> list[str]:
    texts = (text.partition(": ")[2] for text in warnings)
    return [f"{text[0].upper()}{text[1:]}." for text in texts]
