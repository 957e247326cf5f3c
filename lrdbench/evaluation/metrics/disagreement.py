"""How far estimators differ from each other on one record.

Estimates of H, d and beta are compared on the H scale. Estimators of memory, of a timescale and
of a class are never compared with each other, and p-values are not compared at all.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations
from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.estimands import Estimand, convert
from lrdbench.core.metric_traits import Topic
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import VALUES_AND_SCORES, metric
from lrdbench.evaluation.terms import Grid, Terms

Minimum = Annotated[int, Field(ge=2)]
# Maps a label to its estimates, with one row per estimator and one column per record.
Groups = dict[str, Grid]
Named = Iterator[tuple[str, Grid]]

across = partial(metric, across_estimators=True, can_rank=False, roles=VALUES_AND_SCORES)
disagreement_metric = partial(across, topic=Topic.DISAGREEMENT, table="estimator_disagreement")
variant_metric = partial(across, topic=Topic.SENSITIVITY, table="scale_window_sensitivity")


def _compare(
    fits: Fits, labels: Iterable[str | None], minimum: int, rows: Callable[[Groups], Named]
) -> Terms:
    """Group the estimators of each quantity by label, and gather the rows that the groups give."""
    members: dict[Estimand, dict[str, list[Grid]]] = {
        estimand: {} for estimand in (*Estimand.named(), *fits.estimands)
    }
    for label, estimand, point in zip(labels, fits.estimands, fits.point.T, strict=True):
        if label is not None and estimand.role in VALUES_AND_SCORES:
            scale = estimand.common_scale
            members[scale].setdefault(label, []).append(convert(point, estimand, scale))
    columns: dict[str, Grid] = {}
    for scale, by_label in members.items():
        groups = {label: np.array(points) for label, points in by_label.items()}
        enough = sum(map(_count, groups.values())) >= minimum
        for name, values in rows(groups) if np.any(enough) else ():
            unique_name = f"{name}:{scale}" if name in columns else name
            columns[unique_name] = np.where(enough, values, np.nan)
    values = np.array(list(columns.values())).reshape(len(columns), len(fits.point)).T
    return Terms(values, np.isfinite(values), names=list(columns))


def _count(points: Grid) -> Grid:
    return np.isfinite(points).sum(axis=0)


def _standard_deviation(points: Grid) -> Grid:
    count = _count(points)
    centred = points - np.nansum(points, axis=0) / count
    return np.sqrt(np.nansum(centred**2, axis=0) / count)


def _total_distance(left: Grid, right: Grid) -> Grid:
    return np.sum([np.nansum(np.abs(right - point), axis=0) for point in left], axis=0)


def _spreads(
    fits: Fits, labels: list[str | None], minimum: int, spread: Callable[[Grid], Grid]
) -> Terms:
    def rows(groups: Groups) -> Named:
        for label, points in groups.items():
            yield label, np.where(_count(points) >= minimum, spread(points), np.nan)

    return _compare(fits, labels, minimum, rows)


def _base_names(fits: Fits) -> list[str | None]:
    return [None if e.variant is None else e.base_name for e in fits.manifest.estimators]


@disagreement_metric("cross_estimator_dispersion", symbol="XDisp", order=1)
def cross_estimator_dispersion(fits: Fits, *, min_estimators: Minimum = 2) -> Terms:
    """The population standard deviation of a record's valid estimates, as `__all_estimators__`.

    A record with fewer than `min_estimators` of them has no row. Estimators that agree may all
    be wrong.
    """
    everyone: list[str | None] = ["__all_estimators__"] * len(fits.names)
    return _spreads(fits, everyone, min_estimators, _standard_deviation)


@disagreement_metric("pairwise_estimator_disagreement", symbol="PairDis", order=2)
def pairwise_estimator_disagreement(fits: Fits, *, min_estimators: Minimum = 2) -> Terms:
    """The absolute difference of two valid estimates, as `A__vs__B` in the manifest's order."""

    def rows(groups: Groups) -> Named:
        for a, b in combinations(groups, 2):
            yield f"{a}__vs__{b}", np.abs(groups[a][0] - groups[b][0])

    return _compare(fits, fits.names, min_estimators, rows)


@disagreement_metric("family_level_disagreement", symbol="FamDis")
def family_level_disagreement(fits: Fits, *, min_estimators: Minimum = 2) -> Terms:
    """The mean absolute difference over pairs of estimates within a family, and between two.

    Rows are named `family:F`, which needs `min_estimators` valid members, and `family:F__vs__G`.
    """

    def rows(groups: Groups) -> Named:
        for family, points in sorted(groups.items()):
            count = _count(points)
            within = _total_distance(points, points) / (count * (count - 1))
            if len(points) >= min_estimators:
                yield f"family:{family}", np.where(count >= min_estimators, within, np.nan)
        for f, g in combinations(sorted(groups), 2):
            pairs = _count(groups[f]) * _count(groups[g])
            yield f"family:{f}__vs__{g}", _total_distance(groups[f], groups[g]) / pairs

    return _compare(fits, [e.family for e in fits.manifest.estimators], min_estimators, rows)


@variant_metric("parameter_variant_sensitivity", symbol="VarSens", order=1)
def parameter_variant_sensitivity(fits: Fits, *, min_variants: Minimum = 2) -> Terms:
    """The population standard deviation over an estimator's variants, under its base name.

    A record with fewer than `min_variants` valid variants has no row.
    """
    return _spreads(fits, _base_names(fits), min_variants, _standard_deviation)


@variant_metric("max_variant_drift", symbol="MaxVarDrift")
def max_variant_drift(fits: Fits, *, min_variants: Minimum = 2) -> Terms:
    """The largest of an estimator's valid variants minus the smallest, under its base name."""
    return _spreads(
        fits, _base_names(fits), min_variants, lambda x: np.fmax.reduce(x) - np.fmin.reduce(x)
    )
