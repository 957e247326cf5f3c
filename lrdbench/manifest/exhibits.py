"""The keys of ``report.tables`` and ``report.figures``, checked before anything is run."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from itertools import count
from typing import Any

from lrdbench.core.errors import unknown
from lrdbench.core.identity import slug
from lrdbench.core.parameters import Location, plain
from lrdbench.core.registry import Registry
from lrdbench.manifest.components import reporting
from lrdbench.manifest.document import Document
from lrdbench.manifest.mathematics import with_formulas
from lrdbench.manifest.model import Enrolled, MetricRequest
from lrdbench.manifest.report_keys import Exhibit, PaperFigure, PaperTable
from lrdbench.manifest.settings import Report
from lrdbench.manifest.structure import block, entries
from lrdbench.records.cells import Cell
from lrdbench.records.description import describe_cells
from lrdbench.records.sources import Simulated

# Values that differ in these are never averaged.
RESULT_KEYS = ("estimator", "metric", "level")
# The labels that the report gives strata.
LABEL_KEYS = ("process", "series", "transform", "contamination", "correction")
TRUTH_KEYS = ("H", "d", "beta")
OWN_LEVEL = "param_level"
_SPELLINGS = {"n": "series_length", "estimator_name": "estimator", "nominal": "level"}
_TITLES = {"series_length": "n", "process_family": "Process", OWN_LEVEL: "level"}
_TITLES |= {key: key.capitalize() for key in (*RESULT_KEYS, *LABEL_KEYS)}
_TITLES |= {"contamination_operator": "Contamination", "preprocessing_operator": "Correction"}


def key_title(key: str) -> str:
    return _TITLES.get(key, key.replace("true ", "True ", 1))


def table_key(written: str, strata: Collection[str] = ()) -> str:
    """Map ``level`` to ``nominal``, unless the design has a parameter named ``level``."""
    if written == "level" and written in strata:
        return OWN_LEVEL
    return _SPELLINGS.get(written, written)


def grid_columns(grids: Iterable[Mapping[str, Any]], strata: Collection[str]) -> dict[str, str]:
    """Each parameter of any estimator's grid -> its column, which must not be a stratum's."""
    taken = {*strata, *RESULT_KEYS, *LABEL_KEYS, *TRUTH_KEYS, *_SPELLINGS}
    return {key: f"estimator_{key}" if key in taken else key for grid in grids for key in grid}


def exhibit_names(listed: Sequence[Exhibit], reserved: Collection[str] = ()) -> list[str]:
    """Without a name an exhibit is called after its metric, and numbered if that is taken."""
    names, taken = [], {*reserved, *(each.name.lower() for each in listed if each.name)}
    for each in listed:
        stem = slug("-".join(each.metric)).replace("-", "_")
        free = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
        names.append(each.name or next(name for name in free if name not in taken))
        taken.add(names[-1].lower())
    return names


def reference_of(estimator: Any, reference: str, estimators: Sequence[Any]) -> str | None:
    """The one of that name, or else its only variant, or the one at the same point of its grid."""
    named = [each for each in estimators if each.name == reference]
    found = named or [each for each in estimators if each.base_name == reference]
    if len(found) > 1:
        found = [e for e in found if all(estimator.grid.get(k) == v for k, v in e.grid.items())]
    return found[0].name if len(found) == 1 else None


def exhibits(document: Document) -> list[tuple[Location, Exhibit]]:
    return [
        *entries(document, ("report", "tables"), PaperTable),
        *entries(document, ("report", "figures"), PaperFigure),
    ]


def check_exhibits(
    document: Document,
    cells: Sequence[Cell],
    estimators: Sequence[Enrolled],
    metrics: Sequence[MetricRequest],
    registry: Registry[Any],
    figures: Registry[Any],
) -> None:
    tables, report = exhibits(document), block(document, ("report",), Report)
    if not ((tables or (report and report.labels)) and cells and estimators and metrics):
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
    if report:
        _check_texts(document, report, values)
    names = {("figures", name) for name in figures.names()}
    for where, table in tables:
        if table.name and (where[1], table.name.lower()) in names:
            document.error((*where, "name"), f"the name {table.name!r} is taken")
        names.add((str(where[1]), (table.name or "").lower()))
        keys = _check_keys(document, where, table, values, grids.values())
        if name := table.relative_to:
            _check_reference(document, (*where, "relative_to"), name, table, estimators)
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


def _check_reference(
    document: Document, where: Location, name: str, table: Exhibit, estimators: Sequence[Enrolled]
) -> None:
    known = dict.fromkeys(name for each in estimators for name in (each.name, each.base_name))
    wanted = set(map(plain, table.where.get("estimator", known)))
    shown = (each for each in estimators if wanted & {each.name, each.base_name})
    if name not in known:
        document.error(where, unknown("estimator", name, known))
    elif lone := [each.name for each in shown if not reference_of(each, name, estimators)]:
        message = f"no one variant of {name} matches {lone[0]}; give the variant's whole name"
        document.error(where, message)


def _check_texts(
    document: Document, report: Report, values: Mapping[str, list[Any] | None]
) -> None:
    texts: dict[Location, str] = {
        ("report", "labels", name): label for name, label in report.labels.items()
    }
    texts |= {(*where, "caption"): each.caption or "" for where, each in exhibits(document)}
    for where, text in texts.items() if report.math else ():
        with reporting(document, where):
            with_formulas(text)
    # A step's label has its parameters after its name.
    known = {*values, *_SPELLINGS, "none"} | {
        text
        for key, own in values.items()
        for value in map(plain, own or ())
        for text in (value, f"{key}={value}", f"{key_title(key)}={value}")
    }
    estimators: dict[str, str] = {}
    for name, label in report.labels.items():
        if name.partition(" (")[0] not in known:
            close = "".join(
                f"; did you mean {near!r}?" for near in get_close_matches(name, known, 1)
            )
            document.warn(("report", "labels", name), f"names nothing in this study{close}")
        if name in (values["estimator"] or ()) and estimators.setdefault(label, name) != name:
            document.error(("report", "labels", name), f"is the label of {estimators[label]} too")


def _stratum_values(cells: Sequence[Cell]) -> dict[str, list[Any] | None]:
    """The values of each key; None for the labels, whose text the report decides."""
    found: dict[str, Any] = {}
    for description in describe_cells(cells):
        truths = {kind.symbol: v for kind, v in description.truths.items() if kind.is_memory}
        for key, value in (truths | description.keys).items():
            name = f"param_{key}" if key in RESULT_KEYS else table_key(key)
            found.setdefault(name, []).append(value)
    found["process" if isinstance(cells[0].source, Simulated) else "series"] = None
    if any(cell.source.chain for cell in cells):
        found["transform"] = None
    for key in ("contamination", "correction"):
        if any(getattr(cell, key) for cell in cells):
            found[key] = None
    return found


def _check_keys(
    document: Document,
    where: Location,
    table: Exhibit,
    values: Mapping[str, list[Any] | None],
    grids: Collection[str],
) -> set[str]:
    shown: list[str] = []
    key_of = partial(table_key, strata=["level"] if OWN_LEVEL in values else [])
    sides = {"rows": table.rows, "columns": table.columns, "average": table.average}
    if isinstance(table, PaperFigure):
        # The default colour gives way, where the estimators are along the axis or in panels.
        colour = [table.colour] if table.colour not in ("estimator", table.x) else []
        sides |= {"x": (table.x,), "colour": tuple(colour)}
    for side, named in sides.items():
        for key in map(key_of, named):
            if side == "average" and key == "all":
                continue
            if side == "average" and key in {*RESULT_KEYS, *grids}:
                document.error((*where, side), f"values are never averaged over {key}")
            elif key not in values:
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
    return {*shown, *map(key_of, table.where)} - set(map(key_of, table.average))
