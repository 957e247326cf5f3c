"""`simulate` and `transform`."""

from typing import Any

import numpy as np

from lrdbench.core.arguments import text, whole_number
from lrdbench.core.arrays import as_series
from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_FITS
from lrdbench.core.times import Times
from lrdbench.numerics.rows import chunks
from lrdbench.records.draws import Draw
from lrdbench.records.registry import GENERATORS, find_operator
from lrdbench.records.spec import RecordSpec
from lrdbench.records.step_entries import StepEntry, make_step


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
    x: Any, name: str, *, sampling_rate: float | None = None, seed: int = 0, **params: Any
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
    values = as_series(x, level_matters=True)
    times = Times.of(x, values.size, sampling_rate)
    rate = times.rate
    operator = find_operator(text("name", name))
    if operator.column_keys or operator.needs_latent:
        raise InputError(f"{name} needs more than the series itself; use it in a manifest")
    if not values.size or not (operator.allows_gaps or np.isfinite(values).all()):
        raise InputError(f"{name} needs a series without missing values; drop or fill them first")
    step = make_step(StepEntry(name=name), None, params)
    step.after(RecordSpec(n=values.size, sampling_rate=rate))
    draw = Draw(values[None], sampling_rate=rate, stated_times=times)
    rngs = [np.random.default_rng(whole_number("seed", seed))]
    if operator.splits:
        return np.array([values[window] for window in step.kept(values.size, rate)])
    made = step.apply(draw, rngs)
    if made.failures:
        raise InputError(made.failures[0].removeprefix("record_failed: "))
    if hasattr(x, "to_frame") and hasattr(x, "iloc") and made.stated_times:
        return type(x)(made.values[0], x.index[made.times.positions], name=x.name)
    return made.values[0]
