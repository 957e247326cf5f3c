"""The sections that are tables of metrics."""

from dataclasses import replace

import pandas as pd

from lrdbench.core.estimands import Estimand
from lrdbench.core.phrases import listing
from lrdbench.core.results import interval_bases
from lrdbench.evaluation.strata import with_strata
from lrdbench.report import wording
from lrdbench.report.blocks import (
    PageSection,
    TextCell,
    TextTable,
    quantity,
    rows_that_fit,
)
from lrdbench.report.html.metric_tables import (
    estimators_across,
    name_cell,
    overall_table,
    pooled_table,
    stratum_table,
)
from lrdbench.report.views.study import Study
from lrdbench.report.views.uncertainty import interval_columns, resampling_note
from lrdbench.report.wording import (
    ACCURACY,
    CALIBRATION,
    CLASSIFICATION,
    CORRECTION,
    DISAGREEMENT,
    ERRORS,
    FALSE_CALLS,
    SENSITIVITY,
    STRESS,
)

_UPPER_BOUND = "Where a mean takes in several copies of one series, its error is an upper bound."


def _tables(study: Study, what: str, *names: str) -> list[TextTable | None]:
    metrics = study.among(*names)
    unit = "stratum" if study.simulated else "series"
    return [
        overall_table(study, f"{what}, overall", metrics),
        stratum_table(study, f"{what} by {unit}", metrics),
    ]


def accuracy(study: Study) -> PageSection:
    text = (
        "Values are given ± their Monte Carlo standard error. Overall values weigh every stratum "
        "equally, so biases of opposite sign cancel in them. Only valid fits count."
    )
    return PageSection("accuracy", "Accuracy", text, _tables(study, "Accuracy", *ACCURACY))


def stress(study: Study) -> PageSection:
    text = "Each contaminated series is compared with the clean series that it was made from."
    section = PageSection("stress", "Stress", text)
    if study.design.severities:
        metrics, treatments = (
            study.among(*ERRORS)[:1] + study.among(*STRESS),
            study.design.treatments,
        )
        groups = treatments[[key for key in treatments if key in study.design.table]]
        section.blocks.append(pooled_table(study, "Means by contamination", metrics, groups))
        section.blocks.append(stratum_table(study, "Stress by stratum", study.among(*STRESS)))
    return section


def corrections(study: Study) -> PageSection:
    text = (
        "Each correction is applied to a copy of every record. An oracle uses hidden parts of the "
        f"simulation, and shows what a perfect correction could do. {_UPPER_BOUND}"
    )
    section = PageSection("corrections", "Corrections", text if study.simulated else "")
    if "Correction" in study.design.table and study.simulated:
        metrics = study.among(*ERRORS)[:1] + study.among("bias", *CORRECTION)
        groups = study.design.treatments[["Correction"]]
        section.blocks.append(pooled_table(study, "Means by correction", metrics, groups))
        section.blocks.append(stratum_table(study, "Corrections by stratum", metrics))
    return section


def learned(study: Study) -> PageSection:
    title = "Learned against classical"
    if study.regimes is None:
        return PageSection("learned", title)
    text = (
        "A stratum is inside the training range when its process and contamination were trained "
        "on, and each parameter lies between the least and the greatest value trained on. "
        f"Learned here: {listing(study.learned, 20)}. {_UPPER_BOUND}"
    )
    metrics = study.among(*ACCURACY)
    table = pooled_table(study, "Means by kind of test series", metrics, study.regimes)
    return PageSection("learned", title, text, [table])


def discrimination(study: Study) -> PageSection:
    text = (
        "A discriminator scores each series; a score at or above the threshold calls long memory."
    )
    table = overall_table(study, "All valid fits pooled", study.among(*CLASSIFICATION))
    return PageSection("discrimination", "Discrimination", text, [table, _calls(study)])


def _calls(study: Study) -> TextTable | None:
    """Which processes each discriminator takes for long memory."""
    names = study.comparable.get(Estimand.CLASS)
    if not names or not study.simulated:
        return None
    requests = [entry for entry in study.outline.metrics if entry.name in CLASSIFICATION]
    thresholds = [entry.params["threshold"] for entry in requests if "threshold" in entry.params]
    threshold = thresholds[0] if thresholds else 0.5
    fits = study.fits("point").dropna(subset="point")
    fits = fits[fits["estimator"].isin(names)]
    calls = (fits["point"] >= threshold).groupby([fits["stratum"], fits["estimator"].astype(str)])
    rows = calls.agg(value="mean", mcse="sem", n="size").reset_index()
    rows["long_memory"] = rows["stratum"].map(study.truth(Estimand.CLASS)).map({0: "no", 1: "yes"})
    caption = f"Share of series called long memory, at a threshold of {threshold:g}"
    table = estimators_across(study, caption, rows, "html/calls.csv") if len(rows) else None
    return table and replace(table, values=with_strata(rows, study.run.strata))


