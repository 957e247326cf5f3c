"""A run's figures, LaTeX tables and HTML page, as bytes for the caller to store."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

from lrdbench.core.arrays import Vector
from lrdbench.core.results import Run
from lrdbench.manifest.exhibits import exhibit_names
from lrdbench.manifest.outline import Outline
from lrdbench.report.blocks import Picture
from lrdbench.report.figures.against_key import paper_figure
from lrdbench.report.figures.charts import Chart
from lrdbench.report.figures.drawing.pictures import Files, drawing
from lrdbench.report.figures.registry import FIGURES
from lrdbench.report.html.page import page
from lrdbench.report.latex.tables import latex_files, paper_table
from lrdbench.report.views.missing import NoData
from lrdbench.report.views.paper_tables import pivots
from lrdbench.report.views.study import Study
from lrdbench.runs.benchmark_run import BenchmarkRun
from lrdbench.runs.csv_text import csv_bytes


@dataclass(frozen=True)
class Extras:
    """What the report needs beyond the run's tables."""

    # The run folder's other files, relative to it; a folder's name ends with a slash.
    artefacts: Sequence[str]
    # A record's series, by its id.
    values: Callable[[str], Vector]
    benchmark_run: BenchmarkRun | None = None
    # How many may draw figures at once.
    processes: int = 1


def render(run: Run, outline: Outline, extras: Extras) -> Iterator[tuple[str, bytes]]:
    """Each file's path within the run folder, and its content; the page comes last."""
    study = Study(run, outline)
    for_papers = "latex" in outline.settings.report.formats
    charts, omitted = choose_charts(study)
    position = study.position | {study.labels(name): at for name, at in study.position.items()}
    with drawing(charts, position, for_papers, extras.processes) as drawn:
        pictures = [_picture(name, chart, drawn[name]) for name, chart in charts.items()]
        # The tables and the page are made while the pictures are drawn.
        files = {
            f"figures/{name}.csv": csv_bytes(chart.tidy)
            for name, chart in charts.items()
            if chart.tidy is not None
        }
        tables = pivots(study)
        for table in tables:
            files[table.path("tex")] = paper_table(table).encode()
            files[table.path("csv")] = csv_bytes(table.tidy)
        if for_papers:
            own = [PurePath(table.path("tex")).stem for table in tables]
            files |= {path: text.encode() for path, text in latex_files(study, own).items()}
        paths = [picture.path(suffix) for picture in pictures for suffix in picture.files]
        pages = page(
            study,
            pictures,
            omitted,
            tables,
            files=[*extras.artefacts, *paths, *files],
            values=extras.values,
            benchmark_run=extras.benchmark_run,
        )
        contents = [content for picture in pictures for content in picture.files.values()]
    yield from zip(paths, contents, strict=True)
    yield from files.items()
    yield from pages.items()


def choose_charts(study: Study) -> tuple[dict[str, Chart], dict[str, str]]:
    """The charts to draw, and the reason for each requested chart that cannot be drawn."""
    report = study.outline.settings.report
    kinds = sorted(FIGURES, key=lambda kind: kind.order)
    suited = [kind.name for kind in kinds if report.figure_set is None and kind.suits(study)]
    makers: dict[str, Callable[[Study], Chart]] = {
        name: partial(paper_figure, figure=figure)
        for name, figure in zip(
            exhibit_names(report.figures, FIGURES.names()), report.figures, strict=True
        )
    }
    makers |= {name: FIGURES[name].function for name in report.figure_set or suited}
    charts, omitted = {}, {}
    for name, make in makers.items():
        try:
            chart = make(study)
            if not chart.subcharts:
                raise NoData("no estimator has a value to draw")
            charts[name] = chart.with_labels(study.labels) if study.labels else chart
            charts[name] = replace(charts[name], math=report.math)
        except NoData as absent:
            if name not in suited:
                omitted[name] = str(absent)
    return charts, omitted


def _picture(name: str, chart: Chart, files: Files) -> Picture:
    title, section = (
        (name, "tables") if chart.for_paper else (FIGURES[name].title, FIGURES[name].section)
    )
    return Picture(name, title, chart.full_caption, section, files)
