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
from lrdbench.manifest.peer_keys import NO_EFFECT, PEER_PARAMETERS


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
    """The parameters that the component takes, under our names; the others are reported."""
    allowed = (*owner.keys, *also)
    peers = {} if owner.caller else PEER_PARAMETERS.get(owner.name, {})
    kept = {}
    for key, value in given.items():
        name = peers.get(key, key)
        if name is None:
            document.warn((*where, key), NO_EFFECT)
        elif name in kept:
            document.error((*where, key), f"{name} is given twice, under two spellings")
        elif name in allowed or owner.accepts(name):
            kept[name] = value
        else:
            message = f"{owner.name}: {unknown('parameter', key, allowed)}"
            document.unknown_key((*where, key), message)
    return kept


def grid_points(
    document: Document, where: Location, grid: Params, limit: int = MAX_CELLS
) -> list[dict[str, Any]]:
    """Each point of a grid; the last key varies fastest."""
    axes = {key: value if isinstance(value, list) else [value] for key, value in grid.items()}
    for key in (key for key, axis in axes.items() if not axis):
        document.error((*where, key), "an empty list leaves nothing to run")
    if (size := math.prod(map(len, axes.values()))) > limit:
        document.error(where, f"this grid has {size:,} points; the limit is {limit:,}")
        return []
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
