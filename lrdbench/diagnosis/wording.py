"""A diagnosis in plain words. The console and the page both print these."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lrdbench.core.phrases import listing
from lrdbench.core.version import __version__
from lrdbench.diagnosis.prior import NO_MEMORY

if TYPE_CHECKING:
    from lrdbench.diagnosis.grid import Grid
    from lrdbench.diagnosis.memory import Memory, Range

VERDICTS = {
    "long_memory": "long memory",
    "short_memory": "short memory",
    "antipersistent": "antipersistent",
    "nonstationary": "nonstationary",
    "inconclusive": "inconclusive",
}
_BECAUSE = {
    "long_memory": "The longer a swing, the stronger it is, up to the longest periods. Short-range "
    "correlation, shifts and cycles explain that less well.",
    "short_memory": "The spectrum is level at the longest periods, which rules out d of 0.25 or "
    "more. Weaker memory can never be ruled out.",
    "antipersistent": "The longer a swing, the weaker it is: highs and lows tend to cancel.",
    "nonstationary": "Swings grow so fast with their length that the series returns to no fixed "
    "level within the record.",
}
_ABOUT_TIMES = ("missing_values_dropped", "time_gaps", "uneven_time_steps")
_REMOVED = {"shift": "level shifts", "cycle": "cycles"}


def with_interval(value: float, low: float, high: float, form: str = "z.2f") -> str:
    return f"{value:{form}} (95% interval {low:{form}} to {high:{form}})"


def percent(probability: float) -> str:
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def number(row: Mapping[str, Any], details: Mapping[str, Any]) -> str:
    """The one number to report, from a row of the table of diagnoses; "" if there is none."""
    if row["verdict"] == "inconclusive" or math.isnan(row["H"]):
        return ""
    text = f"d = {with_interval(row['d'], row['d_low'], row['d_high'])}"
    if scales := details.get("scales"):
        text += f" for periods from {scales['text']}"
    differenced = (row["verdict"] == "nonstationary") + bool(details.get("is_path"))
    of = ("", " for the increments", " for the second differences")[differenced]
    return f"{text}, that is H = {row['H']:z.2f}{of}"


def probability(details: Mapping[str, Any]) -> str:
    chance = details.get("probability")
    return "" if chance is None else f" (probability {percent(chance)})"


def measured(estimate: Mapping[str, Any]) -> str:
    """A trend or a mean, to two digits of its interval's width."""
    value, low, high = (estimate[key] for key in ("value", "low", "high"))
    place = math.floor(math.log10(high - low)) - 1 if 0 < high - low < math.inf else 0
    form = f"z,.{max(-place, 0)}f" if -7 < place < 7 else "z.3g"
    per = f" per {estimate['per']}" if "per" in estimate else ""
    return with_interval(value, low, high, form).replace(" (", f"{per} (")


def distinct_cautions(warnings: Sequence[str], reasons: Sequence[str]) -> list[str]:
    """Each once. The verdict uses the true times, and has its own sentences about them."""
    distinct = (text for text in dict.fromkeys(warnings) if text not in reasons)
    return [text for text in distinct if not text.startswith(_ABOUT_TIMES)]


def reasons(memory: Memory, grid: Grid, is_path: bool) -> list[str]:
    said = ["The verdict is of the path's increments."] if is_path else []
    if memory.verdict != "inconclusive":
        return [*said, _BECAUSE[memory.verdict]]
    *shorter, longest = memory.ranges
    if memory.emptied:
        said.append(
            "The longest periods are nearly empty, as after a high-pass filter or one difference "
            "too many, so they cannot show memory."
        )
        shorter = memory.ranges if memory.first > 1 else shorter
    elif memory.mixes_regimes:
        said.append("The slope of the spectrum changes within the range that you named.")
        shorter = memory.ranges
    else:
        ranked = sorted(memory.probabilities.items(), key=lambda item: -item[1])
        chances = [f"{VERDICTS[name]} {percent(p)}" for name, p in ranked if p >= 0.05]
        said.append(
            f"The record cannot settle periods from {grid.span(longest.shortest, longest.longest)}"
            f", where d could be anything from {longest.d_low + is_path:z.2f} to "
            f"{longest.d_high + is_path:z.2f} ({', '.join(chances)}). That would take about "
            f"{memory.times_as_long:.0f} times as long a record."
        )
        if not shorter and memory.overall.d_low > 0:
            shorter = [memory.overall]
    return said + [_about(each, grid, is_path) for each in shorter[::-1]]


