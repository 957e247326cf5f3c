"""The HTML page: sections in order, through the template."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import replace
from html import unescape
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from lrdbench.core.arrays import Vector
from lrdbench.core.estimands import Mode
from lrdbench.core.shareable import without_folders
from lrdbench.core.version import __version__
from lrdbench.manifest.mathematics import FORMULA, checked, plain_text
from lrdbench.report.blocks import PageSection, Paragraph, Picture, TextTable
from lrdbench.report.html.sections import audit, metrics
from lrdbench.report.html.sections.benchmark_run import suited
from lrdbench.report.html.sections.conditions import conditions
from lrdbench.report.html.sections.multifractal import multifractal
from lrdbench.report.html.sections.paper import paper
from lrdbench.report.html.sections.precision import precision
from lrdbench.report.html.sections.reading import what_was_read
from lrdbench.report.html.sections.rejections import rejections
from lrdbench.report.html.sections.series import series
from lrdbench.report.html.sections.summary import summary, synopsis
from lrdbench.report.html.sections.white_noise import white_noise
from lrdbench.report.palette import COLOURS
from lrdbench.report.views.paper_tables import Pivot
from lrdbench.report.views.study import Study
from lrdbench.runs.benchmark_run import BenchmarkRun
from lrdbench.runs.csv_text import csv_bytes
from lrdbench.runs.layout import REPORT

# The first of these that is drawn opens the report, unless the study is about sensitivity.
_MAIN_FIGURES = {
    Mode.GROUND_TRUTH: (
        "learned_vs_classical",
        "correction_effect",
        "error_by_estimator",
        "power_curve",
        "roc_curve",
        "false_positive_lrd",
    ),
    Mode.STRESS_TEST: (
        "learned_vs_classical",
        "degradation_curve",
        "error_by_estimator",
        "power_curve",
    ),
    Mode.OBSERVATIONAL: ("condition_contrasts", "estimates_over_time", "estimates_overview"),
}


def page(
    study: Study,
    pictures: Sequence[Picture],
    omitted: dict[str, str],
    tables: Sequence[Pivot],
    *,
    files: Sequence[str],
    values: Callable[[str], Vector],
    benchmark_run: BenchmarkRun | None,
) -> dict[str, bytes]:
    """The CSV files of those tables whose values no other file has, and then the page."""
    by_name = {picture.name: picture for picture in pictures}
    leading = ("metric_vs_parameter", "sensitivity_heatmap", *_MAIN_FIGURES[study.outline.mode])
    main = next((by_name[name] for name in leading if name in by_name), None)
    sections = [
        what_was_read(study),
        summary(study, main, omitted, values),
        paper(study, tables),
        suited(study, benchmark_run),
        white_noise(study),
        multifractal(study),
        conditions(study),
        series(study, values),
        metrics.accuracy(study),
        rejections(study),
        metrics.stress(study),
        metrics.corrections(study),
        metrics.learned(study),
        metrics.discrimination(study),
        metrics.false_positives(study),
        metrics.disagreement(study),
        metrics.sensitivity(study),
        metrics.uncertainty(study),
        metrics.calibration(study),
        metrics.other_metrics(study),
        precision(study),
        audit.failures(study),
        audit.trained_models(study),
    ]
    # The user's tables have their labels already, and the provenance says what was really run.
    sections = (
        [
            each
            if each.id == "tables"
            else replace(each, blocks=[_labelled(b, study.labels) for b in each.blocks])
            for each in sections
        ]
        if study.labels
        else sections
    )
    written = {
        block.source: csv_bytes(block.values)
        for section in sections
        for block in section.blocks
        if isinstance(block, TextTable) and block.values is not None
    }
    files = [*files, *written]
    sections += [audit.provenance(study), audit.artefacts(study, files)]
    shown = []
    for section in sections:
        figures = [
            picture for picture in pictures if picture.section == section.id and picture is not main
        ]
        blocks = [
            block
            for block in section.blocks
            if block and (not isinstance(block, TextTable) or block.rows)
        ]
        if figures or blocks:
            shown.append(replace(section, blocks=figures + blocks))
    settings = study.outline.settings
    description = without_folders(settings.description)
    html = document(settings.name, synopsis(study), description, shown, files)
    return written | {REPORT: html.encode()}


def _labelled(block: Any, label: Callable[[str], str]) -> Any:
    if isinstance(block, Paragraph):
        return block._replace(text=label(block.text), lead=label(block.lead))
    if not isinstance(block, TextTable):
        return block
    rows = [
        [cell._replace(text=label(cell.text)) if cell.key is None else cell for cell in row]
        for row in block.rows
    ]
    columns = list(map(label, block.columns))
    return replace(block, columns=columns, rows=rows, labels=block.label_count)


def _with_mathml(value: Any) -> Any:
    if not (isinstance(value, str) and FORMULA.search(value)):
        return value
    pieces = FORMULA.split(escape(value))
    pieces[1::2] = [f"<math>{checked(unescape(tex)).mathml}</math>" for tex in pieces[1::2]]
    return Markup("".join(pieces))


def document(
    title: str,
    synopsis: str,
    description: str,
    sections: Sequence[PageSection],
    files: Sequence[str],
    root: str = "../",
) -> str:
    """``files`` are those that the page may link to, and ``root`` leads from it to their folder."""
    environment = Environment(
        loader=PackageLoader("lrdbench.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_with_mathml,
    )
    environment.filters["plain"] = plain_text
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    environment.globals.update(colours=COLOURS, files=set(files), root=root)
    return environment.get_template("report.html.j2").render(
        title=title,
        synopsis=synopsis,
        description=description,
        sections=sections,
        version=__version__,
    )
