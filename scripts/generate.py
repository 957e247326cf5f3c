"""Write the files that follow from the code: the manifest schema and the reference pages.

Run ``make generate`` after changing a setting, an estimator, a generator, an operator, a metric,
a figure or a suite. A test fails while any of them is out of date.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pybtex.database import parse_string
from pybtex.style.formatting.plain import Style

from lrdbench.campaign.loading import CATALOGUE, load_manifest
from lrdbench.core.bundle import MANIFEST_SCHEMA, ROOT, suites
from lrdbench.core.citations import entries
from lrdbench.core.parameters import Settings
from lrdbench.core.registry import Component
from lrdbench.estimators.checks.notes import NOTES
from lrdbench.estimators.registry import ESTIMATORS
from lrdbench.estimators.settings import SharedSettings
from lrdbench.evaluation.like_for_like import tiers
from lrdbench.manifest.schema import manifest_schema
from lrdbench.manifest.settings import ManifestSettings
from lrdbench.manifest.structure import models_in
from lrdbench.records.registry import CONTAMINATIONS, GENERATORS, PREPROCESSING, TRANSFORMS
from lrdbench.report.score import MEASURES

NOTICE = "<!-- Written by `make generate`; edit the code, not this page. -->"
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def table(header: list[str], rows: Iterable[Iterable[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(str(cell).split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def allowed(schema: dict[str, Any], defs: dict[str, Any]) -> str:
    schema = defs.get(schema.get("$ref", "").rpartition("/")[2], schema)
    if options := schema.get("anyOf", schema.get("oneOf")):
        return " or ".join(dict.fromkeys(filter(None, (allowed(o, defs) for o in options))))
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{value}`" for value in schema.get("enum", [schema.get("const")]))
    if schema.get("type") == "array":
        return f"list of {allowed(schema.get('items', {}), defs)}".removesuffix(" of ")
    kind = {"null": "", "object": "mapping", "string": "text"}.get(schema.get("type", "null"))
    bounds = [f"{sign} {schema[key]:,}" for key, sign in BOUNDS.items() if key in schema]
    return " ".join([schema["type"] if kind is None else kind, ", ".join(bounds)]).strip()


def settings_table(model: type[Settings]) -> str:
    schema = model.model_json_schema()
    described = any(field.description for field in model.model_fields.values())
    rows = []
    for name, field in model.model_fields.items():
        default = schema["properties"][name].get("default")
        shown = "" if default is None or isinstance(default, dict) else f"`{json.dumps(default)}`"
        values = allowed(schema["properties"][name], schema.get("$defs", {}))
        row = [f"`{name}`", values, "required" if field.is_required() else shown]
        rows.append(row + [field.description or ""] * described)
    return table(["Key", "Values", "Default"] + ["Meaning"] * described, rows) if rows else ""


def blocks(model: type[Settings], path: str, seen: dict[type, str]) -> Iterator[str]:
    heading = f"`{path}`" if path else "Top level"
    if model in seen:
        yield f"## {heading}\n\nAs `{seen[model]}`."
        return
    seen[model] = path
    yield f"## {heading}\n\n{settings_table(model)}"
    for name, field in model.model_fields.items():
        forms = models_in(field.annotation)
        for form in forms:
            step = name + "[]" * ("list" in repr(field.annotation))
            if len(forms) > 1:
                step += f"({form.model_json_schema()['properties']['type']['const']})"
            yield from blocks(form, f"{path}.{step}".lstrip("."), seen)


def catalogue(components: Iterable[Component], level: str = "##", **columns: Any) -> Iterator[str]:
    listed = list(components)
    yield table(
        ["Name", *(name.replace("_", " ") for name in columns), "Summary"],
        (
            [
                f"[`{each.name}`](#{each.name.lower()})",
                *(column(each) for column in columns.values()),
                each.doc.partition("\n")[0],
            ]
            for each in listed
        ),
    )
    for each in listed:
        paragraphs = [f"{level} {each.name}", each.doc, settings_table(each.schema)]
        if each.cites:
            paragraphs += ["References:", "\n".join(f"- {cited(k)}" for k in each.cites.split())]
        yield "\n\n".join(filter(None, paragraphs))


def cited(key: str) -> str:
    (entry,) = Style().format_bibliography(parse_string(entries()[key], "bibtex"))
    return entry.text.render_as("text")


def suite_rows() -> Iterator[list[Any]]:
    for name, path in suites().items():
        manifest = load_manifest(path)
        records = sum(cell.size for cell in manifest.cells)
        boards = len(manifest.settings.leaderboards)
        estimators = len(manifest.estimators)
        counts = len(manifest.cells), records, records * estimators, estimators, boards * estimators
        yield [f"`{name}`", *(f"{count:,}" for count in counts), manifest.settings.description]


def leaderboards() -> Iterator[str]:
    """Results are compared only if they are on the same part of the same suite."""
    parts = defaultdict(list)
    for path in sorted((ROOT / "benchmarks" / "results").rglob("*.json")):
        result = json.loads(path.read_text("utf-8"))
        parts[result["suite"], result["description"], result["series"]].append(result)

    def shown(results: list[dict[str, Any]], key: str, columns: list[str]) -> Iterator[list[str]]:
        for each in results:
            values = (each[key].get(column) for column in columns)
            yield [f"`{each['estimator']}`", *("" if v is None else f"{v:.3f}" for v in values)]

    for (suite, description, count), results in parts.items():
        measures = [name for name in MEASURES if any(name in each["scores"] for each in results)]
        main, sign = measures[0], -1 if measures[0] == "balanced_accuracy" else 1
        failed = np.array([1 - each["scores"]["validity_rate"] for each in results])
        losses = sign * np.array([each["scores"][main] for each in results], float)
        results = [results[at] for at in np.lexsort((losses, tiers(failed)))]
        scenarios = list(results[0]["scenarios"])
        yield f"## {suite}"
        yield f"{description} There are {count:,} series."
        header = ["Estimator", *(MEASURES[name][0] for name in measures)]
        yield table(header, shown(results, "scores", measures))
        yield f"{results[0]['error']} by scenario, over the series that got a number:"
        yield table(["Estimator", *scenarios], shown(results, "scenarios", scenarios))


def pages() -> dict[str, list[str]]:
    return {
        "manifest-keys": [
            "# Manifest keys",
            "[Manifests](../manifest.md) explains how they work together.",
            *blocks(ManifestSettings, "", {}),
            "## `params` of every estimator",
            settings_table(SharedSettings),
        ],
        "estimators": [
            "# Estimators",
            "Each also takes the [interval settings](manifest-keys.md#params-of-every-estimator).",
            *catalogue(
                sorted(ESTIMATORS, key=lambda method: method.family),
                Family=lambda method: method.family,
                Estimates=lambda method: method.estimand.symbol,
                Takes=lambda method: method.takes.value,
                Standard_error=lambda method: "yes" if method.has_stderr else "",
            ),
        ],
        "records": [
            "# Generators and steps",
            "## Generators",
            *catalogue(GENERATORS, "###", Kind=lambda generator: generator.kind.value),
            "## Transforms",
            *catalogue(TRANSFORMS, "###"),
            "## Contamination",
            *catalogue(CONTAMINATIONS, "###", Family=lambda operator: operator.family),
            "## Preprocessing",
            *catalogue(PREPROCESSING, "###", Kind=lambda operator: operator.correction_kind),
        ],
        "metrics": [
            "# Metrics",
            "[Reading the results](../metrics.md) explains aggregation and Monte Carlo error.",
            *catalogue(
                CATALOGUE.metrics,
                Modes=lambda metric: "all" if len(metric.modes) == 3 else ", ".join(metric.modes),
            ),
        ],
        "figures": [
            "# Figures",
            "The names that `report.figure_set` takes.",
            table(["Name", "Shows"], ([f"`{f.name}`", f.doc] for f in CATALOGUE.figures)),
        ],
        "warnings": [
            "# Warning codes",
            "The codes that a fit can get. [Warnings](../warnings.md) explains the checks.",
            table(["Code", "Note"], ([f"`{code}`", note] for code, note in NOTES.items())),
        ],
        "leaderboards": [
            "# Leaderboards",
            "Built from the result files in `benchmarks/results/`, the lowest error first, "
            "except that failing on over 1% more of the series puts an estimator lower. "
            "[The benchmarks](../standard-benchmark.md) explains them. A blank means that there is "
            "no interval, or that no series of some cell got a number.",
            *leaderboards(),
        ],
        "suites": [
            "# Suites",
            "Each runs by name: `lrdbench run NAME`. The counts are the rows to expect in "
            "`raw/strata.parquet`, `raw/records.csv`, `raw/estimates.csv`, "
            "`tables/estimator_metadata.csv` and `tables/leaderboard.csv`.",
            table(
                ["Suite", "Strata", "Records", "Estimates", "Estimators", "Ranks", "Purpose"],
                suite_rows(),
            ),
        ],
    }


def folded(node: Any, depth: int, indent: str = "") -> str:
    """JSON with a line for each property, and no deeper."""
    if depth == 0 or not node or not isinstance(node, dict | list) or len(json.dumps(node)) < 80:
        return json.dumps(node, sort_keys=True)
    inner = indent + " "
    if isinstance(node, list):
        lines, ends = [inner + folded(item, depth - 1, inner) for item in node], "[]"
    else:
        lines = [f'{inner}"{key}": {folded(node[key], depth - 1, inner)}' for key in sorted(node)]
        ends = "{}"
    return ends[0] + "\n" + ",\n".join(lines) + "\n" + indent + ends[1]


def report_caption() -> str:
    """The template from which `snakemake --report` takes each file's caption."""
    captions = {
        "html/report": "The study's own page, with every table and figure.",
        "tables/leaderboard": "The estimators' ranks and scores.",
        "tables/per_stratum_metrics": "Each metric by estimator and stratum, with its error.",
        "tables/failures": "The invalid fits of each estimator, by stratum.",
        "tables/diagnosis": "The verdict on each series.",
        "tables/contrasts": "The differences between conditions.",
        **{f"figures/{f.name}": " ".join(f"{f.title}. {f.doc}".split()) for f in CATALOGUE.figures},
    }
    return (
        "{# Written by `make generate`. #}\n"
        f"{{% set captions = {json.dumps(captions, indent=2)} %}}\n"
        '{{ captions.get(snakemake.wildcards.kind ~ "/" ~ snakemake.wildcards.name, '
        '"As the manifest lays it out.") }}\n'
    )


def generated() -> dict[Path, str]:
    files = {
        ROOT / "docs" / "reference" / f"{name}.md": "\n\n".join([NOTICE, *parts]) + "\n"
        for name, parts in pages().items()
    }
    files[ROOT / "workflow" / "report" / "caption.rst"] = report_caption()
    return files | {MANIFEST_SCHEMA: folded(manifest_schema(CATALOGUE), 4) + "\n"}


if __name__ == "__main__":
    for path, text in generated().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
