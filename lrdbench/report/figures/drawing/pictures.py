"""Draw a report's charts, in other processes if it may use several."""

import multiprocessing
import sys
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from lrdbench.core.errors import LrdbenchError
from lrdbench.report.figures.charts import Chart


def draw_all(
    charts: Mapping[str, Chart], position: Mapping[str, int], with_pdf: bool, processes: int
) -> list[dict[str, bytes]]:
    """Each chart's files, by format."""
    draw = partial(_draw, position=position, with_pdf=with_pdf)
    # A forked process has matplotlib loaded already, but forking is safe only on Linux.
    if min(processes, len(charts)) < 2 or sys.platform != "linux":
        return list(map(draw, charts, charts.values()))
    with ProcessPoolExecutor(
        min(processes, len(charts)), multiprocessing.get_context("fork")
    ) as pool:
        return list(pool.map(draw, charts, charts.values()))


def _draw(name: str, chart: Chart, position: Mapping[str, int], with_pdf: bool) -> dict[str, bytes]:
    try:
        from lrdbench.report.figures.drawing.canvas import draw

        return draw(chart, position, ["png", "pdf"] if with_pdf or chart.for_paper else ["png"])
    except ImportError as error:
        raise LrdbenchError(
            f"the figure {name} cannot be drawn: {error}. Reinstall matplotlib and seaborn, "
            "or set report.figure_set to [] for a report without figures."
        ) from error
