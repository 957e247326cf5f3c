"""Each recording's multifractal curves, over the band of its surrogates."""

import math

from lrdbench.report.blocks import (
    PageSection,
    Paragraph,
    TextCell,
    TextTable,
    quantity,
    rows_that_fit,
)
from lrdbench.report.html.sections.series import Plots, SeriesDetail
from lrdbench.report.html.svg import Plot, PlotAxis
from lrdbench.report.views.multifractal import MultifractalRow, findings, tally
from lrdbench.report.views.study import Study
from lrdbench.report.wording import fixed, span

_MAX_DETAILED = 100
_TEXT = (
    "A multifractal series has quiet and loud stretches that cluster at every scale, so the "
    "exponent h(q) falls as q rises and the singularity spectrum is wide. Heavy tails and a short "
    "record also widen it. So each series is compared with surrogates: its own values, reordered "
    "at random but with the same linear correlations. A wider spectrum than theirs suggests "
    "multifractality and does not prove it: a trend or a change in the variance can give one too."
)
_NOTE = (
    "The band holds the middle 90% of the surrogates at each q, and the dashed line is their "
    "median. The width is that of the singularity spectrum from q = 4 to q = \N{MINUS SIGN}4."
)
_ALPHA_SYMBOL = "\N{GREEK SMALL LETTER ALPHA}"


def multifractal(study: Study) -> PageSection:
    found = [] if study.simulated else findings(study.run.estimates, study.outline)
    several_tests = len({each.estimator for each in found}) > 1
    names = [f"{f.record_id}, {f.estimator}" if several_tests else f.record_id for f in found]
    section = PageSection("multifractal", "Multifractality", _TEXT)
    if len(found) > 1:
        section.blocks.append(_overview(found, names))
    for at, finding in enumerate(found[:_MAX_DETAILED]):
        synopsis = f"p = {finding.pvalue:.2g}" if finding.tested else ""
        panel = SeriesDetail(f"multifractal-{at}", names[at], synopsis, len(found) <= 3)
        panel.blocks.append(Paragraph(finding.sentence))
        panel.blocks += [Paragraph(text, "Warning:", caution=True) for text in finding.warnings]
        if finding.found:
            first, *_, last = finding.found["scales"]
            c2 = fixed(finding.found["c2"], 3)
            note = f"MFDFA over scales of {first:,} to {last:,} samples gives c2 = {c2}. "
            plots = [_exponents(finding), _spectrum(finding)]
            panel.blocks.append(Plots(plots, note + _NOTE * finding.tested, large=True))
        section.blocks.append(panel)
    return section


def _overview(found: list[MultifractalRow], names: list[str]) -> TextTable:
    columns, rows = ["Series", "c2", "Width", "Surrogates' width (5% to 95%)", "p"], []
    for at, finding in enumerate(found[: rows_that_fit(len(columns))]):
        c2, width = (finding.found.get(key, math.nan) for key in ("c2", "width"))
        low, usual, high = finding.values("surrogate_width") if finding.tested else [math.nan] * 3
        pvalue = finding.pvalue if finding.tested else math.nan
        rows.append(
            [
                TextCell(names[at], link=f"#multifractal-{at}" if at < _MAX_DETAILED else ""),
                quantity(fixed(c2, 3), c2),
                quantity(fixed(width, 2), width),
                quantity(fixed(usual, 2), usual, span(low, high, 2)),
                quantity(f"{pvalue:.2g}", pvalue),
            ]
        )
    return TextTable(
        "Widths by series", columns, rows, len(found), "raw/estimates.csv", tally(found)
    )


def _exponents(finding: MultifractalRow) -> Plot:
    q, h = finding.values("q"), finding.values("h")
    order, band = q.argsort(), finding.values("surrogate_h") if finding.tested else h[None]
    plot = Plot("Generalised Hurst exponents", PlotAxis("q", q), PlotAxis("h(q)", h, band))
    if finding.tested:
        low, median, high = band[:, order]
        plot.area(q[order], low, high, "band", "surrogates")
        plot.line(q[order], median, "guide")
    plot.line(q[order], h[order], "model model0", "this series")
    return plot


def _spectrum(finding: MultifractalRow) -> Plot:
    order = finding.values("q").argsort()
    q, alpha, f = (finding.values(name)[order] for name in ("q", "alpha", "f"))
    alphas, fs = alpha[None], f[None]
    if finding.tested:
        alphas, fs = (finding.values(f"surrogate_{name}")[:, order] for name in ("alpha", "f"))
    axes = (
        PlotAxis(_ALPHA_SYMBOL, alpha, alphas),
        PlotAxis(f"f({_ALPHA_SYMBOL})", f, fs[len(fs) // 2]),
    )
    plot = Plot("Singularity spectrum", *axes)
    if finding.tested:
        # A band for each branch, as wide as the surrogates' alpha at each q.
        for branch, label in ((q <= 0, "surrogates"), (q >= 0, "")):
            (low, _, high), level = alphas[:, branch], fs[1, branch]
            plot.polygon([*low, *high[::-1]], [*level, *level[::-1]], "band", label)
        plot.line(alphas[1], fs[1], "guide")
    plot.line(alpha, f, "model model0", "this series")
    return plot