def false_positives(study: Study) -> PageSection:
    text = (
        "The share of series without long memory whose estimate reaches the threshold. "
        "This is a cut on a point estimate, not a test."
    )
    return PageSection(
        "false-positives", "False positives", text, _tables(study, "Rates", *FALSE_CALLS)
    )


def disagreement(study: Study) -> PageSection:
    if study.diagnosis is not None and study.among(*DISAGREEMENT) == [DISAGREEMENT[0]]:
        return PageSection("disagreement", "Disagreement")  # each panel draws that spread
    text = "Differences between estimates of the same series. Memory is compared on the H scale."
    tables = [
        overall_table(study, f"{wording.metric_title(metric)}, overall", [metric])
        for metric in study.among(*DISAGREEMENT)
    ]
    by_stratum = stratum_table(study, "Dispersion by stratum", study.among(DISAGREEMENT[0]))
    return PageSection("disagreement", "Disagreement", text, [*tables, by_stratum])


def sensitivity(study: Study) -> PageSection:
    text = "How far an estimate moves between the variants of one estimator, on the same series."
    tables = _tables(study, "Sensitivity", *SENSITIVITY)
    return PageSection("sensitivity", "Sensitivity", text, tables)


def calibration(study: Study) -> PageSection:
    text = (
        "Coverage is the share of an estimator's intervals that hold the truth, among the fits "
        "that have an interval. It should be near the nominal level, with a small width."
    )
    if not study.simulated:
        text = (
            "The truth is unknown, so coverage is too: a narrow interval need not be a right one."
        )
    title = "Interval calibration" if study.simulated else "Intervals"
    tables = _tables(study, "Intervals", *CALIBRATION)
    if study.simulated:
        made = [
            (e.name, e.ci_basis) for e in study.outline.estimators if e.ci_basis and any(tables)
        ]
    else:
        fits = study.run.estimates
        bases = fits[["estimator_name"]].assign(basis=interval_bases(fits)).dropna()
        made = list(bases.drop_duplicates().itertuples(index=False))
    rows = [[name_cell(study, name), TextCell(basis)] for name, basis in made]
    how = TextTable("How the intervals are made", ["Estimator", "Method and assumption"], rows)
    return PageSection("calibration", title, text, [*tables, how if rows else None])


def other_metrics(study: Study) -> PageSection:
    """Whatever no other section shows, so that a new metric appears without an edit here."""
    topics = (ACCURACY, STRESS, CORRECTION, CLASSIFICATION, FALSE_CALLS, DISAGREEMENT, SENSITIVITY)
    shown = set(CALIBRATION).union(wording.TESTS, *topics)
    if not study.simulated:
        shown.add("validity_rate")  # each series has one fit, and its panel names any failure
    rest = dict.fromkeys(
        name for name in map(wording.base_metric, study.metrics) if name not in shown
    )
    return PageSection("other", "Other metrics", "", _tables(study, "Other metrics", *rest))


def uncertainty(study: Study) -> PageSection:
    rows = study.uncertainty
    paired = rows["estimator_a"] != ""
    text = resampling_note(study)
    tables = [
        _intervals(study, "Means over strata", rows[~paired]),
        _intervals(study, "Paired differences: the first less the second", rows[paired]),
    ]
    return PageSection("uncertainty", "Benchmark uncertainty", text, tables)


def _intervals(study: Study, caption: str, rows: pd.DataFrame) -> TextTable:
    paired = rows["estimator_a"].ne("").any()
    names = ["estimator_a", "estimator_b"] if paired else ["estimator"]
    shown = rows.head(rows_that_fit(len(names) + 5))
    titles = map(wording.metric_title, shown["metric"], shown["metric_nominal"])
    columns = {"Metric": list(map(TextCell, titles))}
    for title, key in zip(["First", "Second"] if paired else ["Estimator"], names, strict=True):
        columns[title] = [name_cell(study, name) for name in shown[key]]
    for title, cells in interval_columns(shown).items():
        columns[title] = [quantity(*cell) for cell in cells]
    body = list(zip(*columns.values(), strict=True))
    source = "tables/benchmark_uncertainty.csv"
    return TextTable(caption, list(columns), body, len(rows), source, labels=1 + len(names))
