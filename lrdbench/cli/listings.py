"""The ``list-*`` commands, which read the registries."""

import json
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any

import typer

app = typer.Typer()


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="Lines of text, or a JSON list.")]


def _show(rows: Sequence[dict[str, Any]], form: Format, lines: Sequence[str] = ()) -> None:
    text = lines or [row["name"] for row in rows]
    print(json.dumps(rows, indent=2) if form is Format.JSON else "\n".join(text))


def _summaries(registry: Any) -> list[dict[str, Any]]:
    return [{"name": each.name, "summary": each.doc.partition("\n")[0]} for each in registry]


@app.command()
def list_suites(form: FormatOption = Format.TEXT) -> None:
    """List the ready-made studies. Run one with `lrdbench run NAME`."""
    from lrdbench.core.bundle import suites

    _show([{"name": name, "path": str(path)} for name, path in suites().items()], form)


@app.command()
def list_estimators(form: FormatOption = Format.TEXT) -> None:
    """List the built-in estimators, and those that installed packages register."""
    from lrdbench.estimators.plugins import installed
    from lrdbench.estimators.registry import ESTIMATORS

    plugins = [{"name": name, "summary": where} for name, where in installed().items()]
    _show(sorted(_summaries(ESTIMATORS) + plugins, key=lambda row: row["name"]), form)


@app.command()
def list_preprocessing(form: FormatOption = Format.TEXT) -> None:
    """List the corrections that a manifest's preprocessing block can use."""
    from lrdbench.records.registry import PREPROCESSING

    _show(_summaries(PREPROCESSING), form)


@app.command()
def list_metrics(form: FormatOption = Format.TEXT) -> None:
    """List the metrics: name, symbol, need for a truth, modes, averaging, and best direction."""
    from lrdbench.evaluation.registry import METRICS

    rows: list[dict[str, Any]] = [
        {
            "name": metric.name,
            "symbol": metric.symbol,
            "requires_truth": metric.requires_truth,
            "admissible_modes": [mode.value for mode in metric.modes],
            "aggregation_rule": metric.aggregation_rule,
            "optimisation_direction": "maximise" if metric.maximise else "minimise",
            "unit": metric.unit,
            "null_policy": metric.null_policy,
        }
        for metric in METRICS
    ]
    lines = [
        "\t".join(
            [
                row["name"],
                row["symbol"],
                "truth" if row["requires_truth"] else "truth_free",
                ",".join(row["admissible_modes"]),
                row["aggregation_rule"],
                row["optimisation_direction"],
            ]
        )
        for row in rows
    ]
    _show(rows, form, lines)
