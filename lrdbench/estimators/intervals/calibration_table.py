"""An estimator's sampling distribution at each H of a grid, by simulation."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.core.arrays import Batch, read_only
from lrdbench.core.estimands import Kind
from lrdbench.core.identity import derive_seed
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.registry import Unfittable
from lrdbench.numerics.gaussian import (
    draw_coefficients,
    embedding_amplitudes,
    memory_autocovariance,
    synthesise,
)
from lrdbench.numerics.rows import chunks, partial_sums

# Closer together where estimators bend: near 0, fGn turns into differenced white noise.
GRID = np.array(
    [0.001, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.999]
)


def make_table(estimator: Estimator, n: int, kind: Kind) -> Batch:
    """Estimates on the method's own scale: a sorted column for each H of `GRID`.

    A fit that fails is a NaN at the foot of its column. Every column is made from the same random
    numbers, so that quantiles are smooth in H.
    """
    table = np.full((estimator.shared.calibration_draws, GRID.size), np.nan)
    with suppress(Unfittable):
        # Long series take a few values of H at a time, since each holds a spectrum in memory.
        for columns in chunks(GRID.size, n // 32):
            _simulate(estimator, n, estimator.kind_of(kind), GRID[columns], table[:, columns])
    table[~np.isfinite(table)] = np.nan
    return np.sort(table, axis=0)


def _simulate(estimator: Estimator, n: int, kind: Kind, hursts: np.ndarray, out: Batch) -> None:
    model, steps = estimator.shared.calibration_model, n - (kind is Kind.PATH)
    spectra = [
        embedding_amplitudes(partial(memory_autocovariance, model, H), steps) for H in hursts
    ]
    half = spectra[0].size - 1
    rng = np.random.default_rng(derive_seed("calibration", model, steps))
    # Either half of a circulant series is an exact draw, so one transform gives two.
    for pairs in chunks(-(-len(out) // 2), 2 * half):
        coefficients = draw_coefficients([rng] * (pairs.stop - pairs.start), half + 1)
        estimates = out[2 * pairs.start : 2 * pairs.stop]
        for column, amplitudes in enumerate(spectra):
            x = synthesise(coefficients, amplitudes, 2 * half).reshape(-1, half)
            x = read_only(x[: len(estimates), :steps])
            series = partial_sums(x, centre=False) if kind is Kind.PATH else x
            draws = range(2 * pairs.start, 2 * pairs.start + len(x))
            estimates[:, column] = _points(estimator, series, kind, draws)


def _points(estimator: Estimator, x: Batch, kind: Kind, seeds: range) -> np.ndarray:
    try:
        return estimator.apply(x, kind, seeds).point
    except Unfittable:
        raise
    except Exception:  # only the rows that cause it should fail, as in a real fit
        if len(x) == 1:
            return np.array([np.nan])
        return np.concatenate(
            [_points(estimator, x[i : i + 1], kind, seeds[i : i + 1]) for i in range(len(x))]
        )


@dataclass(frozen=True)
class _Keyed:
    """An estimator that equals any other with the same sampling distribution."""

    key: tuple[Any, ...]
    estimator: Estimator = field(compare=False)


def memoised_table(estimator: Estimator, n: int, kind: Kind) -> Batch:
    method, shared = estimator.method, estimator.shared
    model_file = Path(shared.model_path).stat() if shared.model_path else None
    try:
        key = (
            # A user's function is wrapped anew for each call.
            (method.caller or method).function,
            method.takes,
            json.dumps(estimator.params, sort_keys=True, default=np.ndarray.tolist),
            model_file and (shared.model_path, model_file.st_ino, model_file.st_mtime_ns),
            shared.calibration_model,
            shared.calibration_draws,
        )
        hash(key)
    except TypeError:  # a plug-in or a parameter that cannot be told from another
        return make_table(estimator, n, kind)
    return _remembered(_Keyed(key, estimator), n, estimator.kind_of(kind))


@lru_cache(maxsize=64)
def _remembered(keyed: _Keyed, n: int, kind: Kind) -> Batch:
    return read_only(make_table(keyed.estimator, n, kind))
