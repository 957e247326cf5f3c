"""Stack a chart's subcharts on one figure, lay it out once, and save it."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from lrdbench.report.figures.charts import (
    Chart,
    Curves,
    Dots,
    Heatmap,
    Subchart,
    Timelines,
    Violins,
)
from lrdbench.report.figures.drawing.curves import curves
from lrdbench.report.figures.drawing.heatmap import heatmap
from lrdbench.report.figures.drawing.panels import Strip
from lrdbench.report.figures.drawing.rows import dots, zips
from lrdbench.report.figures.drawing.timelines import timelines
from lrdbench.report.palette import INK

_DPI = 180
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
    dpi = min(_DPI, _MAX_PIXELS_HIGH / sum(heights))
    width = max(strip.width for strip in strips)
    figure = Figure(figsize=(width, sum(heights)), dpi=dpi, layout="constrained")
    FigureCanvasAgg(figure)
    areas = figure.subfigures(len(strips), 1, height_ratios=heights, squeeze=False)
    for strip, area in zip(strips, areas.flat, strict=True):
        strip.paint(area)
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if not axis.get_label_text():  # or every draw measures its ticks, to place nothing
            axis.set_label_coords(0, 0)
    return figure


def _strips(part: Subchart, position: Mapping[str, int]) -> list[Strip]:
    if isinstance(part, Curves):
        return curves(part, part.looks or position)
    if isinstance(part, Violins):
        # seaborn takes longer to import than most reports take to draw.
        from lrdbench.report.figures.drawing.violins import violins

        return [violins(part, position)]
    if isinstance(part, Timelines):
        return [timelines(part, position)]
    if isinstance(part, Dots):
        return [dots(part, position)]
    return [heatmap(part) if isinstance(part, Heatmap) else zips(part, position)]
