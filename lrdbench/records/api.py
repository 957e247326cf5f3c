"""`simulate` and `transform`."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from lrdbench.core.arguments import text, whole_number
from lrdbench.core.arrays import Vector, as_series
from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_FITS
from lrdbench.core.missing_codes import mask_missing_codes
from lrdbench.core.times import Times
from lrdbench.numerics.rows import chunks
from lrdbench.records.draws import Draw
from lrdbench.records.registry import GENERATORS, Operator, find_operator
from lrdbench.records.spec import RecordSpec
from lrdbench.records.step_entries import StepEntry, make_step

# As a share of the usual change from one value to the next.
_HARMLESS_ROUNDING = 1e-6


def simulate(
    family: str, *, seed: int | None = None, size: int | None = None, **params: Any
) -> np.ndarray:
    """Simulate series from a known process: shape ``(n,)``, or ``(size, n)``.

    Parameters
    ----------
    family
        A generator's name, such as ``"fGn"`` or ``"ARFIMA"``.
    seed
        The same seed gives the same series. None draws new ones.
    size
        The number of series. With one seed, a larger size only adds rows.
    **params
        The generator's parameters, as in a manifest. Every generator needs the length ``n``.

    Returns
    -------
    numpy.ndarray
        One series, or with ``size`` one series per row.

    Examples
    --------
    >>> from lrdbench import simulate
    >>> simulate("fGn", n=1024, H=0.7, seed=1, size=10).shape
    (10, 1024)
    """
    source = GENERATORS[text("family", family)]
    resolved = source.resolve(params)
    seed = None if seed is None else whole_number("seed", seed)
    count = 1 if size is None else whole_number("size", size, most=MAX_FITS)
    try:
        out = np.empty((count, resolved["n"]))
    except MemoryError as error:
        raise InputError(f"size and n ask for more than this machine can hold: {error}") from None
    root = np.random.default_rng(seed)
    for piece in chunks(*out.shape):
        out[piece] = source.draw(root.spawn(piece.stop - piece.start), resolved).values
    return out[0] if size is None else out


def transform(
    x: Any,
    name: str,
    *,
    sampling_rate: float | None = None,
    seed: int = 0,
    na_values: Any = None,
    **params: Any,
) -> Any:
    """Apply one step to a series, as a manifest's ``transform`` would.

    Parameters
    ----------
    x
        The series: a list, an array or a pandas Series. A time index gives it dates and a rate.
    name
        A transform such as ``"log_return"`` or ``"band_envelope"``, a contamination or a
        correction.
    sampling_rate
        Samples per second, for bands in Hz and for durations such as ``"2s"``.
    seed
        For a step that draws random numbers.
    na_values
        The numbers that mean missing. By default codes such as -9999 are found, with a warning;
        ``[]`` keeps every value.
    **params
        The step's parameters.

    Returns
    -------
    numpy.ndarray or pandas.Series
        A Series if x is one, under the labels of the samples that remain. ``"window"`` gives an
        array with one window per row.

    Examples
    --------
    >>> from lrdbench import transform
    >>> transform([1.0, 4.0, 9.0], "diff").tolist()
    [3.0, 5.0]
    """
    operator = find_operator(text("name", name))
    step = make_step(StepEntry(name=name), None, params)
    if step.columns or operator.needs_latent:
        raise InputError(f"{name} needs more than the series itself; use it in a manifest")
    values, codes = _values_for(operator, x, na_values)
    times = Times.of(x, values.size, sampling_rate)
    if not values.size or not (operator.allows_gaps or np.isfinite(values).all()):
        advice = f"drop or fill them first. {codes}".rstrip(" .")
        raise InputError(f"{name} needs a series without missing values; {advice}")
    step.after(RecordSpec(n=values.size, sampling_rate=times.rate))
    labelled = replace(times, lines=np.arange(1, values.size + 1))
    draw = Draw(values[None], sampling_rate=times.rate, stated_times=labelled)
    made = step.apply(draw, [np.random.default_rng(whole_number("seed", seed))])
    if made.failures:
        raise InputError(made.failures[0].removeprefix("record_failed: "))
    for note in filter(None, (codes, *made.notes)):
        warnings.warn(note, stacklevel=2)
    if operator.splits:
        return np.array([values[window] for window in step.kept(values.size, times.rate)])
    if hasattr(x, "to_frame") and hasattr(x, "iloc") and made.times.lines is not None:
        labels = x.index[made.times.lines[made.times.positions] - 1]
        return type(x)(made.values[0], labels, name=x.name)
    return made.values[0]


def _values_for(operator: Operator, x: Any, na_values: Any) -> tuple[Vector, str]:
    """The series with NaN for its missing codes, and the sentence that names them."""
    values, codes = mask_missing_codes(as_series(x, level_matters=True), na_values)
    known = ~np.isnan(values)
    exact = as_series(np.ma.array(x, mask=~known) if codes else x)
    if operator.ignores_level:
        return exact, codes
    if known.any() and not np.array_equal(exact, values, equal_nan=True):
        rounding = np.ptp(values[known] - values[known].min() - exact[known])
        if rounding > _HARMLESS_ROUNDING * np.abs(np.diff(exact[known])).mean():
            raise InputError(
                f"{operator.name} would round these integers, which are too large for a float to "
                "hold; subtract their minimum first"
            )
    return values, codes
