"""Which test strata lie within what the learned estimators were trained on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from lrdbench.core.parameters import Params
from lrdbench.manifest.outline import CellOutline

INSIDE = "inside the training range"


def regimes(tests: Sequence[CellOutline], training: Sequence[CellOutline]) -> list[str]:
    """For each test cell `INSIDE`, or the first way in which it departs from the training grid.

    A number is inside when it lies between the least and greatest trained on, parameter by
    parameter; anything else has to be one of the values trained on.
    """
    seen: dict[str | None, dict[str, set[Any]]] = {}
    for cell in training:
        for name, params in _ingredients(cell):
            values = seen.setdefault(name, defaultdict(set))
            for key, value in params.items():
                values[key].add(_hashable(value))
    return [_regime(cell, seen) for cell in tests]


def _ingredients(cell: CellOutline) -> list[tuple[str | None, Params]]:
    """The process, its steps, and None if the series is clean."""
    clean: list[tuple[str | None, Params]] = [] if cell.contamination else [(None, {})]
    steps = [(step.name, step.params) for step in (*cell.source.transforms, *cell.steps)]
    return [(cell.source.name, cell.source.params), *clean, *steps]


def _regime(cell: CellOutline, seen: dict[str | None, dict[str, set[Any]]]) -> str:
    for position, (name, params) in enumerate(_ingredients(cell)):
        if name not in seen:
            return f"unseen: {name or 'clean series'}"
        for key, value in params.items():
            # Training series are standardised, so their amplitude is no part of the range.
            if key != "sigma" and not _within(_hashable(value), seen[name][key]):
                return f"{f'{name} ' if position else ''}{key} outside the training range"
    return INSIDE


def _hashable(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _within(value: Any, trained: set[Any]) -> bool:
    if all(isinstance(item, int | float) for item in (value, *trained)):
        return min(trained) <= value <= max(trained)
    return value in trained
