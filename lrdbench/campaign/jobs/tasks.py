"""What a worker does for a fit, diagnose, train or calibrate job."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lrdbench.campaign.planning.design import plugin_code
from lrdbench.core.arrays import Batch
from lrdbench.core.errors import LrdbenchError
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.identity import derive_seed
from lrdbench.estimators.configured import Estimator
from lrdbench.estimators.fitting import Estimates, fit_batch
from lrdbench.manifest.model import Enrolled
from lrdbench.numerics.rows import chunks
from lrdbench.records.cells import Cell, Simulated
from lrdbench.records.registry import GENERATORS
from lrdbench.store.files import atomic, json_bytes, write_bytes
from lrdbench.store.parts import footer_of, reading_part, writing_part
from lrdbench.store.record_parts import read_records
from lrdbench.store.shards import diagnosis_rows, fit_rows
from lrdbench.store.spans import Span

_LONGEST_WARM_UP = 2**14


@dataclass(frozen=True)
class Fitter:
    """An estimator as a worker receives it. Equal keys mean equal estimators."""

    key: str
    enrolled: Enrolled = field(compare=False)
    code: str = field(compare=False)
    overrides: Mapping[str, Any] = field(compare=False)
    rescale: float | None = None


@dataclass(frozen=True)
class Piece:
    """Records of one cell that lie in one file."""

    span: Span
    path: Path
    identity: str
    n: int
    kind: Kind
    observed: bool
    table: Path | None = None


@lru_cache(maxsize=64)
def _build(fitter: Fitter) -> Estimator:
    function = fitter.enrolled.function
    if function and plugin_code(function) != fitter.code:
        raise LrdbenchError(f"{function} was edited after this run began; start it again")
    return fitter.enrolled.build(**fitter.overrides)


@lru_cache(maxsize=1024)
def _warm_up(fitter: Fitter, n: int, kind: Kind) -> None:
    """Load kernels and fill caches, so that neither counts as runtime or towards a timeout."""
    estimator = _build(fitter)
    if fitter.enrolled.function is None:  # a user's function sees records only
        noise = np.random.default_rng(0).standard_normal((1, min(n, _LONGEST_WARM_UP)))
        fit_batch(estimator.sketch(), noise, kind=kind, seeds=[0])


def prepare(fitter: Fitter, pieces: Sequence[Piece]) -> None:
    for piece in pieces:
        _warm_up(fitter, piece.n, piece.kind)


def fit(fitter: Fitter, pieces: Sequence[Piece]) -> pa.Table:
    prepare(fitter, pieces)
    estimator = _build(fitter)
    tables = []
    for alike, x in _batches(pieces):
        first = alike[0]
        seeds = [
            derive_seed(piece.identity, replicate, estimator.method.name)
            for piece in alike
            for replicate in piece.span.replicates
        ]
        table = _read_table(first.table) if first.table else None
        spans = [piece.span for piece in alike]
        if first.table and table is None:
            reason = "worker_crashed: the calibration table could not be made"
            tables.append(lost_rows(fitter, spans, reason))
            continue
        estimates = fit_batch(
            estimator,
            x * fitter.rescale if fitter.rescale else x,
            kind=first.kind,
            seeds=seeds,
            diagnostics=first.observed,
            curves=first.observed,
            table=table,
        )
        tables.append(fit_rows(spans, seeds, estimates))
    return pa.concat_tables(tables)


def lost_rows(fitter: Fitter, spans: list[Span], reason: str) -> pa.Table:
    """Invalid fits that the next run tries again."""
    size = sum(span.size for span in spans)
    estimates = Estimates(size, fitter.enrolled.build(**fitter.overrides).shared.ci_levels)
    estimates.fail(np.arange(size), reason)
    return fit_rows(spans, [0] * size, estimates)


def diagnose(pieces: Sequence[Piece]) -> pa.Table:
    from lrdbench.diagnosis.verdict import diagnose as judge

    tables = [
        diagnosis_rows([p.span for p in alike], [judge(row, kind=alike[0].kind) for row in x])
        for alike, x in _batches(pieces)
    ]
    return pa.concat_tables(tables)


def _batches(pieces: Sequence[Piece]) -> Iterator[tuple[list[Piece], Batch]]:
    """Pieces of one length and kind are fitted together."""
    groups: dict[tuple[Path, int, Kind], list[Piece]] = {}
    for piece in pieces:
        groups.setdefault((piece.path, piece.n, piece.kind), []).append(piece)
    for path in dict.fromkeys(piece.path for piece in pieces):
        spans = [piece.span for piece in pieces if piece.path == path]
        series = dict(zip(spans, read_records(path, spans), strict=True))
        for alike in (group for key, group in groups.items() if key[0] == path):
            batches = [series[piece.span] for piece in alike]
            yield alike, batches[0] if len(batches) == 1 else np.concatenate(batches)


def train(enrolled: Enrolled, cells: Sequence[Cell], held_out: float, output: Path) -> None:
    from lrdbench.estimators.learning.training import train_model

    series: list[np.ndarray] = []
    labels: list[float] = []
    groups: list[int] = []
    first_group: dict[str, int] = {}
    # In an order of their own, so that the model depends on the set of cells alone.
    for cell in sorted(cells, key=lambda cell: cell.identity):
        source = cell.source
        assert isinstance(source, Simulated)
        label = GENERATORS[source.family].describe(source.params).truths[Estimand.H]
        first = first_group.setdefault(source.identity, len(groups))
        for piece in chunks(cell.size, source.n):
            values = cell.values(range(cell.size)[piece])
            series += list(np.diff(values, axis=1) if source.kind is Kind.PATH else values)
        labels += [label] * cell.size  # type: ignore[list-item]
        groups += range(first, first + cell.size)
    with atomic(output) as partial:
        summary = train_model(
            enrolled.build(), series, np.array(labels), np.array(groups), held_out, partial
        )
    described = {"summary": summary, "bytes": output.stat().st_size}
    write_bytes(output.with_suffix(".json"), json_bytes(described))


def read_training_summary(model: Path) -> dict[str, Any]:
    return json.loads(model.with_suffix(".json").read_bytes())["summary"]


def calibrate(fitter: Fitter, n: int, kind: Kind, output: Path) -> None:
    from lrdbench.estimators.intervals.calibrated import make_table

    estimator = _build(fitter)
    write_table(make_table(estimator, n, estimator.kind_of(kind)), output)


def write_table(table: np.ndarray | None, output: Path) -> None:
    """None stands for a table whose worker was lost; the next run makes it again."""
    with writing_part(output, use_dictionary=False) as part:
        rows = [] if table is None else list(table)
        part.write(pa.table({"row": pa.array(rows, pa.list_(pa.float64()))}))
        part.footer.unsettled = int(table is None)


@lru_cache(maxsize=8)
def _read_table(path: Path) -> np.ndarray | None:
    with reading_part(path) as part:
        if footer_of(part.metadata).unsettled:
            return None
        rows = part.read().column(0).combine_chunks()
    return rows.values.to_numpy().reshape(len(rows), -1) if len(rows) else np.empty((0, 0))
