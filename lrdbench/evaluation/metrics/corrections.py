"""What preprocessing does: each corrected record against its input, or against an oracle."""

from __future__ import annotations

from functools import partial

import numpy as np

from lrdbench.core.errors import unknown
from lrdbench.core.metric_traits import Topic
from lrdbench.core.parameters import Params, Text
from lrdbench.evaluation.fits import Fits
from lrdbench.evaluation.registry import SYNTHETIC, metric
from lrdbench.evaluation.terms import Grid, Terms, error_ratio, of_partner, where_defined
from lrdbench.records.registry import PREPROCESSING

correction_metric = partial(
    metric, topic=Topic.CORRECTION, modes=SYNTHETIC, table="correction_metrics"
)


@correction_metric("correction_drift", symbol="CDrift", order=1, scaled=True)
def correction_drift(fits: Fits) -> Terms:
    """The absolute change of the estimate from a record to its corrected copy."""
    return where_defined(np.abs(fits.point - of_partner(fits.point, fits.raw)), fits.raw)


@correction_metric("correction_degradation_ratio", symbol="CDR", unit="1", requires_truth=True)
def correction_degradation_ratio(fits: Fits) -> Terms:
    """The absolute error after a correction over the one before it, pair by pair.

    There is no row where the error before is below 1e-12. Errors near zero give this ratio no
    finite mean: its average never settles, and its `mcse` cannot be trusted. Prefer to compare
    the `mae` of the two strata.
    """
    error = np.abs(fits.error)
    return where_defined(error_ratio(error, of_partner(error, fits.raw)), fits.raw)


def _check_filters(params: Params) -> None:
    """A misspelt filter would match nothing, and give an empty table."""
    for kind in ("empirical", "oracle"):
        targets = {
            op.name: op.correction_target for op in PREPROCESSING if op.correction_kind == kind
        }
        for what, allowed in (("operator", targets.keys()), ("target", targets.values())):
            given = params[f"{kind}_{what}"]
            if given is not None and given not in allowed:
                raise ValueError(unknown(f"{kind}_{what}", given, allowed))


@correction_metric(
    "oracle_gap", symbol="OGap", scaled=True, requires_truth=True, check=_check_filters
)
def oracle_gap(
    fits: Fits,
    *,
    empirical_operator: Text | None = None,
    empirical_target: Text | None = None,
    oracle_operator: Text | None = None,
    oracle_target: Text | None = None,
) -> Terms:
    """The absolute error after an empirical correction minus the one after an oracle's.

    Both correct the same record. The four filters choose corrections by name or by their
    `correction_target`. Where several oracles pass, each record takes the one with the smallest
    record id, which is arbitrary: name one.
    """
    records = fits.evidence.records
    parent, parents = records["raw_record_id"].factorize()
    oracles = np.flatnonzero(_corrected(fits, "oracle", oracle_operator, oracle_target))
    oracles = oracles[fits.record_ids[oracles].argsort()]
    served, first = np.unique(parent[oracles], return_index=True)
    oracle_of = np.full(len(parents) + 1, -1)
    oracle_of[served] = oracles[first]
    empirical = _corrected(fits, "empirical", empirical_operator, empirical_target)
    partner = np.where(empirical, oracle_of[parent], -1)
    error = np.abs(fits.error)
    return where_defined(error - of_partner(error, partner), partner)


def _corrected(fits: Fits, kind: str, name: str | None, target: str | None) -> Grid:
    wanted = {
        "preprocessing_kind": kind,
        "preprocessing_operator": name,
        "correction_target": target,
    }
    matches = [fits.has_key(key, value) for key, value in wanted.items() if value is not None]
    return np.all(matches, axis=0)[fits.stratum]
