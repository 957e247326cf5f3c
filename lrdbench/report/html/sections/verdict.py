"""The verdict on a recording as a reader meets it: the finding, its pictures, what to report."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lrdbench.core.arrays import Vector
from lrdbench.report.blocks import TextCell
from lrdbench.report.html.series_plots import (
    Forest,
    Plots,
    Tree,
    mark_features,
    slope_plot,
    spectrum_plot,
)
from lrdbench.report.html.svg import PlotAxis
from lrdbench.report.html.time_axis import trace
from lrdbench.report.views.study import Study
from lrdbench.report.views.verdicts import MEANING, VERDICTS, DiagnosisRow, tally
from lrdbench.report.wording import fixed, span

_MAX_SPELLED_OUT, _MAX_IN_FOREST = 3, 40
_SPECTRUM_NOTE = (
    "The spectrum shows how strong the swings of each length are, apart from any trend, shifts and "
    "cycles. The steeper it rises to the right, the larger d is."
)
_SLOPE_NOTE = " Its slope gives d at each period; the verdict is about the right-hand end."


def spelled_out(study: Study) -> bool:
    """Whether the verdicts are few enough for the summary to give each in full."""
    few = len(study.run.records) <= _MAX_SPELLED_OUT
    return few and study.diagnosis is not None and not study.simulated


def opening(study: Study, values: Callable[[str], Vector]) -> list[Any]:
    if not spelled_out(study):
        diagnosed = study.diagnosis is not None and not study.simulated
        return [*tally(study), *([_forest(study), MEANING] if diagnosed else [])]
    blocks = []
    for at, record in enumerate(study.run.records.itertuples()):
        x = values(record.record_id) if record.n else np.empty(0)
        blocks += verdict_blocks(study, at, x, study.design.labels()[record.stratum], at == 0)
    return blocks


def finding_of(study: Study, at: int) -> DiagnosisRow | None:
    return None if study.diagnosis is None else DiagnosisRow(study.diagnosis.iloc[at])


def steps_of(record: pd.Series) -> str | None:
    return json.loads(record["annotations_json"] or "{}").get("transform")


def verdict_blocks(
    study: Study, at: int, x: Vector, name: str = "", explained: bool = False
) -> list[Any]:
    finding = finding_of(study, at)
    assert finding
    details, clock = finding.details, finding.details.get("clock")
    plots, note = [], ""
    if x.size:
        plots.append(replace(trace(x, clock), wide=False))
        mark_features(plots[0], details.get("features") or [], clock)
    if spectrum := details.get("spectrum"):
        plots.append(spectrum_plot(spectrum, clock))
        note = _SPECTRUM_NOTE
        if "slope" in spectrum:
            plots.append(slope_plot(spectrum, clock))
            note += _SLOPE_NOTE
    return [
        finding.headline(name),
        Plots(plots, note if explained else "", large=True),
        *([MEANING] if explained and spectrum else []),
        *filter(None, [finding.ranges()]),
        *finding.features(),
        *finding.trend_and_mean(),
        *finding.methods(steps_of(study.run.records.iloc[at])),
        *finding.cautions,
    ]


def _forest(study: Study) -> Forest | None:
    trees, labels = [], study.design.labels()
    for at, stratum in enumerate(study.run.records["stratum"][:_MAX_IN_FOREST]):
        if (finding := finding_of(study, at)) and not np.isnan(finding.d[0]):
            d, low, high = finding.d
            name = TextCell(labels[stratum], swatch=list(VERDICTS).index(finding.verdict))
            trees.append(Tree(name, d, low, high, fixed(d, 2), span(low, high, 2), []))
    if not trees:
        return None
    label = "d" + (
        f" of the first {_MAX_IN_FOREST} series" if len(study.run.records) > _MAX_IN_FOREST else ""
    )
    return Forest(PlotAxis(label, [[tree.low, tree.high, 0, 0.5] for tree in trees]), trees, 0.0)
