"""The diagnosis in words."""

import math

import pandas as pd

from lrdbench.report.html.blocks import Paragraph
from lrdbench.report.views.study import Study
from lrdbench.report.views.wording import fixed, listing, pieces, plain_warning, span

VERDICTS = {
    "long_memory": "long memory",
    "short_memory": "no evidence of long memory",
    "antipersistent": "antipersistent",
    "nonstationary": "nonstationary",
    "inconclusive": "inconclusive",
}
_MAX_SPELLED_OUT = 3


def verdict_paragraph(found: pd.Series, name: str = "") -> Paragraph:
    lead = VERDICTS[found["verdict"]]
    lead = f"{name}: {lead}" if name else lead.capitalize()
    if not math.isnan(found["H"]):
        of = " of the increments" if found["verdict"] == "nonstationary" else ""
        lead += f", H{of} = {fixed(found['H'], 2)}"
        if interval := span(found["ci_low"], found["ci_high"], 2):
            lead += f" (95% interval {interval})"
    sentences = pieces(found["reasons"])
    for transform in pieces(found["suggested_transform"]):
        if not any(transform in sentence for sentence in sentences):
            sentences.append(f"Try the transform {transform}.")
    return Paragraph(" ".join(sentences), f"{lead}.")


def verdicts(study: Study) -> list[Paragraph]:
    """The reasons for each of a few series; for many, a count of each verdict."""
    diagnosis = study.diagnosis
    if diagnosis is None:
        return []
    names = study.run.records["stratum"].map(study.design.labels()).to_numpy()
    paragraphs = []
    if len(diagnosis) <= _MAX_SPELLED_OUT:
        for name, (_, found) in zip(names, diagnosis.iterrows(), strict=True):
            paragraphs.append(verdict_paragraph(found, name))
            if cautions := " ".join(map(plain_warning, pieces(found["warnings"]))):
                paragraphs.append(Paragraph(cautions, caution=True))
        return paragraphs
    for verdict, words in VERDICTS.items():
        if (own := (diagnosis["verdict"] == verdict).to_numpy()).any():
            text = f"{listing(dict.fromkeys(names[own]))}."
            if verdict == "long_memory":
                hurst = diagnosis["H"][own]
                ends = dict.fromkeys(fixed(end, 2) for end in (hurst.min(), hurst.max()))
                text += f" H is {' to '.join(ends)}."
            paragraphs.append(
                Paragraph(text, f"{words.capitalize()}: {own.sum():,} of {own.size:,} series.")
            )
    return paragraphs
