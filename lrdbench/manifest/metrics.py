"""Check ``metrics``, ``leaderboards`` and ``uncertainty`` against each other and the mode."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lrdbench.core.errors import InputError, unknown
from lrdbench.core.estimands import Mode, Role
from lrdbench.core.metric_traits import MetricTraits
from lrdbench.core.parameters import Location
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.core.registry import Registry
from lrdbench.manifest.components import known_params, reporting
from lrdbench.manifest.document import Document
from lrdbench.manifest.exhibits import exhibits
from lrdbench.manifest.model import Enrolled, MetricRequest
from lrdbench.manifest.precision import Precision
from lrdbench.manifest.settings import Leaderboard, MetricEntry, Uncertainty
from lrdbench.manifest.structure import block, entries
from lrdbench.records.cells import Cell

_FOR_OWN_CODE = ("params", "depends", "maximise", "ideal", "roles", "resamples")


def requested_metrics(
    document: Document,
    mode: Mode | None,
    registry: Registry[Any],
    enrolled: Sequence[Enrolled],
    base_dir: Path,
) -> tuple[list[MetricRequest], dict[str, UserFunction]]:
    """The requests, and by label the code of those that are users' functions."""
    listed = list(entries(document, ("metrics",), MetricEntry))
    listed += _named_elsewhere(document, registry, [entry for _, entry in listed])
    roles = {each.estimand.role for each in enrolled}
    found: dict[str, MetricRequest] = {}
    code: dict[str, UserFunction] = {}
    for where, entry in listed:
        with reporting(document, where):
            if entry.function:
                if entry.name.partition(":")[0] in registry:
                    raise InputError(f"{entry.name} is a built-in metric; give yours another name")
                function = UserFunction.find(entry.function, base_dir, entry.depends)
                request = _own_request(entry, function, roles)
                code[request.label], applies_to = function, request.roles
            else:
                metric: MetricTraits = registry[entry.name]
                _check_fit(document, where, entry, metric, mode, [e for _, e in listed])
                request, applies_to = _request(document, where, entry, metric), metric.roles
            if Role.P_VALUE not in applies_to:
                _check_levels(document, (*where, "levels"), request, enrolled)
            if roles and roles.isdisjoint(applies_to) and Role.P_VALUE in {*roles, *applies_to}:
                kinds = " or ".join(applies_to)
                document.warn(where, f"{entry.name} is empty: no estimator gives a {kinds}")
            _add(document, where, found, request)
    return list(found.values()), code


def _named_elsewhere(
    document: Document, registry: Registry[Any], listed: Sequence[MetricEntry]
) -> list[tuple[Location, MetricEntry]]:
    """A built-in metric that ``precision`` or an exhibit names need not be listed too."""
    places: dict[str, Location] = {}
    if rule := block(document, ("precision",), Precision):
        places[rule.metric] = ("precision", "metric")
    for where, table in exhibits(document):
        for name in table.metric:
            places.setdefault(name, (*where, "metric"))
    known = {entry.name for entry in listed if not (entry.model_extra or {}).get("label")}
    return [
        (where, MetricEntry(name=name))
        for name, where in places.items()
        if name in registry and name not in known
    ]


def _check_fit(
    document: Document,
    where: Location,
    entry: MetricEntry,
    metric: MetricTraits,
    mode: Mode | None,
    listed: Sequence[MetricEntry],
) -> None:
    """Whether a built-in metric suits the mode, the other metrics and the keys of its entry."""
    if mode and mode not in metric.modes:
        document.error(where, f"{entry.name} is for {' and '.join(metric.modes)}, not for {mode}")
    for missing in set(metric.needs) - {other.name for other in listed}:
        document.error(where, f"{entry.name} needs {missing} in the list too")
    for key in entry.model_fields_set.intersection(_FOR_OWN_CODE):
        hint = "; a built-in's parameters stand beside its name" if key == "params" else ""
        document.unknown_key((*where, key), f"{key} is for a metric with a function{hint}")
    if "levels" in entry.model_fields_set:
        inherited = {level for e in listed if e.name in metric.needs for level in e.levels}
        if metric.level_key != "levels":
            document.error((*where, "levels"), f"{entry.name} takes {metric.level_key}")
        elif not metric.per_level and set(entry.levels) != inherited:
            document.warn((*where, "levels"), f"has no effect on {entry.name}")


def _request(
    document: Document, where: Location, entry: MetricEntry, metric: MetricTraits
) -> MetricRequest:
    given = known_params(document, where, metric, entry.model_extra or {}, ["levels"])
    params = metric.resolve(given)
    levels = params.pop(metric.level_key, entry.levels) if metric.per_level else ()
    levels = (levels,) if isinstance(levels, float) else tuple(levels)
    if len(set(levels)) < len(levels):
        document.error((*where, metric.level_key), "a level is repeated")
    return MetricRequest(entry.name, levels, params)


def _own_request(entry: MetricEntry, function: UserFunction, roles: set[Role]) -> MetricRequest:
    beside = dict(entry.model_extra or {})
    if twice := beside.keys() & entry.params.keys():
        raise InputError(f"{', '.join(sorted(twice))} is given both beside name and in params")
    if entry.maximise is not None and entry.ideal is not None:
        raise InputError("give maximise or ideal, not both")
    given = beside | entry.params
    params = function.load().resolve(entry.name, given, ["label"])
    return MetricRequest(
        entry.name,
        tuple(dict.fromkeys(entry.levels)) if "levels" in entry.model_fields_set else (),
        params | {key: str(given[key]) for key in given.keys() & {"label"}},
        function=entry.function,
        maximise=entry.maximise,
        ideal=entry.ideal,
        code_key=function.provenance.key,
        roles=tuple(entry.roles or ([Role.VALUE] if Role.VALUE in roles else sorted(roles))),
        resamples=entry.resamples,
    )


def _add(
    document: Document, where: Location, found: dict[str, MetricRequest], request: MetricRequest
) -> None:
    """Entries that differ only in their levels are one request."""
    earlier = found.setdefault(request.label, request)
    if earlier is request:
        return
    alike = replace(earlier, levels=()) == replace(request, levels=())
    if (
        alike
        and request.levels
        and earlier.levels
        and set(request.levels).isdisjoint(earlier.levels)
    ):
        found[request.label] = replace(earlier, levels=(*earlier.levels, *request.levels))
    else:
        document.error(where, f"{request.label} is listed twice; give one of them a label")


def _check_levels(
    document: Document, where: Location, entry: MetricRequest, enrolled: Sequence[Enrolled]
) -> None:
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
    declared |= {m.name: m.name for m in registry if m.derived_from in declared.values()}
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
            elif declared[component] in registry and not registry[declared[component]].can_rank:
                hint = (
                    "; a test that always rejects would win"
                    if component == "empirical_power"
                    else ""
                )
                document.error(place, f"{component} cannot rank estimators{hint}")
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
    declared |= {m.name: None for m in registry if m.automatic and m.derived_from in declared}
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
