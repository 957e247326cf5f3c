"""Steps that choose some of a file's rows: by another column, or as normal heartbeats."""

from dataclasses import replace

import numpy as np
import scipy

from lrdbench.core.arrays import Mask, Vector
from lrdbench.core.errors import InputError
from lrdbench.core.parameters import Probability, Text
from lrdbench.records.draws import Draw
from lrdbench.records.registry import Streams, transform

Labels = Text | tuple[Text, ...]

# Lipponen and Tarvainen's constants: quartile deviations in a threshold, the beats that it and the
# median are taken over, and the line that bounds ectopic beats.
_DEVIATIONS, _THRESHOLD_BEATS, _MEDIAN_BEATS = 5.2, 91, 11
_SLOPE, _INTERCEPT = 0.13, 0.17
# Our bounds on a threshold, as shares of the median interval. Coarse rounding would bring it to 0,
# and frequent ectopic beats would lift it until none was found.
_BOUNDS = (0.03, 0.2)


@transform("keep_rows", allows_gaps=True, wants_gaps=True, drops_rows=True, column_keys=("column",))
def keep_rows(draw: Draw, rngs: Streams, *, column: Text, equals: Labels = "1") -> Draw:
    """Keeps the rows of a file whose `column` holds `equals`, or one of a list.

    The rows that are kept are joined end to end. If they have dates, they keep them.
    """
    kept = draw.take(_labelled(draw, column, equals))
    return kept if draw.times.dated else _joined(kept)


@transform(
    "normal_beats",
    cites="lipponen2019",
    allows_gaps=True,
    wants_gaps=True,
    drops_rows=True,
    column_keys=("column",),
)
def normal_beats(
    draw: Draw,
    rngs: Streams,
    *,
    column: Text | None = None,
    equals: Labels = "N",
    max_removed: Probability = 0.2,
) -> Draw:
    """Keeps the intervals between two normal heartbeats, and joins them end to end.

    If `column` labels the beat that ends each interval, normal beats are those with `equals`.
    Otherwise ectopic, missed and extra beats are found by the rule of Lipponen and Tarvainen
    (2019), with its thresholds held between 3% and 20% of the median interval. Either way the
    pause after an ectopic beat goes too. The share removed is reported, and a series that loses
    more than `max_removed` is refused.
    """
    intervals = draw.values[0]
    if column:
        normal = _labelled(draw, column, equals)
        removed, how = ~(normal & _shifted(normal, 1)), f"the labels in {column!r}"
    else:
        removed, how = intervals <= 0, "Lipponen and Tarvainen's rule"
        known = intervals > 0
        if known.sum() > 2 and (np.diff(intervals[known]) > 0).all():
            raise InputError("the values only rise, like the times of beats; add --transform diff")
        removed[known] = _abnormal(intervals[known]) if known.any() else []
    share = f"{removed.sum():,} of {removed.size:,} intervals ({removed.mean():.1%})"
    if removed.mean() > max_removed or removed.all():
        raise InputError(
            f"{share} are not between normal beats, by {how}; if these are intervals of a sinus "
            "rhythm, allow that with --transform normal_beats:max_removed=1"
        )
    note = f"beats_removed: {share} were removed as not between normal beats, by {how}"
    return replace(_joined(draw.take(~removed)), notes=(*draw.notes, note))


def _abnormal(intervals: Vector) -> Mask:
    median = scipy.ndimage.median_filter(intervals, _MEDIAN_BEATS, mode="mirror")
    jumps = np.diff(intervals, prepend=median[0])
    jumps /= _threshold(jumps, median)
    departures = np.where(intervals < median, 2, 1) * (intervals - median)
    far = abs(departures) > 3 * _threshold(departures, median)

    def against(lag: int) -> Vector:
        """How far the jump so many beats later goes the other way."""
        return -np.sign(jumps) * _shifted(jumps, -lag)

    large = abs(jumps) > 1
    ectopic = large & (np.minimum(against(-1), against(1)) > _SLOPE * abs(jumps) + _INTERCEPT)
    # The jumps into an early beat and out of its pause look ectopic too, but are smaller.
    ectopic &= abs(jumps) >= np.maximum(against(-1), against(1))
    undone = large & (np.maximum(against(1), against(2)) > 1)
    # A jump back to the median ends an abnormal interval, and starts none.
    odd = far | (undone & (jumps * departures > 0))
    return ectopic | _shifted(ectopic, -1) | odd | _shifted(odd & (intervals < median), 1)


def _threshold(values: Vector, median: Vector) -> Vector:
    low, high = (
        scipy.ndimage.percentile_filter(values, percent, _THRESHOLD_BEATS) for percent in (25, 75)
    )
    return np.clip(_DEVIATIONS * (high - low) / 2, *np.multiply.outer(_BOUNDS, median))


def _shifted(values: np.ndarray, lag: int) -> np.ndarray:
    """Each place gets the value ``lag`` places before it, or else the nearest."""
    return values.take(np.arange(values.size) - lag, mode="clip")


def _labelled(draw: Draw, column: str, equals: Labels) -> Mask:
    cells = draw.times.columns[column][draw.times.positions]
    wanted = [equals] if isinstance(equals, str) else equals
    distinct, codes = np.unique(cells.astype(str), return_inverse=True)
    matches = np.isin([_spelling(text) for text in distinct], [_spelling(w) for w in wanted])
    if not matches.any():
        held = ", ".join(map(repr, distinct[:8].tolist()))
        raise InputError(f"no row has {' or '.join(wanted)} in {column!r}, which holds {held}")
    return matches[codes]


def _spelling(text: str) -> str:
    """One for 1, 1.0 and true; other text keeps its case, since N and n are different beats."""
    text = text.strip()
    try:
        return repr(float({"true": "1", "false": "0"}.get(text.lower(), text)))
    except ValueError:
        return text


def _joined(kept: Draw) -> Draw:
    times, rows = kept.times, kept.times.positions
    joined = replace(
        times,
        rows=range(rows.size),
        stamps=None,
        dated=False,
        lines=None if times.lines is None else times.lines[rows],
        columns={name: values[rows] for name, values in times.columns.items()},
    )
    return replace(kept, stated_times=joined)
