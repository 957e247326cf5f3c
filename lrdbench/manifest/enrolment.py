"""From ``estimators`` to the estimators of a campaign, variants expanded."""

from dataclasses import replace
from pathlib import Path

from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Location, ParameterError
from lrdbench.estimators.plugins import anchor, find_method, installed, load_function, wrap
from lrdbench.estimators.registry import ESTIMATORS, Method
from lrdbench.estimators.settings import SharedSettings
from lrdbench.manifest.components import known_params, reporting
from lrdbench.manifest.document import Document
from lrdbench.manifest.model import Enrolled
from lrdbench.manifest.settings import EstimatorEntry
from lrdbench.manifest.structure import entries


def enrol(document: Document, base_dir: Path, *, training: bool) -> list[Enrolled]:
    found: dict[str, Enrolled] = {}
    for where, entry in entries(document, ("estimators",), EstimatorEntry):
        with reporting(document, (*where, "function" if entry.function else "name")):
            method, function = _find(entry, base_dir)
            if entry.takes and function is None:
                document.error((*where, "takes"), "is for your own functions only")
            estimand = method.estimand.common_scale
            with reporting(document, (*where, "target_estimand")):
                estimand = Estimand.parse(entry.target_estimand or estimand)
            plain = Enrolled(
                name=entry.name,
                base_name=entry.name,
                variant=None,
                family=entry.family or method.family,
                estimand=estimand,
                params=_known(document, where, method, entry.params),
                function=function,
                ci_levels=(),
                entry=entry,
            )
            for place, enrolled in _variants(document, where, plain):
                if enrolled.name in found:
                    message = (
                        f"{enrolled.name!r} is enrolled twice; use variants to tell them apart"
                    )
                    document.error(place, message)
                found[enrolled.name] = _checked(
                    document, where, place, enrolled, base_dir, training
                )
    return list(found.values())


def _find(entry: EstimatorEntry, base_dir: Path) -> tuple[Method, str | None]:
    if entry.function is None:
        return find_method(entry.name), None if entry.name in ESTIMATORS else installed()[
            entry.name
        ]
    if entry.name in ESTIMATORS:
        raise InputError(f"{entry.name} is a built-in estimator; give yours another name")
    function = anchor(entry.function, base_dir)
    return wrap(load_function(function), entry.name), function


def _known(document: Document, where: Location, method: Method, params: dict) -> dict:
    return known_params(document, (*where, "params"), method, params, SharedSettings.model_fields)


def _variants(
    document: Document, where: Location, plain: Enrolled
) -> list[tuple[Location, Enrolled]]:
    expanded = []
    for index, variant in enumerate(plain.entry.variants or ()):
        place = (*where, "variants", index)
        params = {**plain.params, **_known(document, place, plain.method, variant.params)}
        name = f"{plain.name}::{variant.name}"
        expanded.append((place, replace(plain, name=name, variant=variant.name, params=params)))
    return expanded or [(where, plain)]


def _checked(
    document: Document,
    entry_place: Location,
    place: Location,
    enrolled: Enrolled,
    base_dir: Path,
    training: bool,
) -> Enrolled:
    params = dict(enrolled.params)
    if enrolled.method.learner and training:
        params.pop("model_path", None)
    elif enrolled.method.learner and isinstance(params.get("model_path"), str):
        params["model_path"] = str(base_dir / Path(params["model_path"]).expanduser())
    elif enrolled.method.learner:
        document.error(place, f"{enrolled.name} needs ml_training, enabled, or a model_path")
    enrolled = replace(enrolled, params=params)
    try:
        estimator = enrolled.build()
    except ParameterError as error:
        for key, message in error.faults:
            inherited = key and enrolled.entry.params.get(str(key[0]), ...) is params.get(
                str(key[0])
            )
            at = (*(entry_place if inherited else place), *(("params", key[0]) if key else ()))
            document.error(at, f"{error.owner}: {message}")
        return enrolled
    if estimator.shared.model_path:
        with reporting(document, (*place, "params", "model_path")):
            _ = estimator.model
    levels = estimator.shared.ci_levels if estimator.has_intervals else ()
    return replace(enrolled, ci_levels=levels)
