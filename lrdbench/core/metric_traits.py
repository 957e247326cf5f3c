"""What a manifest must know of a metric to check a request for it, and a report to show it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from lrdbench.core.estimands import Mode, Role
from lrdbench.core.registry import Component


class Topic(Enum):
    """The question that a metric answers, and so its section of the report."""

    ACCURACY = auto()
    STRESS = auto()
    CORRECTION = auto()
    CALIBRATION = auto()
    FALSE_CALLS = auto()
    CLASSIFICATION = auto()
    TESTS = auto()
    DISAGREEMENT = auto()
    SENSITIVITY = auto()
    OTHER = auto()


@dataclass(frozen=True, kw_only=True, eq=False)
class MetricTraits(Component):
    symbol: str = ""
    # Its name in a sentence, if that is not the name with spaces.
    words: str = ""
    topic: Topic = Topic.OTHER
    # Its place among the metrics of its topic.
    order: int = 50
    # Can stand for its topic: summaries and figures take the first such metric that a run has.
    headline: bool = False
    unit: str = ""
    # In the units of the estimand, so that values for H and for beta do not compare.
    scaled: bool = False
    modes: tuple[Mode, ...] = tuple(Mode)
    # The kinds of result that it applies to. Other estimators get no rows.
    roles: tuple[Role, ...] = (Role.VALUE,)
    requires_truth: bool = False
    maximise: bool = False
    # The best value, where it can be missed on either side; "level" is the row's nominal level.
    ideal: float | Literal["level"] | None = None
    # Gives a row for each of the levels that the manifest lists under ``level_key``.
    per_level: bool = False
    level_key: str = "levels"
    # False for one that has only a global row.
    by_stratum: bool = True
    # Takes the levels of this other metric, and is a summary of that one's terms.
    derived_from: str | None = None
    # Is computed whenever that one is listed.
    automatic: bool = False
    # Other metrics that the manifest must list too.
    needs: tuple[str, ...] = ()
    # Has one value for each estimator, and a best value, so that a leaderboard can use it.
    can_rank: bool = True
    # How a leaderboard names and explains its loss, where that is not its value.
    loss_words: str = "as ranked"
    loss_note: str = (
        "“As ranked” is the distance from the ideal, if any, with errors in units of H."
    )
    # Compares each fit with a second one, on the series times 1 + ``sensitivity_eps``.
    needs_rescaled_fit: bool = False
    aggregation_rule: str = "mean_over_stratum"
    null_policy: str = ""
