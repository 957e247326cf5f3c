"""Observed series: an overview of all, then each with its trace, estimates and diagnosis."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.core.arrays import Vector
from lrdbench.core.estimands import Estimand
from lrdbench.core.phrases import count, listing
from lrdbench.core.results import interval_bases
from lrdbench.estimators.checks.notes import note as sentence_for
from lrdbench.report.blocks import (
    Facts,
    PageSection,
    Paragraph,
    TextCell,
    TextTable,
    quantity,
    rows_that_fit,
    whole,
)
from lrdbench.report.html.metric_tables import key_cell, name_cell
from lrdbench.report.html.sections.verdict import (
    finding_of,
    spelled_out,
    steps_of,
    verdict_blocks,
)
from lrdbench.report.html.series_plots import Forest, Plots, Tree, scaling_plot
from lrdbench.report.html.svg import MAX_POINTS, PlotAxis
from lrdbench.report.html.time_axis import Clock, ends_in_words, trace
from lrdbench.report.views.study import Study
from lrdbench.report.views.verdicts import DiagnosisRow
from lrdbench.report.wording import beside_span, fixed, number, pieces, plain_warning, span
from lrdbench.runs import layout

# Series are shown in full until either is reached; each plot is a few kilobytes.
_MAX_DETAILED = 200
# In a run with more series than that, only this many are shown, as examples.
_EXAMPLES = 24
_MAX_PLOTS = 1500
_COUNTS = {"original_sample_count": "Rows read", "missing_sample_count": "Missing"}
_OTHER_ESTIMATES = Paragraph(
    "These are of the uncleaned series, and each assumes a model of its own. Trends, shifts, "
    "cycles, smoothing and noise pull them apart, so they are a check and not the result.",
    "Other estimators.",
)


@dataclass
class SeriesDetail:
    anchor: str
    name: str
    synopsis: str
    open: bool
    blocks: list[Any] = field(default_factory=list)


def series(study: Study, values: Callable[[str], Vector]) -> PageSection:
    text = "Estimates of memory are all given on the H scale: H = d + 1/2 = (beta + 1)/2."
    section = PageSection("series", "Series", text if Estimand.H in study.comparable else "")
    if study.simulated:
        return section
    total = len(study.run.records)
    most = _MAX_DETAILED if total <= _MAX_DETAILED else min(_EXAMPLES, _MAX_DETAILED)
    detailed = min(total, most, max(1, _MAX_PLOTS // (len(study.names) + 3)))
    if total > 1:
        section.blocks.extend(_groups(study, key) for key in study.design.groupings if study.names)
        section.blocks.append(_overview(study, detailed))
    if detailed < total:
        text = (
            f"The first {detailed:,} of {total:,} series are shown in full. To see others, list "
            "them in a manifest of their own."
        )
        section.blocks.append(Paragraph(text, caution=True))
    section.blocks.extend(_detail(study, at, values) for at in range(detailed))
    return section


def _points(study: Study) -> pd.DataFrame:
    """The estimates, with one row per record and one column per estimator."""
    points = study.common_estimates["value"].to_numpy().reshape(len(study.run.records), -1)
    return pd.DataFrame(points, index=study.run.records["stratum"], columns=study.names)


def _groups(study: Study, key: str) -> TextTable:
    points, design = _points(study), study.design.table
    keys = [key, *(["Correction"] if "Correction" in design else [])]
    grouped = points.groupby([design[key] for key in keys], dropna=False, sort=False, observed=True)
    rows = []
    for names, group in islice(grouped, rows_that_fit(len(study.names) + 2)):
        quartiles = group.quantile([0.5, 0.25, 0.75]).to_numpy().T
        cells = [
            quantity(fixed(mid, 2), mid, f"({fixed(low, 2)}, {fixed(high, 2)})")
            for mid, low, high in quartiles
        ]
        rows.append([*map(key_cell, names), whole(len(group)), *cells])
    caption = f"Median estimate by {key}, with quartiles"
    return TextTable(
        caption, [*keys, "Series", *study.names], rows, grouped.ngroups, "raw/estimates.csv"
    )


def _overview(study: Study, detailed: int) -> TextTable:
    records, diagnosis = study.run.records, study.diagnosis
    design = study.design.table.loc[records["stratum"]]
    judged = [] if diagnosis is None else ["Verdict", "Probability", "d", "Periods"]
    columns = [*design, "n", *judged, "Warnings", *study.names]
    rows, points = [], _points(study).to_numpy()
    for at, record in enumerate(records.head(rows_that_fit(len(columns))).itertuples()):
        name, *labels = design.iloc[at]
        row = [
            TextCell(name, link=f"#series-{at}" if at < detailed else ""),
            *map(key_cell, labels),
        ]
        row.append(whole(record.n))
        warnings = len(set(pieces(record.warnings)))
        if diagnosis is not None:
            found = DiagnosisRow(diagnosis.iloc[at])
            warnings, (d, low, high) = len(found.cautions), found.d
            chance = found.details.get("probability") or np.nan
            row += [TextCell(found.words), quantity(fixed(chance, 2), chance)]
            row.append(quantity(fixed(d, 2), d, span(low, high, 2)))
            row.append(TextCell(found.details.get("scales", {}).get("text", "")))
        row.append(whole(warnings))
        rows.append(row + [quantity(fixed(point, 3), point) for point in points[at]])
    note, source = "Warnings are those about the series as a whole.", "raw/estimates.csv"
    if study.names:
        note += " A blank estimate is a failed fit."
    if diagnosis is not None:
        source = layout.DIAGNOSIS_CSV
        if study.names:
            note += " The estimators see the uncleaned series, and are in raw/estimates.csv."
    return TextTable("Estimates by series", columns, rows, len(records), source, note)


def _detail(study: Study, at: int, values: Callable[[str], Vector]) -> SeriesDetail:
    record = study.run.records.iloc[at]
    own = slice(at * len(study.names), (at + 1) * len(study.names))
    fits = study.run.estimates.iloc[own]
    x = values(record["record_id"]) if record["n"] else np.empty(0)
    name = study.design.labels()[record["stratum"]]
    detail = SeriesDetail(f"series-{at}", name, count(x.size, "point"), len(study.run.records) <= 3)
    warnings, finding = pieces(record["warnings"]), finding_of(study, at)
    clock = finding.details.get("clock") if finding else None
    if finding:
        detail.synopsis += f", {finding.words}"
        detail.blocks += [] if spelled_out(study) else verdict_blocks(study, at, x)
    else:
        clock = _even_clock(record)
        detail.blocks.append(Plots([trace(x, clock)] if x.size else []))
        detail.blocks += [Paragraph(plain_warning(text), "Warning:", True) for text in warnings]
    detail.blocks.append(Facts(_quality(study, record, x, clock)))
    if total := len(finding.cautions if finding else warnings):
        detail.synopsis += f", {count(total, 'warning')}"
    if finding and study.names:
        detail.blocks.append(_OTHER_ESTIMATES)
    detail.blocks += _forests(study, study.common_estimates.iloc[own], fits, warnings)
    plots = [
        scaling_plot(name, study.position[name], scaling, record.get("sampling_rate") or np.nan)
        for name, text in zip(study.names, fits["diagnostics_json"], strict=True)
        if (scaling := json.loads(text or "{}").get("scaling"))
    ]
    note = (
        "Log-log plots. The fitted range is shaded, with a least-squares line through it; a bend "
        f"there means that one exponent does not describe it. Up to {MAX_POINTS} points are drawn."
    )
    detail.blocks.append(Plots([plot for plot in plots if plot], note))
    return detail


def _even_clock(record: pd.Series) -> Clock | None:
    """Evenly spaced times from the sampling rate, used when no diagnosis holds the real ones."""
    rate, last = record.get("sampling_rate"), record["n"] - 1
    if pd.isna(rate) or rate < 1 / 60:
        return None
    return {
        "unit": "s",
        "step": 1 / rate,
        "rows": [0, last],
        "times": [0, last / rate],
        "gaps_after": [],
    }


def _quality(
    study: Study, record: pd.Series, x: Vector, clock: Clock | None
) -> list[tuple[str, str]]:
    labels = study.design.table.loc[record["stratum"]].iloc[1:].dropna()
    pairs = [("Source", record["source_name"]), *labels.items(), ("Points", f"{x.size:,}")]
    if steps := steps_of(record):
        pairs.append(("Steps", steps))
    for key, title in _COUNTS.items():
        if not pd.isna(value := record.get(f"qc_{key}")) and value != "":
            pairs.append((title, f"{value:,.0f}"))
    if clock and clock["unit"] != "sample":
        pairs += zip(("From", "To"), ends_in_words(clock), strict=True)
    if (finite := x[np.isfinite(x)]).size:
        with np.errstate(all="ignore"):
            figures = {
                "Mean": finite.mean(),
                "SD": finite.std(),
                "Least": finite.min(),
                "Greatest": finite.max(),
            }
        pairs += [(title, number(value, 4)) for title, value in figures.items()]
    return pairs


def _forests(
    study: Study, common: pd.DataFrame, fits: pd.DataFrame, said: list[str]
) -> list[Forest | Paragraph]:
    """A forest plot for each scale; then each warning once, with the estimators that gave it."""
    trees, warned = {}, defaultdict(list)
    for row, reason, warnings in zip(
        common.itertuples(), fits["failure_reason"], fits["warnings"], strict=True
    ):
        for warning in (text for text in pieces(warnings) if text not in said):
            warned[plain_warning(warning) if " " in warning else sentence_for(warning)].append(
                row.estimator
            )
        notes = [plain_warning(reason)] if np.isnan(row.value) else []
        text = beside_span(row.value, row.low, row.high) or "failed"
        name = name_cell(study, row.estimator)
        trees[row.estimator] = Tree(
            name, row.value, row.low, row.high, text, span(row.low, row.high), notes
        )
    forests: list[Forest | Paragraph] = []
    for scale, names in study.comparable.items():
        own = [trees[name] for name in names]
        guide = 0.5 if scale is Estimand.H else None
        ends = [[tree.value, tree.low, tree.high, guide or np.nan] for tree in own]
        forests.append(Forest(PlotAxis(scale.symbol, ends), own, guide))
    cautions = (Paragraph(text, f"{listing(names, 8)}:", True) for text, names in warned.items())
    made = fits["estimator_name"].astype(object).groupby(interval_bases(fits), sort=False).agg(list)
    bases = (
        Paragraph(f"{how}.", f"Intervals of {listing(names, 8)}:") for how, names in made.items()
    )
    return [*forests, *bases, *cautions]
