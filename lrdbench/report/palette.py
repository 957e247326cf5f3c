"""An estimator's colour and marker, which follow from its place in the manifest."""

from typing import NamedTuple

# Petroff's (2021) ten colours, chosen to stay apart under colour-vision deficiency.
COLOURS = (
    "#3f90da",
    "#ffa90e",
    "#bd1f01",
    "#94a4a2",
    "#832db6",
    "#a96b59",
    "#e76300",
    "#b9ac70",
    "#717581",
    "#92dadd",
)
# An order of them in which neighbours differ in grey too.
DARK_THEN_LIGHT = (2, 1, 0, 9, 4, 7, 8, 3, 5, 6)
INK = "#22262b"
# Seven markers and ten colours, so no combination repeats among the first seventy estimators.
_MARKERS = "osD^vPX"


class Look(NamedTuple):
    colour: str
    marker: str


def look(position: int | None) -> Look:
    """None is for a row that is not one estimator, such as a pair."""
    if position is None:
        return Look(INK, "o")
    return Look(COLOURS[position % len(COLOURS)], _MARKERS[position % len(_MARKERS)])
