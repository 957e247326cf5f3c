"""Metric rows in the long form of ``raw/metrics.csv``, with their JSON cells."""

import json
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.core.results import GLOBAL
from lrdbench.core.text_dtype import TEXT_DTYPE
from lrdbench.evaluation.aggregation import COUNTS, STRATUM_COUNTS
from lrdbench.evaluation.measurement import metric_of, requests
from lrdbench.evaluation.metrics.intervals import MISSING_CI
from lrdbench.evaluation.tables import TEXT, Coded, LongTable
from lrdbench.evaluation.terms import Grid
from lrdbench.manifest.model import Manifest

_COLUMNS = {
    **dict.fromkeys(("scope", "record_id", "estimator_name", "metric_name"), TEXT),
    "value": np.float64,
    "stratum_json": TEXT,
    "metadata_json": TEXT,
    "nominal": np.float64,
    "mcse": np.float64,
    "n": "Int64",
}
# The key under which an interval's metadata gives its count.
_COUNT_KEYS = {
    "bootstrap_within_stratum": "n_observations",
    "paired_bootstrap_within_stratum": "n_pairs",
    "bootstrap_over_strata": "n_strata",
    "paired_bootstrap_over_strata": "n_strata",
    "bootstrap_over_records": "n_units",
    "paired_bootstrap_over_records": "n_units",
}


class MetricRows:
    """Writes the rows of one run. Its tables come without the columns of the strata."""

    def __init__(self, strata: pd.DataFrame, manifest: Manifest) -> None:
        # Beside the count ``n`` of an aggregate, a stratum's ``n`` is ``series_length``.
        self.keys = strata.rename(columns={"series_length": "n"})
        self._manifest = manifest

    def stratum_json(self, rows: pd.DataFrame) -> pd.Categorical:
        codes, labels = self._strata
        return pd.Categorical.from_codes(codes[rows["stratum"].to_numpy()], dtype=labels)

    def listed_in(self, table: str, rows: pd.DataFrame) -> Grid:
        """Which rows are of a metric that this file of ``tables/`` repeats."""
        labels = [r.label for r in self._manifest.metrics if metric_of(r).table == table]
        return rows["metric_name"].isin(labels).to_numpy()

    def long_form(
        self, per_series: pd.DataFrame, aggregate: pd.DataFrame, uncertainty: pd.DataFrame
    ) -> pd.DataFrame:
        table = LongTable(_COLUMNS)
        scopes = (
            ("per_series", per_series, self._record_metadata),
            ("aggregate", aggregate, self._aggregate_metadata),
            ("uncertainty", uncertainty, self._interval_metadata),
        )
        for scope, rows, metadata in scopes:
            if len(rows):
                table.add(
                    len(rows),
                    scope=scope,
                    stratum_json=_coded(self.stratum_json(rows)),
                    metadata_json=self._json(metadata(rows), rows["stratum"].to_numpy()),
                    **{k: _coded(rows[k]) for k in rows if _COLUMNS.get(k) is TEXT},
                    **{k: rows[k].to_numpy() for k in rows if _COLUMNS.get(k, TEXT) is not TEXT},
                )
        return table.frame()

    @cached_property
    def _strata(self) -> tuple[Grid, pd.CategoricalDtype]:
        """The strata, plus a last row for global values, since ``GLOBAL`` is the index -1."""
        texts = [*map(json.dumps, self._stratum_keys), '{"level": "balanced_global"}']
        codes, labels = pd.Index(texts, dtype=TEXT_DTYPE).factorize()
        return codes, pd.CategoricalDtype(labels)

    @cached_property
    def _stratum_keys(self) -> list[dict[str, Any]]:
        return _objects(self.keys[sorted(self.keys)])

    def _json(self, members: dict[str, Any], stratum: Grid) -> Coded:
        """Rows repeat their metadata, so each distinct object is written once."""
        frame = pd.DataFrame({**members, "stratum": stratum}, copy=False)
        codes = (
            frame.groupby(list(frame), dropna=False, sort=False, observed=True).ngroup().to_numpy()
        )
        distinct = frame.take(np.unique(codes, return_index=True)[1])
        stratum = distinct.pop("stratum").to_numpy()
        objects = _objects(distinct)
        for own, at in zip(objects, stratum.tolist(), strict=True):
            if at != GLOBAL:
                own["stratum_key"] = list(self._stratum_keys[at].items())
        return Coded(
            list(map(json.JSONEncoder(sort_keys=True, check_circular=False).encode, objects)), codes
        )

    def _record_metadata(self, rows: pd.DataFrame) -> dict[str, Any]:
        reason = rows["missing_reason"]
        members = {"nominal": rows["nominal"], "missing_reason": reason.where(reason != "")}
        members |= {flag: _true_where(reason == flag) for flag in (MISSING_CI, "missing_alt")}
        stress = self.listed_in("stress_metrics", rows)
        if stress.any():
            members["pair_available"] = (reason == "").astype("boolean").where(stress)
            members["clean_record_id"] = rows["paired_record_id"].where(stress)
        if parts := _columns_after("paired_record_id", rows):
            members |= parts | {
                "aggregation_components": _true_where(rows[list(parts)].notna().any(axis=1))
            }
        return members

    def _aggregate_metadata(self, rows: pd.DataFrame) -> dict[str, Any]:
        members = {key: rows[key] for key in ("nominal", "aggregation", *COUNTS)}
        is_global = rows["stratum"] == GLOBAL
        members |= {key: rows[key].astype("Int64").where(is_global) for key in STRATUM_COUNTS}
        by_key: dict[str, dict[str, Any]] = {}
        for label, request in requests(self._manifest).items():
            for key, value in () if request.function else request.params.items():
                if isinstance(value, str | int | float):
                    by_key.setdefault(key, {})[label] = value
        name = rows["metric_name"].astype("category").cat
        for key, by_label in by_key.items():
            values = pd.array([by_label.get(label) for label in name.categories])
            members[key] = pd.Series(values.take(name.codes), rows.index)
        return members | _columns_after(STRATUM_COUNTS[-1], rows)

    def _interval_metadata(self, rows: pd.DataFrame) -> dict[str, Any]:
        copied = (
            "uncertainty_type",
            "aggregation",
            "nominal",
            "metric_nominal",
            "ci_low",
            "ci_high",
        )
        members = {key: rows[key] for key in copied}
        members["n_bootstrap"] = self._manifest.settings.uncertainty.n_bootstrap
        members |= {key: rows[key].where(rows[key] != "") for key in ("estimator_a", "estimator_b")}
        for key in set(_COUNT_KEYS.values()):
            uses = rows["aggregation"].isin([how for how, k in _COUNT_KEYS.items() if k == key])
            members[key] = rows["n"].astype("Int64").where(uses)
        return members


def _objects(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Each row without its missing values."""
    rows: list[dict[str, Any]] = [{} for _ in range(len(frame))]
    for key, column in frame.reset_index(drop=True).items():
        known = column.dropna()
        for at, value in zip(known.index.tolist(), known.tolist(), strict=True):
            rows[at][str(key)] = value
    return rows


def _columns_after(last_fixed: str, rows: pd.DataFrame) -> dict[str, Any]:
    """The columns that only some metrics bring."""
    return {key: rows[key] for key in rows.columns[rows.columns.get_loc(last_fixed) + 1 :]}


def _true_where(holds: pd.Series) -> pd.Series:
    return holds.astype("boolean").where(holds)


def _coded(text: Any) -> Coded:
    categorical = pd.Categorical(text)
    return Coded(categorical.categories.tolist(), categorical.codes)
