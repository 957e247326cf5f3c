"""A manifest's metrics, applied to the fits: one measurement for each metric and level."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Mode, Role
from lrdbench.core.parameters import Params
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import METRICS, Metric
from lrdbench.evaluation.summaries import Sample
from lrdbench.evaluation.terms import Grid, Rule, Terms
from lrdbench.evaluation.user_metrics import user_metric
from lrdbench.manifest.model import MetricRequest
from lrdbench.manifest.outline import StudyDescription

# Where entries without a label disagree on one of these, the smallest applies to all.
_SHARED_MINIMA = ("min_estimators", "min_variants")


@dataclass(frozen=True, kw_only=True)
class Measurement:
    metric: Metric
    label: str
    # NaN for a metric that has no levels.
    level: float
    terms: Terms
    names: Sequence[str]
    present: Grid

    @cached_property
    def included(self) -> Grid:
        """The rows that are not null."""
        terms = self.terms
        needed = [terms.values] if terms.rule.pooled else self._parts
        return self.present & np.isfinite(needed).all(axis=0)

    @cached_property
    def answered(self) -> Grid:
        if self.terms.answered is None:
            return self.included
        return self.terms.answered & self.present.any(axis=0)

    @property
    def loss(self) -> Rule:
        """What a ranking minimises."""
        rule = self.terms.rule
        if self.terms.loss or not self.metric.maximise:
            return self.terms.loss or rule
        return replace(rule, combine=lambda parts: -rule.combine(parts))

    @cached_property
    def sample(self) -> Sample:
        # A pooled rule keeps its counts in its parts, so failed fits must be resampled too.
        terms = self.terms
        counted = self.present if terms.rule.pooled else self.included
        parts = np.where(counted, self._parts, 0.0)
        reference = None if terms.reference is None else terms.reference[None]
        statistics = [terms.statistics] if terms.statistics else []
        return Sample(parts, counted, terms.rule, statistics, reference, terms.most_draws)

    @property
    def _parts(self) -> list[Grid]:
        return list(self.terms.parts.values()) or [self.terms.values]


def metric_of(request: MetricRequest) -> Metric:
    return user_metric(request) if request.function else METRICS[request.name]


def measure(fits: Fits, request: MetricRequest) -> Iterator[Measurement]:
    manifest, metric = fits.manifest, metric_of(request)
    params = _arguments(request, manifest)
    # No built-in metric of observed series needs a truth, so they all apply to discriminators too.
    lenient = manifest.mode is Mode.OBSERVATIONAL and not request.function
    roles = (*metric.roles, Role.SCORE) if lenient and Role.VALUE in metric.roles else metric.roles
    for level in request.levels or (np.nan,):
        with np.errstate(all="ignore"):
            terms = metric.function(fits, *([level] if request.levels else []), **params)
        present = np.broadcast_to(terms.present, terms.values.shape)
        if terms.names is None:
            present = present & fits.has_role(*roles)
        yield Measurement(
            metric=metric,
            label=request.label,
            level=level,
            terms=terms,
            names=fits.names if terms.names is None else terms.names,
            present=present,
        )


def requests(manifest: StudyDescription) -> dict[str, MetricRequest]:
    """The manifest's metrics by label, and those that come with them."""
    names = {entry.name for entry in manifest.metrics}
    labels = [entry.label for entry in manifest.metrics] + [
        metric.name
        for metric in sorted(METRICS, key=lambda metric: metric.order)
        if metric.automatic and metric.derived_from in names and manifest.mode in metric.modes
    ]
    return {label: request_for(label, manifest) for label in labels}


def request_for(label: str, manifest: StudyDescription) -> MetricRequest:
    """The metric with this label. One that is derived from a listed metric need not be listed."""
    listed = {entry.label: entry for entry in manifest.metrics}
    name = listed[label].name if label in listed else label
    source = (metric_of(listed[label]) if label in listed else METRICS[name]).derived_from
    if source is None and label in listed:
        return listed[label]
    levels = [level for entry in manifest.metrics if entry.name == source for level in entry.levels]
    if not levels:
        raise InputError(f"{source or label} is not among the manifest's metrics")
    params = listed[label].params if label in listed else {}
    return MetricRequest(name, tuple(dict.fromkeys(levels)), params)


def _arguments(request: MetricRequest, manifest: StudyDescription) -> Params:
    params = {key: value for key, value in request.params.items() if key != "label"}
    if request.label == request.name and not request.function:
        unlabelled = [
            other.params
            for other in manifest.metrics
            if other.label == other.name and not other.function
        ]
        for key in params.keys() & _SHARED_MINIMA:
            params[key] = min(other[key] for other in unlabelled if key in other)
    return params
