"""A run's figures, LaTeX tables and HTML page, as bytes for the caller to store."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from lrdbench.core.arrays import Vector
from lrdbench.core.errors import LrdbenchError
from lrdbench.core.results import Run
from lrdbench.manifest.outline import Outline
from lrdbench.report.figures.charts import Chart, NoData
from lrdbench.report.figures.registry import FIGURES
from lrdbench.report.html.blocks import Picture
from lrdbench.report.html.page import page
from lrdbench.report.latex.paper import paper_table
from lrdbench.report.latex.tables import latex_files
from lrdbench.report.views.paper_tables import pivots
from lrdbench.report.views.study import Study
from lrdbench.runs.companion import Companion
from lrdbench.runs.csv_text import csv_bytes


@dataclass(frozen=True)
class Extras:
    """What the report needs beyond the run's tables."""

    # The run folder's other files, relative to it; a folder's name ends with a slash.
    artefacts: Sequence[str]
    # A record's series, by its id.
    values: Callable[[str], Vector]
    companion: Companion | None = None


def render(run: Run, outline: Outline, extras: Extras) -> Iterator[tuple[str, bytes]]:
    """Each file's path within the run folder, and its content; the page comes last."""
    study = Study(run, outline)
    for_papers = "latex" in outline.settings.report.formats
    charts, omitted = choose_charts(study)
    formats = ["png", "pdf"] if for_papers else ["png"]
    pictures = [_picture(study, name, chart, formats) for name, chart in charts.items()]
    files = {
        picture.path(suffix): content
        for picture in pictures
        for suffix, content in picture.files.items()
    }
    tables = pivots(study)
    for table in tables:
        files[table.path("tex")] = paper_table(study, table).encode()
        files[table.path("csv")] = csv_bytes(table.tidy)
    if for_papers:
        own = [PurePath(table.path("tex")).stem for table in tables]
        files |= {path: text.encode() for path, text in latex_files(study, own).items()}
    yield from files.items()
    listed = [*extras.artefacts, *files]
    html = page(
        study,
        pictures,
        omitted,
        tables,
        files=listed,
        values=extras.values,
        companion=extras.companion,
    )
    yield "html/report.html", html.encode()


def choose_charts(study: Study) -> tuple[dict[str, Chart], dict[str, str]]:
    """The charts to draw, and why each that was asked for and is not among them is not."""
    requested = study.outline.settings.report.figure_set
    kinds = sorted(FIGURES, key=lambda kind: kind.order)
    suited = (kind.name for kind in kinds if kind.suits(study))
    charts, omitted = {}, {}
    for name in suited if requested is None else requested:
        try:
            chart = FIGURES[name].function(study)
            if not chart.subcharts:
                raise NoData("no estimator has a value to draw")
            charts[name] = chart
        except NoData as absent:
            if requested is not None:
                omitted[name] = str(absent)
    return charts, omitted


def _picture(study: Study, name: str, chart: Chart, formats: list[str]) -> Picture:
    try:
        from lrdbench.report.figures.drawing.canvas import draw

        files = draw(chart, study.position, formats)
    except ImportError as error:
        raise LrdbenchError(
            f"the figure {name} cannot be drawn: {error}. Reinstall matplotlib and seaborn, "
            "or set report.figure_set to [] for a report without figures."
        ) from error
    return Picture(name, FIGURES[name].title, chart.full_caption, FIGURES[name].section, files)
