"""Look up what a manifest names and check its parameters, reporting instead of raising."""

import itertools
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from lrdbench.core.errors import InputError, unknown
from lrdbench.core.limits import MAX_CELLS
from lrdbench.core.parameters import Location, ParameterError, Params
from lrdbench.core.registry import Component
from lrdbench.manifest.document import Document


@contextmanager
def reporting(document: Document, where: Location) -> Iterator[None]:
    """Record an input error as a problem at ``where``, and carry on after the block."""
    try:
        yield
    except ParameterError as error:
        for place, message in error.faults:
            document.error((*where, *place[:1]), f"{error.owner}: {message}")
    except InputError as error:
        document.error(where, str(error))


def known_params(
    document: Document, where: Location, owner: Component, given: Params, also: Iterable[str] = ()
) -> dict[str, Any]:
    """The parameters that the component takes; the others are reported."""
    allowed = (*owner.keys, *also)
    kept = {}
    for key, value in given.items():
        if key in owner.inert:
            document.warn((*where, key), "this key has no effect")
        elif key in allowed or owner.accepts(key):
            kept[key] = value
        else:
            message = f"{owner.name}: {unknown('parameter', key, allowed)}"
            document.unknown_key((*where, key), message)
    return kept


def grid_points(
    document: Document, where: Location, owner: Component, grid: Params, also: Iterable[str] = ()
) -> Iterator[dict[str, Any]]:
    """Each point of a grid, as written; the last key varies fastest."""
    known = known_params(document, where, owner, grid, also)
    axes = {key: value if isinstance(value, list) else [value] for key, value in known.items()}
    for key in (key for key, axis in axes.items() if not axis):
        document.error((*where, key), "an empty list leaves nothing to run")
    size = math.prod(map(len, axes.values()))
    if size > MAX_CELLS:
        document.error(where, f"this grid has {size:,} points; the limit is {MAX_CELLS:,}")
        return
    for values in itertools.product(*axes.values()):
        yield dict(zip(axes, values, strict=True))
