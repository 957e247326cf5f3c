"""From ``estimators`` to the estimators of a campaign, with variants and grids expanded."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Estimand, Kind, Mode, Role
from lrdbench.core.limits import MAX_ESTIMATORS
from lrdbench.core.parameters import Location, ParameterError
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.estimators.commands import UserCommand
from lrdbench.estimators.conda.environment import Environment
from lrdbench.estimators.conda.estimator import CondaCommand, CondaFunction
from lrdbench.estimators.configured import configure
from lrdbench.estimators.hypotheses.declaration import null_of
from lrdbench.estimators.plugins import find_method, installed
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.estimators.settings import SharedSettings
from lrdbench.manifest.components import grid_points, known_params, reporting
from lrdbench.manifest.document import Document
from lrdbench.manifest.model import Enrolled
from lrdbench.manifest.settings import EstimatorEntry, VariantEntry
from lrdbench.manifest.structure import entries
from lrdbench.records.cells import Cell

Rates = Sequence[float | None]
# Maps each parameter to its place in the manifest, and None to the place of the estimator.
Places = dict[str | None, Location]

_FOR_OWN_CODE = ("takes", "batched", "depends", "conda", "null_hypothesis")


def enrol(document: Document, base_dir: Path, rates: Rates, *, training: bool) -> list[Enrolled]:
    """Check and expand the estimators. Durations must suit each of the sampling ``rates``."""
    found: dict[str, Enrolled] = {}
    for where, entry in entries(document, ("estimators",), EstimatorEntry):
        named_by = next(key for key in ("function", "command", "name") if getattr(entry, key))
        with reporting(document, (*where, named_by)):
            plain = _plain(document, where, entry, _find_code(entry, base_dir))
            for places, enrolled in _expanded(document, where, plain):
                if enrolled.name in found:
                    message = "is enrolled twice; use variants to tell them apart"
                    document.error(places[None], f"{enrolled.name!r} {message}")
                enrolled = _with_model(document, places[None], enrolled, base_dir, training)
                found[enrolled.name] = _checked(document, places, enrolled, rates)
    return list(found.values())


def check_lengths(document: Document, estimators: list[Enrolled], cells: Sequence[Cell]) -> None:
    """Simulated series must suit each estimator's limit. Of recordings, at least one must."""
    lengths = [cell.spec.n - (cell.spec.kind is Kind.PATH) for cell in cells if cell.spec.n]
    for each in estimators if lengths and not document.problems else ():
        n = (max if each.simulated else min)(lengths)
        if not each.code and n > (most := each.method.max_length(each.params)):
            message = f"{each.name} takes at most {most:,} points, and these series have {n:,}"
            document.error(("estimators",), message)


def _find_code(entry: EstimatorEntry, base_dir: Path) -> UserFunction | UserCommand | None:
    if entry.function and entry.command:
        raise InputError("give function or command, not both")
    if entry.name in ESTIMATORS:
        if entry.function or entry.command:
            raise InputError(f"{entry.name} is a built-in estimator; give yours another name")
        return None
    if entry.conda:
        return _in_conda(entry, Environment.find(entry.conda, base_dir), base_dir)
    if entry.command:
        return UserCommand.find(entry.command, base_dir, entry.depends)
    if entry.function is None:
        find_method(entry.name)
    return UserFunction.find(entry.function or installed()[entry.name], base_dir, entry.depends)


def _in_conda(entry: EstimatorEntry, environment: Environment, base_dir: Path) -> CondaCommand:
    if entry.command:
        command = UserCommand.find(entry.command, base_dir, entry.depends, search_path=False)
        return CondaCommand.of(command, environment)
    if not entry.function:
        raise InputError("conda needs a function or a command to run")
    function = CondaFunction.locate(entry.function, base_dir, entry.depends, environment)
    return replace(function, batched=entry.batched)


