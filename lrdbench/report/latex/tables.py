"""What the LaTeX tables hold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import plain
from lrdbench.core.phrases import count
from lrdbench.report import wording
from lrdbench.report.latex.layout import MAX_ROWS, LatexCell, LatexRow, LatexTable, typeset
from lrdbench.report.views import rejections
from lrdbench.report.views.counts import over_strata
from lrdbench.report.views.failures import failures
from lrdbench.report.views.paper_tables import Pivot
from lrdbench.report.views.study import Study
from lrdbench.report.views.uncertainty import interval_columns, resampling_note
from lrdbench.report.views.value_texts import with_texts
from lrdbench.report.wording import (
    DISAGREEMENT,
    SENSITIVITY,
    is_scaled,
    metric_title,
)
from lrdbench.runs.layout import METRICS_CSV

# A group, an estimator and its cells.
_Row = tuple[str, str, list[LatexCell]]
_MAX_STRATA = 200
_DOCUMENT = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage{booktabs}
\begin{document}
%s\end{document}
"""


def latex_files(study: Study, others: Sequence[str] = ()) -> dict[str, str]:
    """Fragments to ``\\input``, and a document that shows them all, after the ``others``."""
    fragments = {
        "metrics_summary": typeset(list(_metrics(study)), "No metric has a value."),
        "disagreement_summary": typeset(
            [
                _overall(study, "Disagreement between estimators", [name])
                for name in study.among(*DISAGREEMENT)
            ],
            "No disagreement was measured.",
        ),
        "sensitivity_summary": typeset(
            [_overall(study, "Sensitivity to scales and windows", study.among(*SENSITIVITY))],
            "No sensitivity was measured.",
        ),
        "benchmark_uncertainty": typeset(
            [_uncertainty(study)], "No bootstrap intervals were made."
        ),
        "failure_summary": typeset([_failures(study)], "No fit failed."),
    }
    if tests := list(_size_and_power(study)):
        fragments["size_and_power"] = typeset(tests, "")
    inputs = "".join(f"\\input{{{name}}}\n\\clearpage\n" for name in (*others, *fragments))
    files = fragments | {"all_tables": _DOCUMENT % inputs}
    return {f"latex/{name}.tex": text for name, text in files.items()}


def paper_table(pivot: Pivot) -> str:
    """One of ``report.tables``, with a label."""
    found = {
        (c.row, c.column): LatexCell(c.text, c.error, c.bold) for c in pivot.cells.itertuples()
    }
    body = [
        LatexRow(labels, [found.get((row, at), LatexCell()) for at in range(len(pivot.columns))])
        for row, labels in enumerate(pivot.rows)
    ]
    table = LatexTable(
        pivot.caption,
        pivot.row_titles,
        pivot.columns,
        body,
        pivot.path("csv"),
        pivot.notes,
        label=f"tab:{pivot.name}",
    )
    return typeset([table], "This metric has no value for those estimators and strata.")


def _by_estimator(
    study: Study,
    caption: str,
    columns: Iterable[str],
    rows: Iterable[_Row],
    source: str,
    **more: Any,
) -> LatexTable:
    label = study.labels
    body = [LatexRow([label(name)], cells, label(group)) for group, name, cells in rows]
    headings = [[label(heading)] for heading in columns]
    return LatexTable(label(caption), ["Estimator"], headings, body, source, **more)


def _table(caption: str, rows: pd.DataFrame, study: Study, shortened: bool = False) -> LatexTable:
    """From rows with a ``group``, an ``estimator`` and a ``column``, in the order to show them."""
    rows, notes = with_texts(study, rows.reset_index(drop=True))
    columns = list(rows["column"].unique())
    found: dict[tuple[str, str], dict[str, LatexCell]] = defaultdict(dict)
    for row in rows.itertuples():
        found[row.group, row.estimator][row.column] = LatexCell(row.text, row.error)
    groups = {group: at for at, group in enumerate(rows["group"].unique())}
    body = (
        (group, study.title_of(name), [found[group, name].get(c, LatexCell()) for c in columns])
        for group, name in sorted(found, key=lambda k: (groups[k[0]], study.position.get(k[1], 0)))
    )
    return _by_estimator(
        study, caption, columns, body, METRICS_CSV, notes=notes, shortened=shortened
    )


