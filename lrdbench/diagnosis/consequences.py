"""The trend and the mean of a diagnosed series, as plain data for the report."""

from typing import Any

from lrdbench.core.durations import DAY, YEAR
from lrdbench.core.errors import InputError
from lrdbench.diagnosis.inference import mean_interval, trend_test

# The trend is given for the longest of these that the series covers three times.
_PERIODS = {
    "date": (("decade", 10), ("year", 1), ("day", DAY / YEAR)),
    "time": (("unit of time", 1),),
    "s": (("hour", 3600), ("minute", 60), ("second", 1)),
    "sample": (("1,000 points", 1000), ("100 points", 100), ("point", 1)),
}


def consequences(x: Any, clock: dict[str, Any]) -> dict[str, Any]:
    """The trend and mean of the uncleaned series; empty if `trend_test` refuses it."""
    try:
        trend, mean = trend_test(x), mean_interval(x)
    except InputError:
        return {}
    dated, periods = clock["unit"] == "date", _PERIODS[clock["unit"]]
    span = (clock["times"][-1] - clock["times"][0]) / (YEAR if dated else 1)
    per, size = next((each for each in periods if 3 * each[1] <= span), periods[-1])
    return {
        "trend": {
            "per": per,
            "dated": dated,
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
    texts = (text.partition(": ")[2] or text for text in warnings)
    return [f"{text[0].upper()}{text[1:].rstrip('.')}." for text in texts]