def _plain(
    document: Document,
    where: Location,
    entry: EstimatorEntry,
    code: UserFunction | UserCommand | None,
) -> Enrolled:
    """The entry's estimator, before its parameters."""
    if code is None:
        method = ESTIMATORS[entry.name]
        family, estimand, null = method.family, method.estimand, method.null_hypothesis
        for key in _FOR_OWN_CODE:
            if getattr(entry, key) and (key, entry.null) != ("null_hypothesis", null):
                document.error((*where, key), "is for your own functions only")
    else:
        null = entry.null
        family, estimand = "plugin", Estimand.P_VALUE if null else Estimand.H
    estimand = estimand.common_scale
    with reporting(document, (*where, "target_estimand")):
        estimand = Estimand.parse(entry.target_estimand or estimand)
    if code and (estimand.role is Role.P_VALUE) != (null is not None):
        message = "a test needs both target_estimand: p_value and its null_hypothesis"
        document.error((*where, "target_estimand"), message)
    return Enrolled(
        name=entry.name,
        base_name=entry.name,
        variant=None,
        family=entry.family or family,
        estimand=estimand,
        params={},
        code=code,
        ci_levels=(),
        null_hypothesis=null,
        simulated=document.data.get("mode") != Mode.OBSERVATIONAL,
        entry=entry,
    )


def _expanded(
    document: Document, where: Location, plain: Enrolled
) -> Iterator[tuple[Places, Enrolled]]:
    """Each variant at each point of the grid."""
    entry, method = plain.entry, plain.method

    def known(at: Location, given: dict[str, Any]) -> tuple[dict[str, Any], Places]:
        kept = known_params(document, at, method, given, SharedSettings.model_fields)
        return kept, {key: (*at, key) for key in kept}

    shared, shared_places = known((*where, "params"), entry.params)
    grid, grid_places = known((*where, "grid"), entry.grid)
    points = grid_points(document, (*where, "grid"), grid, MAX_ESTIMATORS)
    variants: list[tuple[Location, VariantEntry | None]]
    variants = [((*where, "variants", i), each) for i, each in enumerate(entry.variants or ())]
    for place, variant in variants or [(where, None)]:
        own, own_places = known((*place, "params"), variant.params if variant else {})
        for key in grid.keys() & (shared | own).keys():
            document.error(grid_places[key], "is in params too; keep one of them")
        places: Places = {None: place, **shared_places, **own_places, **grid_places}
        for point in points:
            words = [variant.name] if variant else []
            label = ",".join(filter(None, [*words, grid_label(point)]))
            name = f"{plain.name}::{label}" if label else plain.name
            params = shared | own | point
            yield (
                places,
                replace(plain, name=name, variant=label or None, params=params, grid=point),
            )


def grid_label(point: dict[str, Any]) -> str:
    return ",".join(f"{key}={_spelt(value)}" for key, value in point.items())


def _spelt(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _with_model(
    document: Document, place: Location, enrolled: Enrolled, base_dir: Path, training: bool
) -> Enrolled:
    if enrolled.code or not (learner := enrolled.method.learner):
        return enrolled
    params = dict(enrolled.params)
    if training and not params.get("pretrained"):
        params.pop("model_path", None)
    elif isinstance(params.get("model_path"), str):
        params["model_path"] = str(base_dir / Path(params["model_path"]).expanduser())
    elif not learner.shipped:
        document.error(place, f"{enrolled.name} needs ml_training, enabled, or a model_path")
    return replace(enrolled, params=params)


def _checked(document: Document, places: Places, enrolled: Enrolled, rates: Rates) -> Enrolled:
    wanted = enrolled.estimand if enrolled.entry.target_estimand else None
    # If there are no records, another error says so; use any rate meanwhile.
    rates = (rates or [1e3]) if enrolled.has_units else [None]
    try:
        estimator, *_ = (
            configure(enrolled.method, enrolled.params, wanted, r, simulated=enrolled.simulated)
            for r in rates
        )
    except ParameterError as error:
        for key, message in error.faults:
            absent = (*places[None], *(("params", key[0]) if key else ()))
            at = places.get(str(key[0]), absent) if key else absent
            document.error(at, f"{error.owner}: {message}")
        return enrolled
    if enrolled.params.get("model_path") and estimator.shared.model_path:
        with reporting(document, places["model_path"]):
            _ = estimator.model
    if not enrolled.code:
        enrolled = replace(enrolled, null_hypothesis=null_of(enrolled.method, enrolled.params))
    levels = estimator.shared.ci_levels if estimator.has_intervals else ()
    return replace(enrolled, estimand=estimator.estimand, ci_levels=levels, sampling_rate=rates[0])
