"""The ``strata``, ``records`` and ``truths`` tables of a run."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.core.identity import file_stem
from lrdbench.core.text_dtype import TEXT_DTYPE
from lrdbench.records.cells import Cell
from lrdbench.records.description import Description, describe_cells
from lrdbench.records.sources import Observed
from lrdbench.store.shards import strict_json

_TRUTH_COLUMNS = {
    "record_id": TEXT_DTYPE,
    "target_estimand": "category",
    "target_value": "float64",
    "process_family": "category",
    "is_primary": "bool",
    "notes": "category",
}


@dataclass(frozen=True)
class Order:
    """The order of records: by source and replicate, each followed by its copies.

    Replicate r of cell c is row ``first[c] + r * copies``.
    """

    first: np.ndarray
    copies: int
    size: int

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> "Order":
        copies = sum(cell.source is cells[0].source for cell in cells)
        sizes = np.array([cell.size for cell in cells[::copies]]) * copies
        first = (np.cumsum(sizes) - sizes)[:, None] + np.arange(copies)
        return cls(first.ravel(), copies, int(sizes.sum()))

    def rows(self, cell: Any, replicate: Any) -> Any:
        return self.first[cell] + replicate * self.copies


def record_tables(cells: Sequence[Cell], values_file: str | None) -> dict[str, pd.DataFrame]:
    """``values_file`` is the one file of all series: "" if none is kept, None for a file each."""
    described = describe_cells(cells)
    order = Order.of(cells)
    stratum = np.empty(order.size, dtype=np.int32)
    own = np.empty((order.size, 4), dtype=object)
    for index, (cell, description) in enumerate(zip(cells, described, strict=True)):
        rows = order.rows(index, np.arange(cell.size))
        stratum[rows] = index
        own[rows] = _own_columns(cell, description)
    ids, clean_ids, raw_ids, annotations = (pd.array(column, dtype=TEXT_DTYPE) for column in own.T)

    shared = pd.DataFrame([_shared_columns(*pair) for pair in zip(cells, described, strict=True)])
    records = typed(shared).take(stratum).reset_index(drop=True)
    records.insert(0, "record_id", ids)
    paths = (
        [f"raw/values/{file_stem(name)}.npy" for name in ids]
        if values_file is None
        else values_file
    )
    records.insert(records.columns.get_loc("n") + 1, "values_path", paths)
    kind, warnings = records.pop("kind"), records.pop("warnings")
    replicate = (np.arange(order.size) - order.first[stratum]) // order.copies
    records = records.assign(
        annotations_json=annotations,
        kind=kind,
        replicate=replicate,
        warnings=warnings,
        stratum=stratum,
        unit=_units(cells, order)[stratum] + replicate,
        clean_record_id=clean_ids,
        raw_record_id=raw_ids,
    )
    strata = typed(pd.DataFrame([each.keys for each in described], dtype=object))
    return {
        "strata": strata.rename(columns={"n": "series_length"}),
        "truths": _truths(described, records),
        "records": records,
    }


def _units(cells: Sequence[Cell], order: Order) -> np.ndarray:
    """The first unit of each cell. The copies and the windows of a series share its unit."""
    first: dict[str, int] = {}
    count = 0
    for cell in cells[:: order.copies]:
        if first.setdefault(cell.source.origin, count) == count:
            count += cell.size
    return np.array([first[cell.source.origin] for cell in cells])


def _own_columns(cell: Cell, description: Description) -> list[tuple[Any, ...]]:
    replicates = range(cell.size)
    ids = cell.record_ids(replicates)
    links: dict[str, list[str]] = {}
    if cell.contamination:
        links["clean_record_id"] = Cell(cell.source, None, cell.correction).record_ids(replicates)
    if cell.correction:
        links["raw_record_id"] = Cell(cell.source, cell.contamination).record_ids(replicates)
    if {"stress_role", "preprocessing_role"} & set(description.keys):
        links["pair_group_id"] = Cell(cell.source).record_ids(replicates)
    shared = strict_json(description.annotations)
    annotations = [shared] * cell.size
    if links:
        base = json.loads(shared)
        annotations = [
            json.dumps(
                base | dict(zip(links, row, strict=True)), sort_keys=True, ensure_ascii=False
            )
            for row in zip(*links.values(), strict=True)
        ]
    absent = [None] * cell.size
    parents = links.get("clean_record_id", absent), links.get("raw_record_id", absent)
    return list(zip(ids, *parents, annotations, strict=True))


def _shared_columns(cell: Cell, description: Description) -> dict[str, Any]:
    series = cell.source.series if isinstance(cell.source, Observed) else None
    noted = description.annotations
    notes = [*series.warnings, *([series.unusable] if series.unusable else [])] if series else []
    return {
        "source_type": description.source_type,
        "source_name": description.source_name,
        "n": cell.spec.n,
        "truth_family": description.truth_family,
        "target_estimand": description.keys.get("target_estimand"),
        "target_value": description.keys.get("target_value", np.nan),
        "source_sha256": noted.get("source_sha256"),
        "sampling_rate": cell.spec.sampling_rate or np.nan,
        **{f"qc_{name}": value for name, value in (series.qc if series else {}).items()},
        "kind": cell.spec.kind.value,
        "warnings": "|".join(notes),
    }


def typed(frame: pd.DataFrame) -> pd.DataFrame:
    """Give each column one type: numbers, switches, or else text."""
    return pd.DataFrame({name: _one_type(frame[name]) for name in frame})


def _one_type(column: pd.Series) -> pd.Series:
    if column.dtype != object:
        return column
    found = pd.api.types.infer_dtype(column, skipna=True)
    if found == "integer":
        return column.astype("Int64" if column.isna().any() else "int64")
    if found in ("floating", "mixed-integer-float") and column.notna().any():
        return column.astype("float64")
    if found == "boolean":
        return column.astype("boolean")
    text = column.map(lambda v: v if isinstance(v, str) else strict_json(v), na_action="ignore")
    return text.astype(TEXT_DTYPE)


def _truths(described: Sequence[Description], records: pd.DataFrame) -> pd.DataFrame:
    by_stratum = pd.DataFrame(
        [
            (stratum, estimand.value, value, each.truth_family, rank == 0, _note(value))
            for stratum, each in enumerate(described)
            for rank, (estimand, value) in enumerate(each.truths.items())
        ],
        columns=["stratum", *list(_TRUTH_COLUMNS)[1:]],
    ).astype({"stratum": "int32"})
    truths = records[["record_id", "stratum"]].merge(by_stratum, on="stratum")
    return truths[list(_TRUTH_COLUMNS)].astype(_TRUTH_COLUMNS)


def _note(value: float | None) -> str:
    return "this process has no finite value of it" if value is None else ""
