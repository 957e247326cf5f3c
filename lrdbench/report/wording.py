"""Numbers and names as a reader sees them, the same in HTML, figures and LaTeX."""

import math
import re
import textwrap
from collections.abc import Iterable

from lrdbench.core.metric_traits import Topic
from lrdbench.evaluation.registry import METRICS
from lrdbench.manifest.mathematics import FORMULA, checked


def on_topic(topic: Topic, *, headlines: bool = False) -> tuple[str, ...]:
    """Metric names, in the order to show them. Where one is needed, take the first of the run's."""
    found = [m for m in METRICS if m.topic is topic and (m.headline or not headlines)]
    return tuple(metric.name for metric in sorted(found, key=lambda metric: metric.order))


ACCURACY = on_topic(Topic.ACCURACY)
ERRORS = on_topic(Topic.ACCURACY, headlines=True)
STRESS = on_topic(Topic.STRESS)
DRIFTS = on_topic(Topic.STRESS, headlines=True)
DAMAGE = (*(name for name in STRESS if METRICS[name].shows_damage), *ERRORS)
CORRECTION = on_topic(Topic.CORRECTION)
CALIBRATION = on_topic(Topic.CALIBRATION)
FALSE_CALLS = on_topic(Topic.FALSE_CALLS)
CLASSIFICATION = on_topic(Topic.CLASSIFICATION)
TESTS = on_topic(Topic.TESTS)
DISAGREEMENT = on_topic(Topic.DISAGREEMENT)
SENSITIVITY = on_topic(Topic.SENSITIVITY)

# The metric that is the estimate itself.
ESTIMATE = "estimate"
BARS = "Bars reach two Monte Carlo standard errors each way."
INCOMPLETE = "†"
INCOMPLETE_NOTE = f"{INCOMPLETE} Lacks a value for more series than others, so not comparable."
MINUS, DASH = "\N{MINUS SIGN}", "\N{EN DASH}"

_ROUNDING_NOISE = 1e-14


def base_metric(label: str) -> str:
    """``oracle_gap`` for ``oracle_gap:trend``."""
    return label.partition(":")[0]


def is_scaled(metric: str) -> bool:
    """Whether the metric is in the units of the estimand."""
    name = base_metric(metric)
    return name in METRICS and METRICS[name].scaled


def metric_words(metric: str) -> str:
    name, colon, label = metric.partition(":")
    words = (METRICS[name].words if name in METRICS else "") or name.replace("_", " ")
    return f"{words} ({label})" if colon else words


def metric_title(metric: str, nominal: float = math.nan) -> str:
    words = metric_words(metric)
    title = words[0].upper() + words[1:]
    return title if math.isnan(nominal) else f"{title} at {level(nominal)}"


def level(nominal: float) -> str:
    return f"{100 * nominal:g}%"


def percent(share: float) -> str:
    """A percentage that shows 0% or 100% only when it is exactly that."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.1 else f"{share:.0%}"


def number(value: float, digits: int = 3) -> str:
    """To ``digits`` significant figures; empty for a missing value."""
    if math.isnan(value):
        return ""
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e7:
        return f"{value:.{digits - 1}e}".replace("e-0", "e-").replace("-", MINUS)
    return fixed(value, max(0, digits - 1 - _exponent(value, digits)))


def fixed(value: float, decimals: int) -> str:
    return "" if math.isnan(value) else f"{value:z,.{decimals}f}".replace("-", MINUS)


def rounded(value: float, error: float, decimals: int | None = None) -> tuple[str, str]:
    """A value and its standard error, by default cut at the error's second significant figure."""
    # An error of zero, as when every interval covers, only means that no variation was observed.
    known = _ROUNDING_NOISE < error < math.inf
    if decimals is None and known:
        decimals = common_decimals([error])
    if decimals is None or abs(value) >= 1e7:
        return number(value), number(error, 2) if known else ""
    least = 10.0**-decimals
    margin = f"<{fixed(least, decimals)}" if error < least / 2 else fixed(error, decimals)
    return fixed(value, decimals), margin if known else ""


def common_decimals(errors: Iterable[float]) -> int | None:
    """Enough for two figures of the largest error and one of the median; None if nothing suits."""
    known = sorted(error for error in errors if _ROUNDING_NOISE < error < math.inf)
    if not known:
        return None
    median, largest = known[(len(known) - 1) // 2], known[-1]
    if median < 1e-5 or largest > min(1e7, 100 * median):
        return None
    return max(0, 1 - _exponent(largest, 2), -_exponent(median, 1))


def with_error(value: float, error: float) -> str:
    return "\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}".join(filter(None, rounded(value, error)))


def beside_span(value: float, low: float, high: float) -> str:
    """A value, with enough decimals to show the width of its interval."""
    return rounded(value, (high - low) / 4)[0]


def span(low: float, high: float, decimals: int | None = None) -> str:
    if math.isnan(low) or math.isnan(high):
        return ""
    if decimals is not None:
        return f"{fixed(low, decimals)} to {fixed(high, decimals)}"
    return f"{beside_span(low, low, high)} to {beside_span(high, low, high)}"


def wrapped(text: str, characters: int, most: int) -> list[str]:
    """Up to ``most`` lines. A formula is never broken, and nor is a word of any usual length."""
    formulas = (match[0] for match in FORMULA.finditer(text))
    text = FORMULA.sub(lambda match: "\ufdd2".ljust(len(checked(match[1]).plain), "\ufdd3"), text)
    width = max(characters, min(20, max(map(len, text.split()), default=0)))
    lines = textwrap.wrap(text, width, max_lines=most, placeholder="…", break_on_hyphens=False)
    return [
        re.sub("\ufdd2", lambda _: next(formulas, ""), line).replace("\ufdd3", "") for line in lines
    ]


def nearest_95(levels: Iterable[float]) -> float:
    """The one level to speak of, where there are several."""
    return min(levels, key=lambda nominal: abs(nominal - 0.95))


def pieces(cell: object) -> list[str]:
    """The items of a ``|``-joined cell, which may be missing."""
    return cell.split("|") if isinstance(cell, str) and cell else []


def split_reason(reason: str) -> tuple[str, str]:
    """The code of a failure or a warning, and its sentence."""
    if reason.startswith("exception:"):
        kind, _, message = reason.removeprefix("exception:").partition(":")
        return f"exception:{kind}", message.strip()
    code, _, sentence = reason.partition(":")
    return code, sentence.strip()


def plain_warning(warning: str) -> str:
    """The sentence of ``code: sentence``, or a bare code in words; a bare sentence as it is."""
    code, sentence = split_reason(warning)
    return warning if " " in code else sentence or code.replace("_", " ")


def _exponent(value: float, digits: int) -> int:
    return int(f"{value:.{digits - 1}e}".partition("e")[2])
