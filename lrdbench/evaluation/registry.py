"""What a metric declares.

``function(fits, *, ...)``, or ``function(fits, level, *, ...)`` if it has levels, returns the
`Terms` that each record contributes. Grouping, counting failures, Monte Carlo errors, intervals
and ranks are written once, around it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, create_model

from lrdbench.core.estimands import Mode, Role
from lrdbench.core.metric_traits import MetricTraits
from lrdbench.core.parameters import Fraction, Settings, Text, model_from_signature
from lrdbench.core.registry import Registry

SYNTHETIC = (Mode.GROUND_TRUTH, Mode.STRESS_TEST)
ALL_ROLES = tuple(Role)
VALUES_AND_SCORES = (Role.VALUE, Role.SCORE)


@dataclass(frozen=True, kw_only=True, eq=False)
class Metric(MetricTraits):
    null_policy: str = "explicit_null"
    # False where per-record values mean nothing on their own, or repeat another metric's.
    has_record_rows: bool = True
    # Says how far a contamination moves or worsens estimates, so it can be drawn against severity.
    shows_damage: bool = False
    # Its bootstrap is sound only for a mean over strata, and not for differences.
    global_interval_only: bool = False
    # Its rows are named after groups of estimators.
    across_estimators: bool = False
    # The file in ``tables/`` that repeats its rows, if any.
    table: str = ""

    @cached_property
    def schema(self) -> type[Settings]:
        """Any metric may be listed again, with other parameters, under a ``label``."""
        own = model_from_signature(self.name, self.function)
        fields: dict[str, Any] = {"label": (Text | None, None)}
        if self.level_key == "alpha":
            fields["alpha"] = (Fraction | Annotated[list[Fraction], Field(min_length=1)], 0.05)
        return create_model(self.name, __base__=own, **fields)


METRICS = Registry("metric", Metric, "lrdbench.evaluation.metrics")
metric = METRICS.register
