"""What a figure shows, as plain data. `lrdbench.report.figures.drawing` turns it into a picture.

Frames name their estimator in the column ``estimator`` and their panel in ``panel``; panels appear
in the order of their first row.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from lrdbench.report.views.missing import incomplete

if TYPE_CHECKING:
    import pandas as pd

MAX_PANELS = 12


@dataclass(frozen=True, kw_only=True)
class Curves:
    """One line per estimator: ``x, value``, and bars from ``low`` to ``high``."""

    rows: pd.DataFrame
    x_label: str
    # Unless the rows have a column of that name.
    y_label: str = ""
    log_x: bool = False
    log_y: bool = False
    # Panel -> the names of x = 0, 1, ..., where x is not a quantity.
    x_names: Mapping[Any, Sequence[str]] = field(default_factory=dict)
    # A dashed line (``panel, x, value``), and its name in the legend.
    guide: pd.DataFrame | None = None
    guide_label: str = ""
    joined: bool = True
    # Each panel's title, in order, and how many stand side by side; by default as the rows say.
    panels: Mapping[Any, str] = field(default_factory=dict)
    across: int = 0
    # In inches.
    width: float | None = None
    height: float | None = None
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
    # The values that are drawn, for a CSV file.
    tidy: pd.DataFrame | None = None
    # Whether its texts already have the manifest's labels, and whether it needs a PDF and 300 dpi.
    labelled: bool = False
    for_paper: bool = False
    # Whether its texts may hold formulas.
    math: bool = False

    def with_labels(self, label: Callable[[str], str]) -> Chart:
        if self.labelled:
            return self
        parts = [
            replace(part, **{key: _labelled(value, label) for key, value in vars(part).items()})
            for part in self.subcharts
        ]
        return Chart(label(self.caption), parts)

    @property
    def full_caption(self) -> str:
        marked = (part for part in self.subcharts if isinstance(part, Curves | Dots))
        hollow = any(incomplete(part.rows).any() for part in marked)
        note = (
            " A hollow mark lacks a value for more series than the others, so it is not comparable."
        )
        return self.caption + (note if hollow else "")


def _labelled(value: Any, label: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return label(value)
    if isinstance(value, Mapping):
        return {_labelled(key, label): each for key, each in value.items()}
    if not hasattr(value, "columns"):
        return value
    if "panel" not in value and "estimator" not in value:  # a heatmap
        return value.rename(index=label, columns=label)
    return value.assign(**{k: value[k].map(label) for k in ("estimator", "panel") if k in value})


def first_panels(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows of the panels that fit in a figure, and a sentence if some do not."""
    panels = rows["panel"].unique()
    if len(panels) <= MAX_PANELS:
        return rows, ""
    kept = rows[rows["panel"].isin(panels[:MAX_PANELS])]
    return kept, f" The first {MAX_PANELS} of {len(panels):,} panels are drawn."
