"""What is said of a cell's records in tables: stratum keys, annotations and truths."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from lrdbench.core.estimands import Estimand
from lrdbench.records.cells import Cell
from lrdbench.records.chain import Step, chain_text
from lrdbench.records.sources import Observed, Simulated

# The labels that are strata wherever they come from.
LABELS = ("subject", "session", "channel", "condition", "segment_id")
# A user's parameter may have any name, but not that of a column which it would stand beside.
_RESULT_COLUMNS = frozenset(
    "value mcse nominal stratum aggregation record_id estimator_name metric_name scope point "  # noqa: SIM905
    "truth stderr valid ci_low ci_high seed kind unit replicate warnings series_length scenario "
    "transform process_family target_estimand target_value missing_reason failure_reason "
    "difference better paired".split()
)
_OUR_KEYS = re.compile(
    r"n|qc|labels|metadata|series|estimator|sampling_rate|runtime_seconds|failure_reason"
    r"|(source|series|window|value|time|missing|original|retained|stress|contamination"
    r"|preprocessing|correction|qc)_\w+|window"
)


@dataclass(frozen=True)
class Description:
    source_type: str
    source_name: str
    truth_family: str | None
    truths: dict[Estimand, float | None]
    keys: dict[str, Any]
    # Those that all records of the cell share.
    annotations: dict[str, Any]


def describe_cells(cells: Sequence[Cell]) -> list[Description]:
    """An operator's parameter keeps its bare name as a key, unless an earlier stage uses it."""
    stressed = any(cell.contamination for cell in cells)
    corrected = any(cell.correction for cell in cells)
    of_sources = {key for cell in cells for key in _own_keys(cell.source)} | {"H", "d", "beta"}
    of_copies = {key for cell in cells if cell.contamination for key in cell.contamination.params}
    described = []
    for cell in cells:
        source = _describe_source(cell)
        roles: dict[str, Any] = {}
        if stressed:
            roles |= _stress_keys(cell.contamination)
            roles |= _parameter_keys(cell.contamination, "contamination", of_sources)
        if corrected:
            roles |= _correction_keys(cell.correction)
            roles |= _parameter_keys(cell.correction, "preprocessing", of_sources | of_copies)
        kind, name = source.source_type, source.source_name
        if cell.steps:
            kind = "preprocessed" if cell.correction else "contaminated"
            name = f"{kind}:{cell.steps[-1].name}"
        keys, annotations = source.keys | roles, source.annotations | roles
        described.append(
            Description(kind, name, source.truth_family, source.truths, keys, annotations)
        )
    return described


def _own_keys(source: Simulated | Observed) -> tuple[str, ...]:
    own = (*LABELS, *source.series.labels) if isinstance(source, Observed) else source.params
    return (*own, *source.window)


def _describe_source(cell: Cell) -> Description:
    source = cell.source
    steps = {"transform": chain_text(source.chain)} if source.chain else {}
    if isinstance(source, Observed):
        noted = source.series.annotations
        origin = {"source_kind": source.source_kind, "series_index": source.index}
        keys = origin | {key: noted[key] for key in ("source_path", *LABELS) if key in noted}
        keys |= {key: noted[key] for key in source.series.labels}
        keys |= source.window
        annotations = {**noted, **origin, **steps, **source.window}
        return Description("observational", source.series.source_name, None, {}, keys, annotations)
    process = source.process
    keys = {"process_family": source.family, **process.keys}
    keys |= {_column(k): value for k, value in source.params.items() if value not in (None, ())}
    stated = {"scenario": source.scenario, "sampling_rate": source.sampling_rate}
    keys |= {key: value for key, value in stated.items() if value} | steps | dict(source.window)
    truths = dict(cell.spec.truths)
    estimand, value = next(iter(truths.items()), (Estimand.H, None))
    name = process.source_name or source.family
    return Description(
        "synthetic",
        name,
        process.truth_family or name,
        truths,
        keys | {"target_estimand": estimand.value, "target_value": value},
        keys | dict(process.annotations),
    )


def label_column(name: str) -> str:
    """The column of a label from a path or a table of participants, which must be no other's."""
    return f"label_{name}" if name in _RESULT_COLUMNS or _OUR_KEYS.fullmatch(name) else name


def _column(parameter: str) -> str:
    return f"param_{parameter}" if parameter in _RESULT_COLUMNS else parameter


def _stress_keys(step: Step | None) -> dict[str, Any]:
    names = ("contamination_operator", "contamination_family", "contamination_severity")
    if step is None:
        return dict.fromkeys(("stress_role", *names), "clean")
    values = (step.name, step.operator.family, step.severity)
    return {"stress_role": "contaminated", **dict(zip(names, values, strict=True))}


def _correction_keys(step: Step | None) -> dict[str, Any]:
    names = [f"preprocessing_{name}" for name in ("role", "operator", "family", "kind", "severity")]
    names.append("correction_target")
    if step is None:
        return dict.fromkeys(names, "raw")
    traits = step.operator
    values = ("corrected", step.name, traits.family, traits.correction_kind, step.severity)
    return dict(zip(names, (*values, traits.correction_target), strict=True))


def _parameter_keys(step: Step | None, stage: str, taken: Collection[str]) -> dict[str, Any]:
    params = step.params.items() if step else ()
    return {
        f"{stage}_{k}" if k in taken else _column(k): value
        for k, value in params
        if value is not None
    }
