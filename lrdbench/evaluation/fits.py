"""A run's results as arrays, with one row per record and one column per estimator."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from lrdbench.core.estimands import Estimand, Role
from lrdbench.core.results import Evidence, bound_columns
from lrdbench.evaluation.terms import Grid, Positions

if TYPE_CHECKING:
    import pandas as pd

    from lrdbench.manifest.outline import StudyDescription


@dataclass(frozen=True, repr=False)
class Fits:
    evidence: Evidence
    manifest: StudyDescription

    @cached_property
    def names(self) -> list[str]:
        return [estimator.name for estimator in self.manifest.estimators]

    @cached_property
    def estimands(self) -> list[Estimand]:
        return [estimator.estimand for estimator in self.manifest.estimators]

    @cached_property
    def is_classifier(self) -> Grid:
        return np.array([estimand is Estimand.CLASS for estimand in self.estimands], dtype=bool)

    def has_role(self, *roles: Role) -> Grid:
        return np.array([estimand.role in roles for estimand in self.estimands], dtype=bool)

    @cached_property
    def record_ids(self) -> pd.Index:
        from lrdbench.core.text_dtype import TEXT_DTYPE  # listing metrics must not load pandas

        return self.evidence.records.set_index("record_id").index.astype(TEXT_DTYPE)

    @cached_property
    def stratum(self) -> Positions:
        return self.evidence.records["stratum"].to_numpy(np.intp)

    @cached_property
    def unit(self) -> Positions:
        return self.evidence.records["unit"].to_numpy(np.intp)

    @cached_property
    def members(self) -> list[Positions]:
        """The records of each stratum, in the order of their units."""
        order = np.lexsort((self.unit, self.stratum))
        return np.split(order, np.bincount(self.stratum).cumsum()[:-1])

    @cached_property
    def valid(self) -> Grid:
        return (self.column("valid") == 1) & np.isfinite(self.column("point"))

    @cached_property
    def point(self) -> Grid:
        """NaN where the fit is invalid."""
        return np.where(self.valid, self.column("point"), np.nan)

    @cached_property
    def truth(self) -> Grid:
        """On each estimator's own scale; NaN where the record has no such truth."""
        by_estimand = {estimand: self.truth_of(estimand) for estimand in set(self.estimands)}
        return np.column_stack([by_estimand[estimand] for estimand in self.estimands])

    def truth_of(self, estimand: Estimand) -> Grid:
        """Each record's true value of this estimand."""
        truths, truth = self.evidence.truths, np.full(len(self.stratum), np.nan)
        known = truths[truths["target_estimand"] == estimand.value]
        values = known["target_value"].to_numpy(np.float64, na_value=np.nan)
        truth[self.locate(known["record_id"])] = values
        return truth

    @cached_property
    def table(self) -> pd.DataFrame:
        """As `Run.fits`."""
        from lrdbench.core.fit_table import fit_table

        run = self.evidence
        return fit_table(run.estimates, run.records, run.strata, run.truths)

    @cached_property
    def has_truth(self) -> Grid:
        return np.isfinite(self.truth)

    @property
    def error(self) -> Grid:
        return self.point - self.truth

    @cached_property
    def clean(self) -> Positions:
        """The clean parent of each contaminated record; -1 for the others."""
        return self.locate(self.evidence.records["clean_record_id"])

    @cached_property
    def raw(self) -> Positions:
        """The input of each corrected record; -1 for the others, or if it was not fitted."""
        return self.locate(self.evidence.records["raw_record_id"])

    def column(self, name: str) -> Grid:
        """A numeric column of the estimates; all NaN if no estimator gives it."""
        shape = len(self.evidence.records), len(self.names)
        if name not in self.evidence.estimates:
            return np.full(shape, np.nan)
        return self.evidence.estimates[name].to_numpy(np.float64, na_value=np.nan).reshape(shape)

    def interval(self, level: float) -> tuple[Grid, Grid]:
        """Both bounds; NaN unless the fit is valid and they are finite and in order."""
        low, high = map(self.column, bound_columns(level))
        exists = self.valid & np.isfinite(low) & np.isfinite(high) & (low <= high)
        return np.where(exists, low, np.nan), np.where(exists, high, np.nan)

    def covered(self, level: float) -> Grid:
        """1 where the interval holds the truth, 0 where not; NaN without either."""
        low, high = self.interval(level)
        inside = (low <= self.truth) & (self.truth <= high)
        return np.where(np.isfinite(low) & self.has_truth, inside, np.nan)

    def of_cells(self, describe: Callable[[Any], Any]) -> Grid:
        """A property of each record's cell or its outline, as a vector."""
        return np.array([describe(cell) for cell in self.manifest.cells])[self.stratum]

    def has_key(self, key: str, *values: Any) -> Grid:
        """For each stratum, whether its column ``key`` holds one of these values."""
        return self.evidence.strata.reindex(columns=[key])[key].isin(values).to_numpy()

    def locate(self, record_ids: pd.Series) -> Positions:
        return self.record_ids.get_indexer(record_ids.astype(self.record_ids.dtype))
