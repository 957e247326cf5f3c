"""The diagnosis in words, for a reader who is not a statistician."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from lrdbench.core.phrases import listing
from lrdbench.diagnosis import wording
from lrdbench.diagnosis.wording import VERDICTS
from lrdbench.report.blocks import Paragraph, TextCell, TextTable, quantity
from lrdbench.report.views.study import Study
from lrdbench.report.wording import fixed, pieces, plain_warning, span

MEANING = Paragraph(
    "d is 0 if the distant past says nothing about the future. Between 0 and 0.5, high and low "
    "spells last, and averages settle more slowly than usual; below 0, they cancel. Above 0.5 a "
    "series has no fixed level, and at 1 it is a random walk. H, the Hurst exponent, is d + 0.5.",
    "What d and H mean.",
)


@dataclass(frozen=True)
class DiagnosisRow:
    """One row of a run's diagnosis. Run folders of earlier releases have fewer details."""

    row: pd.Series

    @cached_property
    def details(self) -> dict[str, Any]:
        return json.loads(self.row["details_json"] or "{}")

    @property
    def verdict(self) -> str:
        return self.row["verdict"]

    @property
    def words(self) -> str:
        # Before verdicts had probabilities, this one ruled nothing out.
        if self.verdict == "short_memory" and "probability" not in self.details:
            return "no evidence of long memory"
        return VERDICTS[self.verdict]

    @property
    def d(self) -> tuple[float, float, float]:
        """With its interval; NaN if there is no number to report."""
        if "d" in self.row and self.verdict != "inconclusive":
            return self.row["d"], self.row["d_low"], self.row["d_high"]
        half = 0.5 if self.verdict == "nonstationary" else -0.5
        return self.row["H"] + half, self.row["ci_low"] + half, self.row["ci_high"] + half

    def headline(self, name: str = "") -> Paragraph:
        lead = f"{name}: {self.words}" if name else self.words.capitalize()
        row = self.row.to_dict() | dict(zip(("d", "d_low", "d_high"), self.d, strict=True))
        lead += wording.probability(self.details) + "."
        if number := wording.number(row, self.details):
            lead += f" {number}."
        return Paragraph(" ".join(map(plain_warning, pieces(self.row["reasons"]))), lead)

    def ranges(self) -> TextTable | None:
        if len(ranges := self.details.get("ranges", ())) < 2:
            return None
        rows = [
            [
                TextCell(each["text"]),
                quantity(fixed(each["d"], 2), each["d"], span(each["d_low"], each["d_high"], 2)),
            ]
            for each in ranges
        ]
        if self.verdict == "inconclusive":
            rows[-1][1] = rows[-1][1]._replace(text="")
        note = "The slope of the spectrum changes with the period. The verdict is of the last row."
        return TextTable("Memory by range of periods", ["Periods", "d"], rows, note=note)

    def methods(self, steps: str | None) -> Iterator[Paragraph]:
        if "methods" in self.details:
            before = f"The series was prepared with the steps {steps}. " if steps else ""
            yield Paragraph(f"“{before}{self.details['methods']}”", "For a methods section:")

    def trend_and_mean(self) -> Iterator[Paragraph]:
        if trend := self.details.get("trend"):
            more = "more" if trend["low"] > 0 or trend["high"] < 0 else "no more"
            text = f"That is {more} than the slow swings of such a series produce by chance."
            lead = f"Trend: {wording.measured(trend)}."
            yield Paragraph(" ".join([text, *trend["warnings"]]), lead)
        mean = self.details.get("mean")
        if mean and mean["low"] is not None and self.verdict != "nonstationary":
            text = f"It is as certain as the mean of {mean['effective_n']:,.0f} independent values."
            yield Paragraph(" ".join([text, *mean["warnings"]]), f"Mean: {wording.measured(mean)}.")

    def features(self) -> Iterator[Paragraph]:
        for feature in self.details.get("features") or ():
            yield Paragraph(feature["description"], f"{feature['kind'].capitalize()}:")

    @property
    def cautions(self) -> list[Paragraph]:
        texts = wording.distinct_cautions(pieces(self.row["warnings"]), pieces(self.row["reasons"]))
        sentences = (plain_warning(text).rstrip(".") for text in texts)
        return [Paragraph(f"{text[0].upper()}{text[1:]}.", caution=True) for text in sentences]


def tally(study: Study) -> Iterator[Paragraph]:
    """A count of each verdict."""
    diagnosis = study.diagnosis
    if diagnosis is None:
        return
    names = study.run.records["stratum"].map(study.design.labels()).to_numpy()
    for verdict in VERDICTS:
        if (own := (diagnosis["verdict"] == verdict).to_numpy()).any():
            text = f"{listing(dict.fromkeys(names[own]))}."
            words = DiagnosisRow(diagnosis[own].iloc[0]).words
            yield Paragraph(text, f"{words.capitalize()}: {own.sum():,} of {own.size:,} series.")