def _overall(study: Study, what: str, metrics: Sequence[str]) -> LatexTable:
    if not metrics:
        return LatexTable(what, [], [], [], METRICS_CSV)
    rows = pd.concat(study.overall(metric) for metric in metrics)
    mixed = len(set(study.scale.values())) > 1 and any(map(is_scaled, metrics))
    rows = rows.assign(
        column=list(map(metric_title, rows["metric"], rows["nominal"])),
        group="Estimators of " + rows["estimator"].map(study.scale) if mixed else "",
    )
    strata = pd.concat(map(study.by_stratum, metrics))
    over = over_strata(study, strata) if len(strata) and study.simulated else "strata"
    return _table(f"{what}: means over {over}.", rows, study)


def _metrics(study: Study) -> Iterator[LatexTable]:
    """All metrics overall; then estimators by H and n, for each metric of accuracy or coverage."""
    # The overall rejection rate mixes size with power.
    across = study.among(
        *DISAGREEMENT, *SENSITIVITY, *(["rejection_rate"] if study.simulated else [])
    )
    yield _overall(study, "Metrics", [metric for metric in study.metrics if metric not in across])
    if len(study.design.cells) > 1:
        for metric in study.among(*wording.ACCURACY, "coverage", *wording.DRIFTS[:2]):
            for nominal, rows in study.by_stratum(metric).groupby(
                "nominal", dropna=False, observed=True
            ):
                parts = study.by_scale(rows) if is_scaled(metric) else [("", rows)]
                for scale, part in parts:
                    title = metric_title(metric, nominal) + (scale and f" of {scale}")
                    yield from _by_stratum(study, title, part)


def _size_and_power(study: Study) -> Iterator[LatexTable]:
    for title, rows in rejections.tables(study):
        yield from _by_stratum(study, title, rows, metric_title(rows["metric"].iloc[0]))


def _by_stratum(
    study: Study, title: str, rows: pd.DataFrame, heading: str = ""
) -> Iterator[LatexTable]:
    """A table with a column for each H, one with a column for each d, and one for the rest."""
    strata = sorted(rows["stratum"].unique())
    rows = rows[rows["stratum"].isin(strata[:_MAX_STRATA])].sort_values("stratum", kind="stable")
    keys = study.truth_keys(Estimand.H)
    design = study.design.table.reindex(columns=keys).loc[rows["stratum"]]
    rows = rows.assign(group=rows["stratum"].map(study.design.labels(without=keys)))
    parts = [rows[design.isna().all(axis=1).to_numpy()].assign(column=heading or title)]
    for key, values in design.items():
        headings = [f"{key} = {plain(value)}" for value in values.dropna()]
        parts.insert(-1, rows[values.notna().to_numpy()].assign(column=headings))
    for part in filter(len, parts):
        yield _table(f"{title}, by stratum.", part, study, len(strata) > _MAX_STRATA)


def _uncertainty(study: Study) -> LatexTable:
    rows = study.uncertainty.head(MAX_ROWS)
    columns = interval_columns(rows)
    body = [
        (
            metric_title(row.metric, row.metric_nominal)
            + (", paired differences" if row.estimator_a else ""),
            f"{row.estimator_a} {wording.MINUS} {row.estimator_b}"
            if row.estimator_a
            else study.title_of(row.estimator),
            [LatexCell(text) for text, _ in cells],
        )
        for row, *cells in zip(rows.itertuples(), *columns.values(), strict=True)
    ]
    source, shortened = "tables/benchmark_uncertainty.csv", len(study.uncertainty) > MAX_ROWS
    return _by_estimator(
        study,
        "Benchmark uncertainty.",
        columns,
        body,
        source,
        notes=[resampling_note(study)],
        shortened=shortened,
    )


def _failures(study: Study) -> LatexTable:
    rows, records = failures(study).sort_values("code", kind="stable"), len(study.run.records)
    body = (
        (row.code, row.estimator, list(map(LatexCell, texts)))
        for row in rows.itertuples()
        for texts in [(f"{row.fits:,}", wording.percent(row.fits / records), f"{row.strata:,}")]
    )
    caption = f"Failed fits by reason, of {count(records, 'fit')} an estimator."
    return _by_estimator(study, caption, ["Failed", "Share", "Strata"], body, "raw/estimates.csv")
