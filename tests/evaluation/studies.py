"""Evidence with chosen estimates, so that every metric can be worked out by hand."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from lrdbench.core.estimands import Estimand, Null
from lrdbench.core.results import GLOBAL, Evidence, MetricBundle, Run, bound_columns
from lrdbench.evaluation.aggregation import evaluate
from lrdbench.evaluation.leaderboards import rank
from lrdbench.evaluation.registry import METRICS
from lrdbench.evaluation.strata import with_strata
from lrdbench.evaluation.uncertainty import bootstrap
from lrdbench.manifest.model import Enrolled, Manifest, MetricRequest
from lrdbench.manifest.settings import EstimatorEntry, ManifestSettings
from lrdbench.records.cells import Cell
from lrdbench.records.chain import Step
from lrdbench.records.registry import GENERATORS
from lrdbench.records.sources import Simulated

NAN = np.nan
OUTLIERS = Step(False, "outliers", {}, "default")
TREND = Step(False, "polynomial_trend", {"order": 1, "strength": 1.0}, "default")


def source(replicates, family="fGn", **params):
    return Simulated(family, GENERATORS[family].resolve({"n": 64, **params}), replicates, 0)


def fgn(H, replicates, **params):
    return Cell(source(replicates, H=H, **params))


def stressed(H, replicates, steps=(OUTLIERS,), **params):
    clean = fgn(H, replicates, **params)
    return [clean, *(Cell(clean.source, step) for step in steps)]


def correction(name):
    return Step(True, name, {"order": 1} if name == "polynomial_detrend" else {}, "default")


def board(weights, **settings):
    return {"component_metrics": list(weights), "weights": weights, **settings}


@dataclass
class Study:
    evidence: Evidence
    manifest: Manifest

    @cached_property
    def tables(self):
        return evaluate(self.evidence, self.manifest)

    @property
    def per_series(self):
        return self.tables[0]

    @property
    def aggregate(self):
        return self.tables[1]

    @cached_property
    def uncertainty(self):
        return bootstrap(self.evidence, self.manifest)

    @cached_property
    def leaderboards(self):
        return rank(self.evidence, self.manifest)

    @property
    def run(self):
        tables = (with_strata(t, self.evidence.strata) for t in (*self.tables, self.uncertainty))
        return Run(
            **vars(self.evidence),
            run_id="run",
            path=Path("run"),
            metrics=MetricBundle(*tables),
            leaderboards=self.leaderboards,
        )

    def rows(self, metric, name="A"):
        table = self.per_series
        return table[(table.metric_name == metric) & (table.estimator_name == name)]

    def row(self, metric, name="A", stratum=GLOBAL):
        table = self.aggregate
        chosen = (table.metric_name == metric) & (table.estimator_name == name)
        (row,) = table[chosen & (table.stratum == stratum)].itertuples()
        return row


def study(cells, points, metrics, *, estimands=None, families=None, columns=None, **settings):
    """``points`` maps each estimator to its estimates, by cell and then replicate; NaN fails.

    A `Null` in ``estimands`` makes a test.
    ``columns`` gives further columns of the estimates in the same form.
    """
    contaminated = any(cell.contamination for cell in cells)
    settings = {"mode": "stress_test" if contaminated else "ground_truth", **settings}
    grid = {"type": "generator_grid", "generators": [{"family": "fGn", "params": {}}]}
    manifest = Manifest(
        settings=ManifestSettings(
            manifest_id="id",
            name="study",
            source=grid,
            estimators=["A"],
            metrics=["mae"],
            **settings,
        ),
        text="",
        path=None,
        base_dir=Path(),
        cells=tuple(cells),
        training_cells=(),
        estimators=tuple(_enrol(name, estimands or {}, families or {}) for name in points),
        metrics=tuple(map(_request, metrics)),
        warnings=(),
    )
    records, truths = _records(cells)
    records["annotations_json"] = "{}"
    estimates = pd.DataFrame(
        {
            key: np.column_stack([given.get(name, [NAN] * len(records)) for name in points]).ravel()
            for key, given in {"point": points, **(columns or {})}.items()
        }
    )
    for key, attribute in (("estimator_name", "name"), ("target_estimand", "estimand")):
        estimates[key] = [str(getattr(e, attribute)) for e in manifest.estimators] * len(records)
    estimates["valid"] = estimates["point"].notna()
    strata = pd.DataFrame(map(_keys, cells))
    return Study(
        Evidence(strata=strata, records=records, truths=truths, estimates=estimates), manifest
    )


def intervals(level=0.95, **bounds):
    """``A=[(low, high), ...]`` as ``columns``."""
    return {
        column: {name: np.array(pairs)[:, side] for name, pairs in bounds.items()}
        for side, column in enumerate(bound_columns(level))
    }


def _enrol(name, estimands, families):
    base, _, variant = name.partition("::")
    null = estimands[name] if isinstance(estimands.get(name), Null) else None
    return Enrolled(
        name=name,
        base_name=base,
        variant=variant or None,
        family=families.get(name, "temporal"),
        estimand=Estimand.P_VALUE if null else Estimand.parse(estimands.get(name, "H")),
        null_hypothesis=null,
        params={},
        ci_levels=(),
        entry=EstimatorEntry(name=base),
    )


def _request(entry):
    params = {"name": entry} if isinstance(entry, str) else dict(entry)
    metric = METRICS[params.pop("name")]
    levels = params.pop(metric.level_key, [0.05 if metric.level_key == "alpha" else 0.95])
    params = {key: value for key, value in metric.resolve(params).items() if key != "alpha"}
    return MetricRequest(metric.name, tuple(levels) if metric.per_level else (), params)


def _keys(cell):
    params = cell.source.params
    keys = {
        "process_family": cell.source.family,
        "series_length": params["n"],
        "H": params.get("H"),
    }
    if cell.contamination:
        keys["contamination_operator"] = cell.contamination.name
    if cell.correction:
        keys["preprocessing_operator"] = cell.correction.name
        keys["preprocessing_kind"] = cell.correction.operator.correction_kind
        keys["correction_target"] = cell.correction.operator.correction_target
    return keys


def _records(cells):
    first_unit, units, records, truths = {}, 0, [], []
    for stratum, cell in enumerate(cells):
        origin, replicates = cell.source, range(cell.size)
        if origin.identity not in first_unit:
            first_unit[origin.identity], units = units, units + cell.size
        clean = (
            Cell(origin, None, cell.correction).record_ids(replicates)
            if cell.contamination
            else None
        )
        raw = Cell(origin, cell.contamination).record_ids(replicates) if cell.correction else None
        known = origin.spec.truths
        for i, record in enumerate(cell.record_ids(replicates)):
            unit = first_unit[origin.identity] + i
            records.append(
                (record, stratum, unit, clean[i] if clean else "", raw[i] if raw else "")
            )
            truths += [(record, estimand.value, value) for estimand, value in known.items()]
    return (
        pd.DataFrame(
            records, columns=["record_id", "stratum", "unit", "clean_record_id", "raw_record_id"]
        ),
        pd.DataFrame(truths, columns=["record_id", "target_estimand", "target_value"]),
    )
