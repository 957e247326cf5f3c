"""What a figure declares. Its function takes a `Study`, and returns a `Chart` or raises `NoData`.

Planning imports every module here, so none imports pandas or plotting code at module level.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lrdbench.core.registry import Component, Registry

if TYPE_CHECKING:
    from lrdbench.report.views.study import Study


@dataclass(frozen=True, kw_only=True, eq=False)
class FigureKind(Component):
    title: str
    # The id of the report's section that shows it.
    section: str
    # Its place among that section's figures, lowest first.
    order: int = 0
    # Whether it is drawn, data permitting, when the manifest has no ``figure_set``.
    suits: Callable[[Study], bool] = lambda study: True


FIGURES = Registry("figure", FigureKind, "lrdbench.report.figures")
figure = FIGURES.register
