"""Draw a report's charts, in other processes if it may use several."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, partial

from lrdbench.core.errors import LrdbenchError
from lrdbench.report.figures.charts import Chart

Files = Mapping[str, bytes]

# In a drawing process, the call that draws each chart. They are inherited, not pickled.
_inherited: dict[str, Callable[[], Files]] = {}


class _Pending(Files):
    """A picture's files by format. Reading one waits until the picture is drawn."""

    def __init__(self, formats: Sequence[str], result: Callable[[], Files]) -> None:
        self._formats, self._result = formats, cache(result)

    def __getitem__(self, suffix: str) -> bytes:
        return self._result()[suffix]

    def __iter__(self) -> Iterator[str]:
        return iter(self._formats)

    def __len__(self) -> int:
        return len(self._formats)


@contextmanager
def drawing(
    charts: Mapping[str, Chart], position: Mapping[str, int], with_pdf: bool, processes: int
) -> Iterator[dict[str, Files]]:
    """Each chart's files, to be read inside the block."""
    formats = {
        name: ["png", "pdf"] if with_pdf or chart.for_paper else ["png"]
        for name, chart in charts.items()
    }
    calls = {name: partial(_draw, name, charts[name], position, formats[name]) for name in charts}
    # A forked process has matplotlib loaded already, but forking is safe only on Linux.
    if processes < 2 or not calls or sys.platform != "linux":
        yield {name: _Pending(formats[name], call) for name, call in calls.items()}
        return
    with ProcessPoolExecutor(
        min(processes, len(calls)), multiprocessing.get_context("fork"), _inherited.update, (calls,)
    ) as pool:
        yield {
            name: _Pending(formats[name], pool.submit(_draw_inherited, name).result)
            for name in calls
        }


def _draw_inherited(name: str) -> Files:
    return _inherited[name]()


def _draw(name: str, chart: Chart, position: Mapping[str, int], formats: Sequence[str]) -> Files:
    try:
        from lrdbench.report.figures.drawing.canvas import draw

        return draw(chart, position, formats)
    except ImportError as error:
        raise LrdbenchError(
            f"the figure {name} cannot be drawn: {error}. Reinstall matplotlib and seaborn, "
            "or set report.figure_set to [] for a report without figures."
        ) from error
