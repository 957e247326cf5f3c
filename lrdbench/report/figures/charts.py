"""What a figure shows, as plain data. `lrdbench.report.figures.drawing` turns it into a picture.

Frames name their estimator in the column ``estimator`` and their panel in ``panel``; panels appear
in the order of their first row.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lrdbench.report.views.missing import incomplete

if TYPE_CHECKING:
    import pandas as pd

MAX_PANELS = 12


@dataclass(frozen=True, kw_only=True)
class Curves:
    """One line per estimator: ``x, value``, and bars from ``low`` to ``high``."""

    rows: pd.DataFrame
    x_label: str
    y_label: str
    log_x: bool = False
    log_y: bool = False
    # Panel -> the names of x = 0, 1, ..., where x is not a quantity.
    x_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # A dashed line (``panel, x, value``), and its name in the legend.
    guide: pd.DataFrame | None = None
    guide_label: str = ""
    zero_line: bool = False
    # Unmarked lines in a square panel.
    square: bool = False
    # Each line's place in the palette, where the lines are not single estimators.
    looks: Mapping[str, int] | None = None


@dataclass(frozen=True, kw_only=True)
class Dots:
    """One row per estimator: ``value``, and a bar from ``low`` to ``high``."""

    rows: pd.DataFrame
    x_label: str
    # The values that each dot summarises, drawn faintly behind it.
    cloud: pd.DataFrame | None = None
    # Panel -> where its dashed line stands.
    guides: Mapping[str, float] = field(default_factory=dict)
    share_x: bool = True
    from_zero: bool = False


@dataclass(frozen=True, kw_only=True)
class Heatmap:
    """Labelled cells; NaN is left blank."""

    cells: pd.DataFrame
    label: str
    # The value that gets the darkest shade; the largest by default.
    darkest: float | None = None


@dataclass(frozen=True, kw_only=True)
class Zips:
    """Zip plots, one per estimator: intervals minus the truth (``low, high``), by ``centile``."""

    rows: pd.DataFrame
    x_label: str
    nominal: float


@dataclass(frozen=True, kw_only=True)
class Violins:
    """One row per fit, with its error as ``value``."""

    rows: pd.DataFrame
    x_label: str


@dataclass(frozen=True, kw_only=True)
class Timelines:
    """One line per estimator: ``value`` against ``x``, in a band from ``low`` to ``high``."""

    rows: pd.DataFrame
    x_label: str
    y_label: str
    # x is in seconds from 1970.
    dated: bool = False
    # The height of a dashed line.
    guide: float | None = None


Subchart = Violins | Curves | Dots | Heatmap | Timelines | Zips


@dataclass(frozen=True)
class Chart:
    """Subcharts stand one above another; quantities on different scales never share one."""

    caption: str
    subcharts: Sequence[Subchart]

    @property
    def full_caption(self) -> str:
        marked = (part for part in self.subcharts if isinstance(part, Curves | Dots))
        hollow = any(incomplete(part.rows).any() for part in marked)
        note = (
            " A hollow mark lacks a value for more series than the others, so it is not comparable."
        )
        return self.caption + note * hollow


def first_panels(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows of the panels that fit in a figure, and a sentence if some do not."""
    panels = rows["panel"].unique()
    if len(panels) <= MAX_PANELS:
        return rows, ""
    kept = rows[rows["panel"].isin(panels[:MAX_PANELS])]
    return kept, f" The first {MAX_PANELS} of {len(panels):,} panels are drawn."