def _about(found: Range, grid: Grid, is_path: bool) -> str:
    trait = "has no clear memory"
    if found.d_low > 1:
        trait = "is smoother than a random walk"
    elif found.d_low > 0:
        trait = "is strongly persistent" if found.d >= 0.4 else "is persistent"
    elif found.d_high < 0:
        trait = "has swings that weaken with their length"
    return (
        f"On average over periods from {grid.span(found.shortest, found.longest)} it {trait}: d = "
        f"{with_interval(found.d + is_path, found.d_low + is_path, found.d_high + is_path)}."
    )


def cautions(memory: Memory, grid: Grid) -> list[str]:
    said, fit = [], memory.fit
    if grid.fills:
        said.append(fills(grid))
    if grid.samples is None:
        said.append(f"The times are uneven, so means over {grid.length(1)} were analysed.")
    elif grid.samples > 1:
        said.append(f"The series is long or sparse, so means over {grid.length(1)} were analysed.")
    if grid.samples and (missing := int((grid.counts == 0).sum())):
        said.append(
            f"{missing:,} of {grid.size:,} points ({missing / grid.size:.1%}) are missing. "
            "The verdict keeps those gaps at their true times."
        )
    if fit.passband[1] < fit.best.n - 1:
        said.append(
            f"Periods under {grid.length(2 * fit.best.n / fit.passband[1])} are nearly empty, as "
            "after smoothing or oversampling, and were left out."
        )
    beyond = memory.probabilities["nonstationary"]
    if memory.verdict == "long_memory" and memory.ranges[-1].d_low < NO_MEMORY:
        short = percent(memory.probabilities["short_memory"])
        said.append(f"Short memory is not ruled out (probability {short}).")
    if memory.verdict == "long_memory" and memory.ranges[-1].d_high > 0.5:
        said.append(
            f"d may be above 0.5 (probability {percent(beyond)}). The series would then have no "
            "fixed level, and be a rough path whose moves tend to be undone."
        )
    return said


def fills(grid: Grid) -> str:
    return (
        f"{grid.fills:,} values lie on straight or flat runs, as where gaps were filled, and were "
        "taken as missing."
    )


def offsets_outside(offsets: Sequence[str]) -> str:
    return f"Offsets outside the record were ignored: {listing(offsets, 20)}."


def methods(memory: Memory, grid: Grid, kinds: set[str], is_path: bool) -> str:
    subject = "the increments of the series" if is_path else "the series"
    if memory.fit.prepared.logged:
        subject += " on a logarithmic scale"
    if "outliers" in kinds:
        subject += ", with outliers replaced by a running median"
    terms = [f"a {'polynomial' if 'trend' in kinds else 'linear'} trend"]
    terms += [words for kind, words in _REMOVED.items() if kind in kinds]
    if not isinstance(memory.fit.best.echo, float):
        terms.append("seasonal autocorrelation")
    return (
        f"The memory parameter d was estimated with lrdbench {__version__} from {subject}, as the "
        "trimmed posterior mean and 95% credible interval under a Whittle likelihood for periods "
        f"from {grid.span(memory.ranges[0].shortest, memory.ranges[-1].longest)}, averaging over "
        f"models of the short-range spectrum and allowing for {listing(terms)}."
    )
