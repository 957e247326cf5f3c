"""What the report says of hypothesis tests: whether each holds its size, and then its power."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from lrdbench.core.phrases import listing
from lrdbench.evaluation.monte_carlo import FEWEST_REPLICATES
from lrdbench.report.blocks import Paragraph
from lrdbench.report.wording import level, percent

if TYPE_CHECKING:
    import pandas as pd

    from lrdbench.report.views.study import Study

SIZE, POWER, ADJUSTED = "empirical_size", "empirical_power", "size_adjusted_power"
_TITLES = {
    SIZE: "Size at {alpha}: the rejection rate where the null of {null} is true",
    POWER: "Power at {alpha}: the rejection rate where the null of {null} is false",
    ADJUSTED: "Size-adjusted power at {alpha}, against the null of {null}",
}
# A size is called too high above this multiple of alpha, if chance cannot explain that either.
_TOLERATED = 1.5
_CHANCE = 0.01


def tests_by_null(study: Study) -> dict[str, list[str]]:
    """A null hypothesis, in words -> the tests of it."""
    found: dict[str, list[str]] = {}
    for estimator in study.outline.estimators:
        if estimator.null_hypothesis:
            found.setdefault(estimator.null_hypothesis.replace("_", " "), []).append(estimator.name)
    return found


def main_alpha(rows: pd.DataFrame) -> float:
    """The one alpha to speak of, where there are several."""
    return min(rows["nominal"].unique(), key=lambda alpha: abs(alpha - 0.05))


def tables(study: Study) -> Iterator[tuple[str, pd.DataFrame]]:
    """A title and rows by stratum, for each null hypothesis, alpha and metric."""
    found = [study.by_stratum(metric) for metric in study.among(*_TITLES)]
    alphas = dict.fromkeys(alpha for rows in found for alpha in rows["nominal"].unique())
    for (null, names), alpha, rows in product(tests_by_null(study).items(), alphas, found):
        own = rows[rows["estimator"].isin(names) & (rows["nominal"] == alpha)]
        if len(own):
            yield _TITLES[own["metric"].iloc[0]].format(null=null, alpha=level(alpha)), own


def size_and_power(study: Study) -> Iterator[Paragraph]:
    if not study.has(SIZE, POWER):
        return
    alpha = main_alpha(study.by_stratum(study.require("rejection_rate")))
    for null, names in tests_by_null(study).items():
        sizes, powers, adjusted = (
            rows[rows["estimator"].isin(names) & (rows["nominal"] == alpha)]
            for rows in map(study.by_stratum, (SIZE, POWER, ADJUSTED))
        )
        lead = f"Tests of {null} at {level(alpha)}."
        if sizes.empty:
            text = "The design has no stratum where that null is true, so their size is unknown, "
            yield Paragraph(text + "and a high power may be no merit.", lead, caution=True)
        elif study.replicates < FEWEST_REPLICATES:
            yield Paragraph("There are too few replicates to judge their size.", lead)
        else:
            moved = _shifted(study, sizes)
            sentences = [_sizes(study, sizes[~moved]), _powers(powers, adjusted)]
            yield Paragraph(" ".join(filter(None, [*sentences, _fooled(sizes[moved])])), lead)


def _shifted(study: Study, rows: pd.DataFrame) -> pd.Series:
    return rows["stratum"].map(lambda at: study.outline.cells[at].spec.shifts_mean).eq(True)


def oversized_tests(study: Study) -> pd.Series:
    """Test -> its largest size, for those that reject a true null too often."""
    return _oversized(study.by_stratum(SIZE)).groupby("estimator")["value"].max()


def _oversized(sizes: pd.DataFrame) -> pd.DataFrame:
    """Those of these rows of size by stratum in which a true null is rejected too often."""
    from scipy.special import bdtrc

    alpha = sizes["nominal"]
    rejections, trials = (sizes["value"] * sizes["n"]).round(), sizes["n"].astype(int)
    chance = bdtrc(rejections - 1, trials, alpha) * sizes["stratum"].nunique()
    return sizes[(sizes["value"] > _TOLERATED * alpha) & (chance < _CHANCE)]


def _sizes(study: Study, sizes: pd.DataFrame) -> str:
    high = _oversized(sizes)
    worst = high.sort_values("value", ascending=False).drop_duplicates("estimator")
    labels, sentences = study.design.labels(), []
    if holding := [
        name for name in sizes["estimator"].unique() if name not in {*high["estimator"]}
    ]:
        sentences.append(f"Size is near alpha or below it for {listing(holding, 8)}.")
    if len(worst):
        each = (
            f"{row.estimator} (up to {percent(row.value)}, on {labels[row.stratum]})"
            for row in worst.itertuples()
        )
        sentences.append(f"A true null is rejected too often by {listing(each)}.")
    return " ".join(sentences)


def _fooled(sizes: pd.DataFrame) -> str:
    if sizes.empty:
        return ""
    ends = " to ".join(dict.fromkeys(map(percent, sizes["value"].agg(["min", "max"]))))
    return f"A true null with a mean that shifts or drifts is rejected {ends} of the time."


def _powers(powers: pd.DataFrame, adjusted: pd.DataFrame) -> str:
    if adjusted.empty:
        unmatched = "No alternative has a matching null, so power is not adjusted for size."
        return unmatched if len(powers) else ""
    failing = adjusted["estimator"][adjusted["incomplete"]]
    adjusted = adjusted[~adjusted["estimator"].isin(failing)]
    by_test = adjusted.pivot(index="stratum", columns="estimator", values="value").dropna()
    means = by_test.mean().dropna().sort_values(ascending=False)
    each = listing((f"{percent(value)} for {name}" for name, value in means.items()), 6)
    over = f"Over {len(by_test):,} alternatives, mean" if len(by_test) > 1 else "The"
    return f"{over} size-adjusted power is {each}." if len(means) else ""
