"""Corrections, applied before estimation. Every result has zero mean and unit variance.

Observed series come here too. A constant one gives zeros and one that is not finite gives NaN,
which fitting then refuses with its own reasons.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from lrdbench.core.arrays import Batch, Vector
from lrdbench.core.parameters import Length, NonNegative, Params
from lrdbench.numerics.rows import standardise
from lrdbench.records.draws import Draw
from lrdbench.records.registry import Streams, preprocessing


def _check_window(params: Params, n: int) -> None:
    if params["window"] > n:
        raise ValueError(f"window {params['window']} is longer than the series ({n} points)")


@preprocessing(
    "rolling_zscore",
    ignores_level=True,
    family="empirical_variance",
    correction_kind="empirical",
    correction_target="local_mean_variance",
    check_length=_check_window,
)
def rolling_zscore(
    draw: Draw, rngs: Streams, *, window: Length = 128, center: bool = True, eps: NonNegative = 1e-8
) -> Batch:
    """Each sample less the mean of its window, over the root of the window's variance plus `eps`.

    The window starts `window // 2` samples before the sample, or ends at it with `center: false`.
    The series is mirrored at its ends. Removing the local mean also removes genuine long memory
    at scales above `window`. `eps` is in the series' units squared: lower it for data, such as
    volts of EEG, whose variance is not far above it.
    """
    before = window // 2 if center else window - 1
    with np.errstate(all="ignore"):
        deviation, variance = _against_windows(draw.values, window, before)
        spread = np.sqrt(variance + eps)
        return standardise(deviation / np.where(spread > 0, spread, 1.0))


def _against_windows(x: Batch, window: int, before: int) -> tuple[Batch, Batch]:
    """Each sample's deviation from its window's mean, and that window's variance.

    A window is the tail of one block of its own length and the head of the next. Summing outwards
    from the joint, relative to the sample there, keeps offsets and far-off spikes out of the sums.
    """
    rows, n = x.shape
    count = -(-n // window)
    padded = np.pad(x, ((0, 0), (before, (count + 1) * window - n - before)), mode="reflect")
    blocks = padded.reshape(rows, count + 1, window)
    joint = blocks[:, :-1, -1:]
    tails, heads = (blocks[:, :-1] - joint)[..., ::-1], blocks[:, 1:, :-1] - joint

    def window_mean(power: int) -> Batch:
        total = np.cumsum(tails**power, axis=2)[..., ::-1]
        total[..., 1:] += np.cumsum(heads**power, axis=2)
        return total.reshape(rows, -1)[:, :n] / window

    mean = window_mean(1)
    origin = np.repeat(joint[..., 0], window, axis=1)[:, :n]
    return x - origin - mean, np.maximum(window_mean(2) - mean**2, 0)


def _check_order(params: Params, n: int) -> None:
    if params["order"] + 2 > n:
        raise ValueError(f"order {params['order']} leaves nothing of a series of {n} points")


@preprocessing(
    "polynomial_detrend",
    ignores_level=True,
    family="empirical_trend",
    correction_kind="empirical",
    correction_target="trend",
    check_length=_check_order,
)
def polynomial_detrend(
    draw: Draw, rngs: Streams, *, order: Annotated[int, Field(ge=0, le=32)] = 1
) -> Batch:
    """The residuals from a least-squares polynomial in time, of degree `order`.

    The fit also takes some genuine power from the lowest frequencies. A series that is itself such
    a polynomial becomes constant.
    """
    x = draw.values
    n = x.shape[1]
    time = np.linspace(-1, 1, n)
    previous, basis, norm = np.zeros(n), np.full(n, n**-0.5), 0.0
    with np.errstate(all="ignore"):
        residual = x - x[:, :1]
        # Orthonormal polynomials by their three-term recurrence: no matrix to hold or to solve.
        for _ in range(min(order + 1, n)):
            residual -= (residual * basis).sum(axis=1, keepdims=True) * basis
            following = time * basis - norm * previous
            norm = float(np.linalg.norm(following))
            previous, basis = basis, following / norm
        rounding = 8 * np.finfo(float).eps * np.abs(x).max(axis=1)
        residual[residual.std(axis=1) <= rounding] = 0
        return standardise(residual)


@preprocessing(
    "oracle_gain",
    family="oracle_gain",
    correction_kind="oracle",
    correction_target="gain",
    needs_latent=("gain",),
)
def oracle_gain(draw: Draw, rngs: Streams, *, eps: NonNegative = 1e-8) -> Batch:
    """The centred series over its true gain plus `eps`; for `NonstationaryLRD` records.

    Where the gain is small, this magnifies the added noise and the error of the sample mean.
    """
    centred = draw.values - draw.values.mean(axis=1, keepdims=True)
    return standardise(centred / (draw.latent["gain"] + eps))


@preprocessing(
    "oracle_drift",
    family="oracle_drift",
    correction_kind="oracle",
    correction_target="drift",
    needs_latent=("drift",),
)
def oracle_drift(draw: Draw, rngs: Streams) -> Batch:
    """The series less its true drift; for `NonstationaryLRD` records."""
    return standardise(draw.values - draw.latent["drift"])


@preprocessing(
    "oracle_state_zscore",
    family="oracle_state",
    correction_kind="oracle",
    correction_target="state",
    needs_latent=("state",),
)
def oracle_state_zscore(
    draw: Draw, rngs: Streams, *, bins: Annotated[int, Field(ge=1, le=1024)] = 2
) -> Batch:
    """Standardisation within each class of the true state; for `NonstationaryLRD` records.

    The classes are the state's values if these are at most `max(2, bins)` whole numbers, and
    otherwise its `bins` quantile classes. A sample alone in its class becomes 0.
    """
    out = np.empty(draw.values.shape)
    for row, (x, state) in enumerate(zip(draw.values, draw.latent["state"], strict=True)):
        classes = _classes(state, bins)
        sizes = np.bincount(classes)[classes]
        centred = x - np.bincount(classes, x)[classes] / sizes
        spread = np.sqrt(np.bincount(classes, centred**2)[classes] / sizes)
        out[row] = centred / np.where(spread > 0, spread, 1.0)
    return standardise(out)


def _classes(state: Vector, bins: int) -> np.ndarray:
    if np.array_equal(state, np.rint(state)):
        values, classes = np.unique(state, return_inverse=True)
        if values.size <= max(2, bins):
            return classes
    return np.searchsorted(np.quantile(state, np.arange(1, bins) / bins), state, side="right")
