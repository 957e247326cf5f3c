"""What a manifest must know of a metric to check a request for it."""

from dataclasses import dataclass

from lrdbench.core.estimands import Mode
from lrdbench.core.registry import Component


@dataclass(frozen=True, kw_only=True, eq=False)
class MetricTraits(Component):
    symbol: str = ""
    unit: str = ""
    modes: tuple[Mode, ...] = tuple(Mode)
    requires_truth: bool = False
    maximise: bool = False
    # Gives a row for each entry of ``levels``.
    per_level: bool = False
    # Other metrics that the manifest must list too.
    needs: tuple[str, ...] = ()
    # Has one value for each estimator, and a best value, so that a leaderboard can use it.
    can_rank: bool = True
    # Compares each fit with a second one, on the series times 1 + ``sensitivity_eps``.
    needs_rescaled_fit: bool = False
    aggregation_rule: str = "mean_over_stratum"
    null_policy: str = ""
