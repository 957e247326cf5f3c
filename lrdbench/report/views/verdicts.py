"""The diagnosis in words, for a reader who is not a statistician."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from lrdbench.diagnosis.second_opinion import SECOND_OPINION, stands
from lrdbench.report.blocks import Paragraph
from lrdbench.report.views.study import Study
from lrdbench.report.wording import (
    beside_span,
    fixed,
    listing,
    pieces,
    plain_warning,
    span,
)

VERDICTS = {
    "long_memory": "long memory",
    "short_memory": "no evidence of long memory",
    "antipersistent": "antipersistent",
    "nonstationary": "nonstationary",
    "inconclusive": "inconclusive",
}
MEANING = Paragraph(
    "H, the Hurst exponent, is 0.5 if the distant past says nothing about the future. Between 0.5 "
    "and 1, high and low spells last, and averages settle more slowly than usual; below 0.5, they "
    "cancel. d is H \N{MINUS SIGN} 0.5, and goes on where H stops: above 0.5 a series has no fixed "
    "level, and at 1 it is a random walk.",
    "What H and d mean.",
)


@dataclass(frozen=True)
class DiagnosisRow:
    """One row of a run's diagnosis. Run folders of the first release have no d, and few details."""

    row: pd.Series

    @cached_property
    def details(self) -> dict[str, Any]:
        return json.loads(self.row["details_json"] or "{}")

    @property
    def verdict(self) -> str:
        return self.row["verdict"]

    @property
    def hurst(self) -> tuple[float, float, float]:
        return self.row["H"], self.row["ci_low"], self.row["ci_high"]

    @property
    def d(self) -> tuple[float, float, float]:
        d, low, high = (self.row.get(key) for key in ("d", "d_low", "d_high"))
        return (math.nan,) * 3 if pd.isna(d) else (d, low, high)

    @property
    def of_increments(self) -> bool:
        return self.verdict == "nonstationary" or bool(self.details.get("is_path"))

    @property
    def number(self) -> str:
        """The one to report: H while it describes the series itself, and otherwise d."""
        (H, _, high), d = self.hurst, self.d[0]
        if not math.isnan(d) and (math.isnan(H) or high >= 1 or self.verdict == "nonstationary"):
            return f"d = {_with_interval(*self.d)}"
        of = " of the increments" * self.of_increments
        return "" if math.isnan(H) else f"H{of} = {_with_interval(*self.hurst)}"

    def headline(self, name: str = "") -> Paragraph:
        words = VERDICTS[self.verdict]
        lead = ", ".join(
            filter(None, [f"{name}: {words}" if name else words.capitalize(), self.number])
        )
        return Paragraph(" ".join(map(plain_warning, pieces(self.row["reasons"]))), f"{lead}.")

    def to_report(self, steps: str | None) -> Iterator[Paragraph]:
        if "methods" not in self.details:
            return
        series = f"the series after {steps}" if steps else "the series"
        cleaned = "features_of" not in self.details and self.details["features"]
        text = f"It is of {series}{', cleaned as listed below' if cleaned else ''}."
        if self.verdict == "inconclusive":
            text += " Say that the evidence is unclear, and give the whole interval."
        elif self.verdict == "nonstationary" and not math.isnan(self.hurst[0]):
            increments = self.details.get("features_of", "increments")
            text += f" Its {increments} have H = {_with_interval(*self.hurst)}."
        yield Paragraph(text, f"Report {self.number}.")
        before = f"The series was prepared with the steps {steps}. " if steps else ""
        yield Paragraph(f"“{before}{self.details['methods']}”", "For a methods section:")

    def consequences(self) -> Iterator[Paragraph]:
        if trend := self.details.get("trend"):
            clear = trend["low"] > 0 or trend["high"] < 0
            verdict = "more than" if clear else "no more than"
            text = (
                f"That is {verdict} the slow swings of such a series produce by chance. This is a "
                "straight line through the uncleaned series, with an interval that allows for its "
                "memory."
            )
            lead = f"Trend: {_measured(trend, ' per ' + trend['per'])}."
            yield Paragraph(" ".join([text, *trend["warnings"]]), lead)
        mean = self.details.get("mean")
        if mean and mean["low"] is not None and self.verdict != "nonstationary":
            text = f"It is as certain as the mean of {mean['effective_n']:,.0f} independent values."
            yield Paragraph(" ".join([text, *mean["warnings"]]), f"Mean: {_measured(mean)}.")

    def cautions(self) -> Iterator[Paragraph]:
        """Each once: what was found and removed, then the warnings that say something else."""
        for feature in self.details.get("features") or ():
            yield Paragraph(feature["description"], f"{feature['kind'].capitalize()}:")
        reasons = pieces(self.row["reasons"])
        # The verdict keeps gaps in place, and has its own sentence about them.
        has_gaps = self.details.get("clock", {}).get("gaps_after")
        for text in dict.fromkeys(pieces(self.row["warnings"])):
            if text not in reasons and not (has_gaps and text.startswith("missing_values_dropped")):
                sentence = plain_warning(text).rstrip(".")
                yield Paragraph(f"{sentence[0].upper()}{sentence[1:]}.", caution=True)


def _with_interval(value: float, low: float, high: float) -> str:
    interval = span(low, high, 2)
    return fixed(value, 2) + (f" (95% interval {interval})" if interval else "")


def _measured(estimate: dict[str, Any], unit: str = "") -> str:
    value, low, high = (estimate[key] for key in ("value", "low", "high"))
    return f"{beside_span(value, low, high)}{unit} (95% interval {span(low, high)})"


def second_opinion(fits: pd.DataFrame, finding: DiagnosisRow) -> Iterator[Paragraph]:
    """``fits`` are those of one series, on the H scale, with their warnings."""
    if finding.verdict == "nonstationary":
        return
    for fit in fits[fits["estimator"] == SECOND_OPINION].dropna(subset="value").itertuples():
        if not stands(fit.warnings):
            continue
        _, low, high = finding.hurst
        apart = bool(fit.high < low or fit.low > high)
        yield Paragraph(
            f"{SECOND_OPINION}, a network trained on simulations, reads H = "
            f"{_with_interval(fit.value, fit.low, fit.high)} from the uncleaned series."
            + " That does not agree, so treat both with care."
            * apart,
            "Second opinion:",
        )


def tally(study: Study) -> Iterator[Paragraph]:
    """A count of each verdict."""
    diagnosis = study.diagnosis
    if diagnosis is None:
        return
    names = study.run.records["stratum"].map(study.design.labels()).to_numpy()
    for verdict, words in VERDICTS.items():
        if (own := (diagnosis["verdict"] == verdict).to_numpy()).any():
            text = f"{listing(dict.fromkeys(names[own]))}."
            if verdict == "long_memory":
                hurst = diagnosis["H"][own]
                ends = dict.fromkeys(fixed(end, 2) for end in (hurst.min(), hurst.max()))
                text += f" H is {' to '.join(ends)}."
            yield Paragraph(text, f"{words.capitalize()}: {own.sum():,} of {own.size:,} series.")
