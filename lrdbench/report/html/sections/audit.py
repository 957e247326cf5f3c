"""What went wrong, what was trained, how the run was made, and where its files are."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import pandas as pd

from lrdbench.core.limits import CSV_FIT_LIMIT
from lrdbench.core.parameters import plain
from lrdbench.core.phrases import count
from lrdbench.core.shareable import without_folders
from lrdbench.report.blocks import (
    Columns,
    Facts,
    Link,
    Links,
    Listing,
    PageSection,
    Paragraph,
    TextTable,
    quantity,
    rows_that_fit,
    share,
    table_of,
    whole,
)
from lrdbench.report.html.metric_tables import key_cell, name_cell
from lrdbench.report.views import failures as counted
from lrdbench.report.views.strata import Design
from lrdbench.report.views.study import Study
from lrdbench.report.wording import metric_title, number
from lrdbench.runs import layout

_MAX_MANIFEST_SHOWN = 40_000
_TRAINING_TITLES = {
    "n_training_records": "Series",
    "n_fit_records": "Fitted",
    "n_validation_records": "Held out",
    "target_min": "Least H",
    "target_max": "Greatest H",
}


def failures(study: Study) -> PageSection:
    text = (
        "A failed fit has no estimate and is left out of errors and coverage, so an estimator "
        "that fails on hard series looks better than it is. A fit with a warning still counts."
    )
    tables = [
        _reasons(study, "Failed fits by reason", counted.failures(study)),
        _reasons(study, "Warnings by kind", counted.warnings(study)),
    ]
    return PageSection("failures", "Failures and warnings", text, tables)


def _reasons(study: Study, caption: str, rows: pd.DataFrame) -> TextTable:
    def where(row: Any) -> str:
        more = f" and {row.strata - 1:,} more" if row.strata > 1 else ""
        return study.design.labels()[row.first_stratum] + more

    columns: Columns = {
        "Estimator": lambda row: name_cell(study, row.estimator),
        "Reason": lambda row: row.code,
        "Fits": lambda row: whole(row.fits),
        "Share": lambda row: share(row.fits / len(study.run.records)),
        "Where": where,
    }
    if rows["example"].any():
        columns["Example"] = lambda row: row.example
    return table_of(caption, list(rows.itertuples()), columns, "raw/estimates.csv")


def trained_models(study: Study) -> PageSection:
    text = "Training series come from a random stream of their own; none is a test series."
    section = PageSection("models", "Trained models", text)
    models = study.run.training.get("models", {})
    if not models:
        return section
    summaries = pd.DataFrame([model["summary"] for model in models.values()], index=list(models))
    summaries = summaries.select_dtypes("number").astype(float)
    rows = [
        [
            name_cell(study, name),
            *(whole(v) if v % 1 == 0 else quantity(number(v), v) for v in values),
        ]
        for name, *values in summaries.itertuples()
    ]
    titles = [_TRAINING_TITLES.get(key) or metric_title(key) for key in summaries]
    section.blocks.append(TextTable("Models", ["Estimator", *titles], rows, source=layout.TRAINING))
    if cells := study.outline.training_cells:
        grid = Design(cells).table.assign(Replicates=[cell.size for cell in cells])
        body = [
            list(map(key_cell, row)) for row in grid.head(rows_that_fit(grid.shape[1])).to_numpy()
        ]
        source = "manifest/benchmark_manifest.yaml"
        section.blocks.append(TextTable("Training grid", list(grid), body, len(grid), source))
    return section


def provenance(study: Study) -> PageSection:
    outline = study.outline
    known = {"run_id": study.run.run_id, "manifest_id": outline.manifest_id}
    environment = dict(study.run.environment)
    environment.pop("python_executable", None)
    versions = environment.pop("package_versions", {})
    environment["packages"] = ", ".join(f"{name} {version}" for name, version in versions.items())
    columns: Columns = {
        "Estimator": lambda each: name_cell(study, each.name),
        "Family": lambda each: each.family,
        "Estimand": lambda each: each.estimand.symbol,
        "Parameters": lambda e: _settings({"function": e.function, **e.params}) or "defaults",
    }
    table = table_of("Estimators", outline.estimators, columns, "tables/estimator_metadata.csv")
    blocks: list[Any] = [Facts(list(_facts(known | environment))), table]
    if 0 < len(outline.text) <= _MAX_MANIFEST_SHOWN:
        blocks.append(Listing("The manifest", without_folders(outline.text)))
    return PageSection("provenance", "Provenance", "", blocks)


def _facts(values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        text = _settings(value) if isinstance(value, Mapping) else plain(value or "")
        if text:
            yield key.replace("_", " ").capitalize(), without_folders(text)


def _settings(values: Mapping[str, Any]) -> str:
    given = {key: value for key, value in values.items() if value not in (None, [], ())}
    return without_folders(", ".join(f"{key} = {plain(value)}" for key, value in given.items()))


def artefacts(study: Study, paths: Sequence[str]) -> PageSection:
    section = PageSection("files", "Files", "Links work while this page is in its run folder.")
    if (fits := len(study.run.estimates)) > CSV_FIT_LIMIT:
        text = (
            f"This run has {count(fits, 'fit')}. Past {CSV_FIT_LIMIT:,}, per-record metric rows "
            "and series values are written as Parquet only."
        )
        section.blocks.append(Paragraph(text))
    folders = defaultdict(list)
    for path in sorted(set(paths) - {"html/report.html"}):
        folder, slash, name = path.partition("/")
        folders[folder + slash if name else "./"].append(Link(name or path, f"../{quote(path)}"))
    section.blocks.extend(Links(folder, links) for folder, links in sorted(folders.items()))
    return section
