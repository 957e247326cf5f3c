"""A manifest's metrics, applied to the fits: one measurement for each metric and level."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Mode
from lrdbench.core.parameters import Params
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import METRICS, Metric
from lrdbench.evaluation.summaries import Sample
from lrdbench.evaluation.terms import Grid, Terms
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
    def sample(self) -> Sample:
        # A pooled rule's parts carry their own counts, so its failures are sampled too.
        terms = self.terms
        counted = self.present if terms.rule.pooled else self.included
        parts = np.where(counted, self._parts, 0.0)
        statistics = [terms.statistics] if terms.statistics else []
        return Sample(parts, counted, terms.rule, statistics, terms.reference, terms.most_draws)

    @property
    def _parts(self) -> list[Grid]:
        return list(self.terms.parts.values()) or [self.terms.values]


def measure(fits: Fits, request: MetricRequest) -> Iterator[Measurement]:
    manifest, metric = fits.manifest, METRICS[request.name]
    params = _arguments(request, manifest)
    for level in request.levels or (np.nan,):
        with np.errstate(all="ignore"):
            terms = metric.function(fits, *([level] if request.levels else []), **params)
        present = np.broadcast_to(terms.present, terms.values.shape)
        if not metric.scores_classifiers and manifest.mode is not Mode.OBSERVATIONAL:
            present = present & ~fits.is_classifier
        yield Measurement(
            metric=metric,
            label=request.label,
            level=level,
            terms=terms,
            names=fits.names if terms.names is None else terms.names,
            present=present,
        )


def requests(manifest: StudyDescription) -> dict[str, MetricRequest]:
    """The manifest's metrics by label."""
    return {entry.label: request_for(entry.label, manifest) for entry in manifest.metrics}


def request_for(label: str, manifest: StudyDescription) -> MetricRequest:
    """The metric with this label. One that is derived from a listed metric need not be listed."""
    listed = {entry.label: entry for entry in manifest.metrics}
    name = listed[label].name if label in listed else label
    source = METRICS[name].derived_from
    if source is None and label in listed:
        return listed[label]
    levels = [level for entry in manifest.metrics if entry.name == source for level in entry.levels]
    if not levels:
        raise InputError(f"{source or label} is not among the manifest's metrics")
    params = listed[label].params if label in listed else {}
    return MetricRequest(name, tuple(dict.fromkeys(levels)), params)


def _arguments(request: MetricRequest, manifest: StudyDescription) -> Params:
    params = {key: value for key, value in request.params.items() if key != "label"}
    if request.label == request.name:
        unlabelled = [other.params for other in manifest.metrics if other.label == other.name]
        for key in params.keys() & _SHARED_MINIMA:
            params[key] = min(other[key] for other in unlabelled if key in other)
    return params
