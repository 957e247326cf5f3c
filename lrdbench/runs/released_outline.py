"""The outline of a run folder of release 0.1.0, which stored none, from its manifest and tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from lrdbench.core.estimands import Mode
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.evaluation.registry import METRICS
from lrdbench.manifest.document import Document
from lrdbench.manifest.metrics import requested_metrics
from lrdbench.manifest.outline import (
    CellOutline,
    EstimatorOutline,
    Expansion,
    SourceOutline,
    SpecOutline,
    StepOutline,
    cell_outline,
)
from lrdbench.manifest.settings import ManifestSettings, VariantEntry
from lrdbench.manifest.sources import benchmark_cells, training_cells
from lrdbench.runs import layout
from lrdbench.runs.folder import read_table


def rebuild_expansion(folder: Path, document: Document, settings: ManifestSettings) -> Expansion:
    # That release took functions for estimators alone. Expanding any other would import it.
    if _names_code({key: value for key, value in document.data.items() if key != "estimators"}):
        raise ValueError(f"it has no {layout.OUTLINE}")
    mode, seed = settings.mode, settings.seeds.global_seed
    if mode is Mode.OBSERVATIONAL:
        cells = tuple(_observed_cells(folder))
    else:
        simulated = benchmark_cells(document, mode, seed, folder)
        cells = tuple(cell_outline(cell, bounded=True) for cell in simulated)
    training = tuple(cell_outline(cell, False) for cell in training_cells(document, seed, folder))
    metrics = tuple(requested_metrics(document, mode, METRICS, (), folder)[0])
    document.raise_problems()
    estimators = tuple(_estimators(folder, settings))
    return Expansion(cells=cells, training_cells=training, estimators=estimators, metrics=metrics)


def _names_code(node: object) -> bool:
    if isinstance(node, dict):
        inner = (value for key, value in node.items() if key != "metadata")
        return "function" in node or any(map(_names_code, inner))
    return isinstance(node, list) and any(map(_names_code, node))


def _observed_cells(folder: Path) -> Iterator[CellOutline]:
    keys = ["preprocessing_operator", "preprocessing_severity"]
    strata = read_table(folder / layout.STRATA).reindex(columns=keys, fill_value="raw")
    records = read_table(folder / layout.RECORDS).join(strata, on="stratum").sort_values("stratum")
    for name, n, operator, severity in records[["record_id", "n", *keys]].to_numpy():
        label, step = f"{operator}({severity})", None
        if operator != "raw":
            step = StepOutline(identity=label, name=operator, params={}, severity=severity)
            name = name.removesuffix(f"::{label}")
        source = SourceOutline(identity=name, name=name)
        yield CellOutline(source=source, correction=step, size=1, spec=SpecOutline(n=n))


def _estimators(folder: Path, settings: ManifestSettings) -> Iterator[EstimatorOutline]:
    listed = pd.read_csv(folder / "tables/estimator_metadata.csv", dtype=str)
    estimates = read_table(folder / layout.ESTIMATES)
    lower = estimates.filter(regex="^ci_low_").rename(columns=lambda name: float(name[7:]))
    given = lower.notna().groupby(estimates["estimator_name"], observed=True).any()
    plain: list[VariantEntry | None] = [None]
    enrolled = [(e, variant) for e in settings.estimators for variant in e.variants or plain]
    for (entry, variant), row in zip(enrolled, listed.itertuples(), strict=True):
        name = f"{entry.name}::{variant.name}" if variant else entry.name
        yield EstimatorOutline(
            name=name,
            base_name=entry.name,
            variant=variant.name if variant else None,
            family=entry.family or row.family,
            target_estimand=row.target_estimand,
            params=entry.params | (variant.params if variant else {}),
            ci_levels=tuple(level for level in given if given.loc[name, level]),
            function=entry.function,
            learned=entry.name in ESTIMATORS and bool(ESTIMATORS[entry.name].learner),
        )
