"""Numbers such as -9999 that stand for a missing value. Every entry point turns them into NaN."""

import math
import sys
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.errors import InputError

# A sample's index -> where it stands in the user's data.
Place = Callable[[int], str]

_NINES = {
    10.0**digits - 10.0**-decimals: 10.0**-decimals
    for digits in range(1, 9)
    for decimals in (4, 3, 2, 1, 0)
}
_WHOLE = (7777, 8888, 88888, 32767, 32768, 65535, 2**31, 2**32)
_HUGE = (1e10, 1e20, 9.999e20, 1e30, 1e31, 1e32, 1e33, 1e34, 1e35, 1e36, 9.96921e36, 1e37, 1e38)
_LIMITS = (float(np.finfo(np.float32).max), math.inf)  # beyond the first, all is the second
_SIZES = _NINES | dict.fromkeys((*_WHOLE, *_HUGE, *_LIMITS), 1.0) | {8888.8: 0.1, 999.25: 0.01}
# Each usual code, and the unit of its last digit. Many files hold them in single precision.
_LAST_DIGIT = {
    np.float32(code): unit
    for size, unit in _SIZES.items()
    for code in (size, -size)
    if code not in (9, 9.9)
} | {np.float32(-1): 1.0}
_CODES = np.array(list(_LAST_DIGIT))
# A code is taken for a gap if real values would fall on it less often than this.
# Those from -999 down are the usual ones, and need less proof.
_CHANCE, _CHANCE_IF_USUAL = 1e-5, 1e-3


def mask_missing_codes(
    values: Vector, na_values: Any = None, place: Place = "index {}".format
) -> tuple[Vector, str]:
    """The values with NaN for each code, and the sentence that says so ("" if there is none).

    ``na_values`` lists the codes; None finds them, and an empty list declines. The input is
    never changed, and is itself returned if it has no code.
    """
    codes = find_codes(values) if na_values is None else _listed(na_values)
    found = []
    for code in codes:
        single = _single(code) if abs(code) < _LIMITS[0] else code
        # Rounded to single precision, a large whole number would be its neighbour.
        hit = (values == code) | ((values == single) & (code % 1 != 0 or abs(code) >= 1e20))
        if hit.any():
            values = np.where(hit, np.nan, values)
            found.append(f"{code:.8g} ({hit.sum():,} of them, first at {place(int(hit.argmax()))})")
    if not found:
        return values, ""
    way_out = "; na_values: [] keeps such values" if na_values is None else ""
    return values, f"Taken as missing: {' and '.join(found)}{way_out}."


def mask_missing_codes_by_row(x: Batch, na_values: Any = None) -> tuple[Batch, dict[int, str]]:
    """`mask_missing_codes` for each row, with the sentences by row. Clean rows cost little."""
    if not x.size:
        return x, {}
    if na_values is None:
        extremes = _single([np.fmin.reduce(x, axis=1), np.fmax.reduce(x, axis=1)])
        suspect = np.isin(extremes, _CODES).any(axis=0)
    else:
        na_values = _listed(na_values)
        suspect = np.full(len(x), bool(na_values))
    masked, sentences = x, {}
    for row in np.flatnonzero(suspect).tolist():
        values, sentence = mask_missing_codes(x[row], na_values)
        if sentence:
            masked = x.copy() if masked is x else masked
            masked[row], sentences[row] = values, sentence
    return masked, sentences


def find_codes(values: Vector) -> list[float]:
    """The usual codes that lie where the other values could not have reached."""
    rest = values[np.isfinite(values)]
    counts: dict[float, int] = {}
    for extreme in (np.min, np.max):
        while rest.size and _single(code := float(extreme(rest))) in _LAST_DIGIT:
            counts[code] = int(np.count_nonzero(rest == code))
            rest = rest[rest != code]
    if not rest.size:
        # Nothing but codes is an empty column, unless it swings between a converter's limits.
        return [code for code in counts if abs(code) >= 99 and len(counts) == 1]
    return [code for code, count in counts.items() if _is_code(code, count, rest)]


def _is_code(code: float, count: int, rest: Vector) -> bool:
    levels = np.unique(rest)
    only_negative = code < 0 <= levels[0]
    if only_negative and code <= -99 and rest.size >= 8 and (levels.size > 1 or not levels[0]):
        return True
    if levels.size == 1 or (code == -1 and not only_negative):
        return abs(code) >= 1e20 > abs(levels[0])
    centre, resolution = np.median(rest), np.diff(levels).min()
    # Values that spread over many levels do not pile up on the one below zero, and stop there.
    if only_negative and count >= 8 and np.median(abs(rest - centre)) >= 10 * resolution:
        return True
    distance = abs(code - centre)
    reach = np.sort(np.sign(code - centre) * (rest - centre))
    # A sensor that saturates, at 99% or at 32767, has readings just short of its limit.
    if distance < 1.3 * reach[-1] + 2 * resolution:
        return False
    # The tail is taken for a power law, the kind that reaches furthest. Its exponent is Hill's,
    # and the chance allows for the error in it, which is large if few values are in the tail.
    size = max(2, min(int(math.sqrt(rest.size)), int(np.count_nonzero(reach > 0))))
    tail = np.log(np.maximum(reach[-size - 1 :], 0) + resolution)
    spread = max(float(np.mean(tail[1:] - tail[0])), 0.1)
    beyond = math.log(distance + resolution) - tail[0]
    log_expected = math.log(size) - size * math.log1p(beyond / (size * spread))
    log_on_the_spot = min(0, math.log(_LAST_DIGIT[_single(code)] / spread) - math.log(distance))
    log_chance = count * log_expected - math.lgamma(count + 1) + log_on_the_spot
    return bool(log_chance < math.log(_CHANCE_IF_USUAL if code <= -999 else _CHANCE))


def _single(values: Any) -> Any:
    with np.errstate(over="ignore"):
        return np.float32(values)


def _listed(na_values: Any) -> list[float]:
    several = isinstance(na_values, Iterable) and not isinstance(na_values, str)
    codes = list(na_values) if several else [na_values]
    if not all(isinstance(code, Real) and not isinstance(code, bool) for code in codes):
        raise InputError(f"na_values must be a list of numbers, such as [-9999]; got {na_values!r}")
    return [float(code) for code in codes if abs(code) <= sys.float_info.max]
