"""Stack a chart's subcharts on one figure, lay it out once, and save it."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from lrdbench.manifest.mathematics import FORMULA, checked
from lrdbench.report.figures.charts import (
    Chart,
    Curves,
    Dots,
    Heatmap,
    Subchart,
    Timelines,
    Violins,
)
from lrdbench.report.figures.drawing.heatmap import heatmap
from lrdbench.report.figures.drawing.panels import Strip
from lrdbench.report.figures.drawing.rows import dots, zips
from lrdbench.report.figures.drawing.timelines import timelines
from lrdbench.report.palette import INK

_DPI, _PAPER_DPI = 180, 300
# A figure of hundreds of rows is drawn less finely, so that its memory stays bounded.
_MAX_PIXELS_HIGH = 12_000
_STYLE = {
    # Dollar signs in a name must not be read as maths.
    "text.parse_math": False,
    "font.size": 8,
    "text.color": INK,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.edgecolor": "#8b929a",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.labelsize": 8.5,
    "figure.labelsize": 8.5,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.06,
    "grid.color": "#e8eaed",
    "grid.linewidth": 0.6,
    "xtick.color": "#8b929a",
    "ytick.color": "#8b929a",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 2.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    # Journals refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
}


def draw(chart: Chart, position: Mapping[str, int], formats: Sequence[str]) -> dict[str, bytes]:
    """Format (``png`` or ``pdf``) -> the file. ``position`` gives each estimator its look."""
    files = {name: io.BytesIO() for name in formats}
    with house_style():
        figure = compose(chart, position)
        # savefig would draw the figure twice.
        FigureCanvasAgg(figure).print_png(files["png"], pil_kwargs={"compress_level": 4})
        if "pdf" in files:
            figure.set_layout_engine(None)
            figure.savefig(files["pdf"], format="pdf", metadata={"CreationDate": None})
    return {name: file.getvalue() for name, file in files.items()}


@contextmanager
def house_style() -> Iterator[None]:
    """Ignore the user's matplotlibrc, where ``text.usetex`` would pass names to TeX as code."""
    with (
        matplotlib.style.context(["default", _STYLE]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def compose(chart: Chart, position: Mapping[str, int]) -> Figure:
    strips = [strip for part in chart.subcharts for strip in _strips(part, position)]
    heights = [strip.height for strip in strips]
    dpi = min(_PAPER_DPI if chart.for_paper else _DPI, _MAX_PIXELS_HIGH / sum(heights))
    width = max(strip.width for strip in strips)
    figure = Figure(figsize=(width, sum(heights)), dpi=dpi, layout="constrained")
    FigureCanvasAgg(figure)
    areas = figure.subfigures(len(strips), 1, height_ratios=heights, squeeze=False)
    for strip, area in zip(strips, areas.flat, strict=True):
        strip.paint(area)
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if not axis.get_label_text():  # or every draw measures its ticks, to place nothing
            axis.set_label_coords(0, 0)
    if chart.math:
        _set_formulas(figure)
    return figure


def _set_formulas(figure: Figure) -> None:
    """Only a text that holds a checked formula is parsed as mathematics."""

    def parsed(text: str) -> str:
        return FORMULA.sub(lambda match: f"${checked(match[1]).tex}$", text.replace("$", r"\$"))

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_locator(), FixedLocator):
            texts = [tick.get_text() for tick in axis.get_ticklabels()]
            if any(map(FORMULA.search, texts)):
                axis.set_ticklabels(list(map(parsed, texts)), parse_math=True)
    for text in figure.findobj(Text):
        if FORMULA.search(text.get_text()):
            text.set(text=parsed(text.get_text()), parse_math=True)


def _strips(part: Subchart, position: Mapping[str, int]) -> list[Strip]:
    # Two kinds need seaborn, which takes longer to import than a small report takes to draw.
    if isinstance(part, Curves):
        from lrdbench.report.figures.drawing.curves import curves

        return curves(part, position)
    if isinstance(part, Violins):
        from lrdbench.report.figures.drawing.violins import violins

        return [violins(part, position)]
    if isinstance(part, Timelines):
        return [timelines(part, position)]
    if isinstance(part, Dots):
        return [dots(part, position)]
    return [heatmap(part) if isinstance(part, Heatmap) else zips(part, position)]
