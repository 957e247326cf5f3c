"""Check ``metrics``, ``leaderboards`` and ``uncertainty`` against each other and the mode."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lrdbench.core.errors import unknown
from lrdbench.core.estimands import Mode
from lrdbench.core.metric_traits import MetricTraits
from lrdbench.core.parameters import Location
from lrdbench.core.registry import Registry
from lrdbench.manifest.components import known_params, reporting
from lrdbench.manifest.document import Document
from lrdbench.manifest.model import Enrolled, MetricRequest
from lrdbench.manifest.precision import Precision
from lrdbench.manifest.settings import Leaderboard, MetricEntry, Uncertainty
from lrdbench.manifest.structure import block, entries
from lrdbench.records.cells import Cell


def requested_metrics(
    document: Document, mode: Mode | None, registry: Registry[Any], enrolled: Sequence[Enrolled]
) -> list[MetricRequest]:
    listed = list(entries(document, ("metrics",), MetricEntry))
    names = {entry.name for _, entry in listed}
    found: dict[str, MetricRequest] = {}
    for where, entry in listed:
        with reporting(document, where):
            metric: MetricTraits = registry[entry.name]
            if mode and mode not in metric.modes:
                modes = " and ".join(metric.modes)
                document.error(where, f"{entry.name} is for {modes}, not for {mode}")
            for missing in set(metric.needs) - names:
                document.error(where, f"{entry.name} needs {missing} in the list too")
            inherited = {level for _, e in listed if e.name in metric.needs for level in e.levels}
            if metric.per_level:
                _check_levels(document, (*where, "levels"), entry, enrolled)
            elif "levels" in entry.model_fields_set and set(entry.levels) != inherited:
                document.warn((*where, "levels"), f"has no effect on {entry.name}")
            given = known_params(document, where, metric, entry.model_extra or {}, ["levels"])
            levels = entry.levels if metric.per_level else ()
            request = MetricRequest(entry.name, levels, metric.resolve(given))
            earlier = found.setdefault(request.label, request)
            if earlier is request:
                continue
            if (
                levels
                and earlier.params == request.params
                and set(levels).isdisjoint(earlier.levels)
            ):
                found[request.label] = replace(earlier, levels=(*earlier.levels, *levels))
            else:
                document.error(where, f"{request.label} is listed twice; give one of them a label")
    return list(found.values())


def _check_levels(
    document: Document, where: Location, entry: MetricEntry, enrolled: Sequence[Enrolled]
) -> None:
    if len(set(entry.levels)) < len(entry.levels):
        document.error(where, "a level is repeated")
    for level in entry.levels:
        if lacking := [e.name for e in enrolled if e.ci_levels and level not in e.ci_levels]:
            names = ", ".join(lacking)
            document.warn(
                where, f"{entry.name} at {level} is empty for {names}: add it to ci_levels"
            )


def check_leaderboards(
    document: Document, mode: Mode | None, registry: Registry[Any], metrics: list[MetricRequest]
) -> None:
    declared = {request.label: request.name for request in metrics}
    if "coverage" in declared:
        declared["coverage_error"] = "coverage_error"
    names = set()
    for where, board in entries(document, ("leaderboards",), Leaderboard):
        components = board.component_metrics
        if board.name and board.name in names:
            document.error((*where, "name"), f"two leaderboards are named {board.name!r}")
        names.add(board.name)
        if mode and board.mode not in (None, mode):
            document.error((*where, "mode"), f"must be the manifest's mode, {mode}")
        for index, component in enumerate(components):
            place = (*where, "component_metrics", index)
            if component not in declared:
                document.error(place, _not_listed(component, declared, registry))
            elif not registry[declared[component]].can_rank:
                document.error(place, f"{component} cannot rank estimators")
            elif component in components[:index]:
                document.error(place, f"{component} is repeated")
        if set(board.weights) != set(components):
            document.error(
                (*where, "weights"), f"needs exactly these keys: {', '.join(components)}"
            )
        elif abs((total := sum(board.weights.values())) - 1) > 1e-6:
            document.error((*where, "weights"), f"must sum to 1, not {total:g}")
        rules = ["best_primary_metric", "none", *components]
        if board.tie_break_rule not in rules:
            document.error((*where, "tie_break_rule"), unknown("rule", board.tie_break_rule, rules))


def check_uncertainty(
    document: Document, registry: Registry[Any], metrics: list[MetricRequest]
) -> None:
    uncertainty = block(document, ("uncertainty",), Uncertainty)
    declared = {name: None for request in metrics for name in (request.name, request.label)}
    for key in ("metrics", "paired_metrics"):
        for index, name in enumerate(getattr(uncertainty, key, ())):
            if name not in declared:
                document.error(("uncertainty", key, index), _not_listed(name, declared, registry))
    if uncertainty and len(set(uncertainty.ci_levels)) < len(uncertainty.ci_levels):
        document.error(("uncertainty", "ci_levels"), "a level is repeated")


def check_precision(
    document: Document,
    mode: Mode | None,
    registry: Registry[Any],
    metrics: list[MetricRequest],
    cells: Sequence[Cell],
) -> None:
    given = document.data.get("precision") is not None
    rule = block(document, ("precision",), Precision) if given else None
    if rule is None:
        return
    declared = {request.label: request.name for request in metrics}
    if mode is Mode.OBSERVATIONAL:
        document.error(("precision",), "is for simulated series; recorded ones have no replicates")
    elif rule.metric not in declared:
        document.error(("precision", "metric"), _not_listed(rule.metric, declared, registry))
    elif declared[rule.metric] == "runtime":
        document.error(("precision", "metric"), "runtime varies, so the run could not be repeated")
    if (pilot := max((cell.size for cell in cells), default=0)) > rule.max_replicates:
        message = f"is {rule.max_replicates:,}, which is below the pilot's {pilot:,} replicates"
        document.error(("precision", "max_replicates"), message)


def _not_listed(name: str, declared: dict[str, Any], registry: Registry[Any]) -> str:
    if name in registry:
        return f"{name} is not among the manifest's metrics: {', '.join(declared)}"
    return unknown("metric", name, declared)
