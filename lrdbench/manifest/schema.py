"""The JSON Schema of a manifest, for editors: the settings, plus each component's parameters."""

from collections.abc import Callable, Iterable
from typing import Any

from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import Settings
from lrdbench.core.registry import Component
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.estimators.settings import SharedSettings
from lrdbench.manifest.peer_keys import PEER_PARAMETERS
from lrdbench.manifest.resolve import Catalogue
from lrdbench.manifest.settings import ManifestSettings
from lrdbench.records.registry import ALL_OPERATORS, GENERATORS

Schema = dict[str, Any]


def manifest_schema(known: Catalogue) -> Schema:
    schema = ManifestSettings.model_json_schema()
    defs = schema["$defs"]
    defs["SharedSettings"] = SharedSettings.model_json_schema()
    shared = {
        k: {"$ref": f"#/$defs/SharedSettings/properties/{k}"} for k in SharedSettings.model_fields
    }

    def estimator_rule(method: Component) -> Schema:
        defs[f"{method.name}Params"] = _closed(_properties(method) | shared)
        params = {"params": {"$ref": f"#/$defs/{method.name}Params"}}
        return {"properties": params | {"variants": {"items": {"properties": params}}}}

    def grid_rule(owner: Component, **extra: Schema) -> Schema:
        axes = {key: _axis(value) for key, value in (_properties(owner) | extra).items()}
        required = [key for key, field in owner.schema.model_fields.items() if field.is_required()]
        return {"properties": {"params": _closed(axes) | {"required": required}}}

    def step_rule(step: Component) -> Schema:
        return {"properties": {"params": _closed(_properties(step))}}

    def metric_rule(metric: Component) -> Schema:
        return _closed(_properties(metric) | {"name": {}, "levels": {}})

    _add_choices(defs["GeneratorEntry"], "family", GENERATORS, grid_rule)
    operators = [operator for registry in ALL_OPERATORS for operator in registry]
    _add_choices(defs["StepEntry"], "name", operators, step_rule)
    _add_choices(defs["OperatorEntry"], "name", operators, lambda o: grid_rule(o, severity={}))
    _add_choices(defs["MetricEntry"], "name", known.metrics, metric_rule)
    _add_choices(defs["EstimatorEntry"], "name", ESTIMATORS, estimator_rule)
    entry = defs["EstimatorEntry"]["properties"]
    installed = defs["EstimatorEntry"]["else"]["properties"]  # estimators have any name
    installed["name"] = {"anyOf": [installed["name"], {"type": "string"}]}
    estimands = [name for each in Estimand.named() for name in (each.value, each.symbol)]
    entry["target_estimand"]["examples"] = list(dict.fromkeys(estimands))
    for key, model in (("estimators", "EstimatorEntry"), ("metrics", "MetricEntry")):
        listed = schema["properties"][key]
        listed["items"] = {
            "anyOf": [{"$ref": f"#/$defs/{model}/else/properties/name"}, listed["items"]]
        }
    step = {
        "anyOf": [{"$ref": "#/$defs/StepEntry/else/properties/name"}, {"$ref": "#/$defs/StepEntry"}]
    }
    for model in (each for each in defs.values() if "transform" in each.get("properties", ())):
        described = {"description": model["properties"]["transform"]["description"]}
        model["properties"]["transform"] = described | {
            "anyOf": [step, {"type": "array", "items": step}]
        }
    for exhibit in (defs[name]["properties"] for name in ("PaperTable", "PaperFigure")):
        for key in ("metric", "rows", "columns", "average"):
            exhibit[key] = {"description": exhibit[key]["description"]} | _axis({"type": "string"})
        exhibit["where"]["additionalProperties"] = True
    figures = {"type": "array", "items": {"enum": known.figures.names()}}
    defs["Report"]["properties"]["figure_set"]["anyOf"][0] = figures
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return header | _without_titles(schema) | {"title": "lrdbench manifest"}


def _add_choices(
    entry: Schema, key: str, choices: Iterable[Component], rule: Callable[[Component], Schema]
) -> None:
    listed = list(choices)
    # With a function of the user's, any name will do.
    entry["if"] = {"required": ["function"], "type": "object"}
    entry["else"] = {"properties": {key: {"enum": [choice.name for choice in listed]}}}
    entry["allOf"] = [
        {"if": {"properties": {key: {"const": choice.name}}}, "then": rule(choice)}
        for choice in listed
    ]


def _properties(component: Component) -> Schema:
    model: type[Settings] = component.schema
    found = model.model_json_schema().get("properties", {})
    peers = PEER_PARAMETERS.get(component.name, {}).items()
    inert = {"description": "Has no effect."}
    return found | {theirs: found[ours] if ours else inert for theirs, ours in peers}


def _closed(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _axis(value: Schema) -> Schema:
    return {"anyOf": [value, {"type": "array", "items": value, "minItems": 1}]}


def _without_titles(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _without_titles(value) for key, value in node.items() if key != "title"}
    return [_without_titles(item) for item in node] if isinstance(node, list) else node
