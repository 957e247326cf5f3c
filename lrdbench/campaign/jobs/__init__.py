"""The rules that read a campaign's results: a file for each, named after it, with a ``run(plan)``.

Only workers import them, since pandas and the plotting code would slow Snakemake's own process.
"""

import gc
from importlib import import_module
from typing import Any


def run(rule: str, *args: Any) -> None:
    import_module(f"{__name__}.{rule}").run(*args)


def import_report(figures: bool, for_papers: bool, curves: bool) -> None:
    """Called ahead, so that `report` need not wait for its imports."""
    import_module(f"{__name__}.report")
    if figures:
        import_module("lrdbench.report.figures.drawing.canvas")
    if figures and curves:
        import_module("lrdbench.report.figures.drawing.curves")
    if figures and for_papers:
        import_module("matplotlib.backends.backend_pdf")
    gc.freeze()
