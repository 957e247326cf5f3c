"""What a metric declares.

``function(fits, *, ...)``, or ``function(fits, level, *, ...)`` if it has levels, returns the
`Terms` that each record contributes. Grouping, counting failures, Monte Carlo errors, intervals
and ranks are written once, around it.
"""

from dataclasses import dataclass
from functools import cached_property

from pydantic import create_model

from lrdbench.core.estimands import Mode
from lrdbench.core.metric_traits import MetricTraits
from lrdbench.core.parameters import Settings, Text, model_from_signature
from lrdbench.core.registry import Registry

SYNTHETIC = (Mode.GROUND_TRUTH, Mode.STRESS_TEST)


@dataclass(frozen=True, kw_only=True, eq=False)
class Metric(MetricTraits):
    null_policy: str = "explicit_null"
    # Takes the levels of this other metric, and is a summary of that one's per-record rows.
    derived_from: str | None = None
    # Also scores ``lrd_class`` estimators in the synthetic modes.
    scores_classifiers: bool = False
    # False where a record's term says nothing by itself, or repeats another metric's.
    has_record_rows: bool = True
    # Says how far a contamination moves or worsens estimates, so it can be drawn against severity.
    shows_damage: bool = False
    # Its rows are named after groups of estimators.
    across_estimators: bool = False
    # The file in ``tables/`` that repeats its rows, if any.
    table: str = ""

    @cached_property
    def schema(self) -> type[Settings]:
        """Any metric may be listed again, with other parameters, under a ``label``."""
        own = model_from_signature(self.name, self.function)
        return create_model(self.name, __base__=own, label=(Text | None, None))


METRICS = Registry("metric", Metric, "lrdbench.evaluation.metrics")
metric = METRICS.register
