"""Check ``report.tables`` against the study, before anything is run."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lrdbench.core.errors import unknown
from lrdbench.core.identity import slug
from lrdbench.core.parameters import Location, plain
from lrdbench.core.registry import Registry
from lrdbench.manifest.document import Document
from lrdbench.manifest.model import Enrolled, MetricRequest
from lrdbench.manifest.settings import PaperTable
from lrdbench.manifest.structure import entries
from lrdbench.records.cells import Cell
from lrdbench.records.description import describe_cells
from lrdbench.records.sources import Simulated

# Values that differ in these are never averaged.
RESULT_KEYS = ("estimator", "metric", "level")
# The labels that the report gives strata.
LABEL_KEYS = ("process", "series", "contamination", "correction")
TRUTH_KEYS = ("H", "d", "beta")
OWN_LEVEL = "param_level"
_SPELLINGS = {"n": "series_length", "estimator_name": "estimator", "nominal": "level"}


def table_key(written: str, strata: Collection[str] = ()) -> str:
    """Map ``level`` to ``nominal``, unless the design has a parameter named ``level``."""
    if written == "level" and written in strata:
        return OWN_LEVEL
    return _SPELLINGS.get(written, written)


def grid_columns(grids: Iterable[Mapping[str, Any]], strata: Collection[str]) -> dict[str, str]:
    """Each parameter of any estimator's grid -> its column, which must not be a stratum's."""
    taken = {*strata, *RESULT_KEYS, *LABEL_KEYS, *TRUTH_KEYS, *_SPELLINGS}
    return {key: f"estimator_{key}" if key in taken else key for grid in grids for key in grid}


def table_names(tables: Sequence[PaperTable]) -> list[str]:
    """Without a name a table is called after its metric, and numbered if that is taken."""
    names, taken = [], {table.name.lower() for table in tables if table.name}
    for table in tables:
        stem = slug("-".join(table.metric)).replace("-", "_")
        free = (f"{stem}_{n}" if n > 1 else stem for n in range(1, len(tables) + 2))
        names.append(table.name or next(name for name in free if name not in taken))
        taken.add(names[-1].lower())
    return names


def check_tables(
    document: Document,
    cells: Sequence[Cell],
    estimators: Sequence[Enrolled],
    metrics: Sequence[MetricRequest],
    registry: Registry[Any],
) -> None:
    tables = list(entries(document, ("report", "tables"), PaperTable))
    if not (tables and cells and estimators and metrics):
        return
    automatic = [metric for metric in registry if metric.automatic]
    metrics = [
        *metrics,
        *(
            replace(r, name=m.name, params={})
            for r in metrics
            for m in automatic
            if m.derived_from == r.name
        ),
    ]
    of_strata = _stratum_values(cells)
    grids = grid_columns((each.grid for each in estimators), of_strata)
    values: dict[str, list[Any] | None] = {
        "estimator": [name for each in estimators for name in (each.name, each.base_name)],
        "metric": [request.label for request in metrics],
        "level": [level for request in metrics for level in request.levels],
        **{col: [e.grid[key] for e in estimators if key in e.grid] for key, col in grids.items()},
        **of_strata,
    }
    names = set()
    for where, table in tables:
        if table.name and table.name.lower() in names:
            document.error((*where, "name"), f"two tables are named {table.name!r}")
        names.add(table.name and table.name.lower())
        keys = _check_keys(document, where, table, values)
        for label in table.metric:
            request = next((request for request in metrics if request.label == label), None)
            if request is None:
                listed = ", ".join(request.label for request in metrics)
                message = f"{label} is not among the manifest's metrics: {listed}"
                document.error((*where, "metric"), message)
            elif request.name in registry and not registry[request.name].by_stratum:
                for key in keys & of_strata.keys():
                    message = f"{label} has one value for the whole design, and none by {key}"
                    document.error((*where, "metric"), message)


def _stratum_values(cells: Sequence[Cell]) -> dict[str, list[Any] | None]:
    """The values of each key; None for the labels, whose text the report decides."""
    found: dict[str, Any] = {}
    for description in describe_cells(cells):
        truths = {kind.symbol: v for kind, v in description.truths.items() if kind.is_memory}
        for key, value in (truths | description.keys).items():
            name = f"param_{key}" if key in RESULT_KEYS else table_key(key)
            found.setdefault(name, []).append(value)
    found["process" if isinstance(cells[0].source, Simulated) else "series"] = None
    for key in ("contamination", "correction"):
        if any(getattr(cell, key) for cell in cells):
            found[key] = None
    return found


def _check_keys(
    document: Document, where: Location, table: PaperTable, values: Mapping[str, list[Any] | None]
) -> set[str]:
    shown: list[str] = []
    key_of = partial(table_key, strata=["level"] * (OWN_LEVEL in values))
    for side in ("rows", "columns"):
        for key in map(key_of, getattr(table, side)):
            if key not in values:
                document.error((*where, side), unknown("key", key, values))
            elif key in shown:
                document.error((*where, side), f"{key} is used twice")
            shown.append(key)
    for written, wanted in table.where.items():
        place, key = (*where, "where", written), key_of(written)
        if key not in values:
            document.error(place, unknown("key", key, values))
        elif (known := values[key]) is None:
            keys = "process_family, contamination_operator, preprocessing_operator or a label"
            document.error(place, f"{key} is for rows and columns; choose strata by {keys}")
        else:
            choices = dict.fromkeys(map(plain, known))
            for value in (value for value in map(plain, wanted) if value not in choices):
                document.error(place, unknown(f"value of {key}", value, choices))
    return {*shown, *map(key_of, table.where)}
