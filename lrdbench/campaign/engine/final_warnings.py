"""What a run says when it ends, whether its results are new or were all stored."""

from collections import Counter
from math import isfinite
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lrdbench.campaign.engine import console
from lrdbench.core.shareable import abridged
from lrdbench.manifest.model import Manifest
from lrdbench.runs import layout
from lrdbench.runs.precision import is_met, precision_sentence, read_precision

_LONGEST_REASON = 200


def print_final_warnings(folder: Path) -> None:
    if rows := read_precision(folder):
        console.note("note" if is_met(rows) else "warning", [precision_sentence(rows)])
    console.note("warning", [*failure_lines(folder), *_metric_failure_lines(folder)])


def never_worked(manifest: Manifest, folder: Path) -> list[str]:
    """A line for each part of the user's own that gave no result at all, which fails the run."""
    estimators = [each.name for each in manifest.estimators if each.code]
    makers: dict[str, set[int]] = {}
    for stratum, cell in enumerate(manifest.cells):
        for code, _ in cell.code:
            makers.setdefault(Path(code.reference).name, set()).add(stratum)
    lines = []
    if estimators or makers:
        fits = _read(folder / layout.ESTIMATES, "record_id", "estimator_name", "valid")
        fits = fits.filter(fits["valid"])
        valid = set(fits["estimator_name"].unique().to_pylist())
        lines += [f"every fit of {name} failed" for name in estimators if name not in valid]
    if makers:
        fitted = set(fits["record_id"].unique().to_pylist())
        records = _read(folder / layout.RECORDS, "record_id", "stratum").to_pydict().values()
        strata = {stratum for record, stratum in zip(*records, strict=True) if record in fitted}
        unfitted = (name for name, own in makers.items() if strata.isdisjoint(own))
        lines += [f"no series from {name} could be fitted" for name in unfitted]
    if manifest.metric_code:
        rows = _read(folder / layout.AGGREGATE, "metric_name", "value").to_pydict().values()
        known = {n for n, value in zip(*rows, strict=True) if value is not None and isfinite(value)}
        lines += [f"the metric {m} has no value" for m in manifest.metric_code if m not in known]
    return lines


def _read(path: Path, *columns: str) -> pa.Table:
    with pq.ParquetFile(path) as stored:
        return stored.read(list(columns), use_threads=False)


def _metric_failure_lines(folder: Path) -> list[str]:
    """A line for each of the user's metrics that failed.

    Only a run with such metrics has the column, so checking for it spares others loading pandas.
    """
    if "failure_reason" not in pq.read_schema(folder / layout.AGGREGATE).names:
        return []
    from lrdbench.evaluation.aggregation import failed_metrics
    from lrdbench.runs.folder import read_table

    failed = failed_metrics(read_table(folder / layout.AGGREGATE))
    return [f"the metric {name} {sentence}" for name, sentence in failed]


def failure_lines(folder: Path) -> list[str]:
    """A line for each estimator that had failures, with the commonest kind."""
    with pq.ParquetFile(folder / layout.ESTIMATES) as stored:
        valid = stored.read(["valid"], use_threads=False)["valid"]
        if not any(chunk.false_count for chunk in valid.chunks):
            return []
        import pyarrow.compute as pc

        table = stored.read(["estimator_name", "failure_reason"], use_threads=False)
    failed = table.filter(pc.invert(valid))
    names = pc.value_counts(table["estimator_name"]).to_pylist()
    reasons: dict[str, Counter[str]] = {each["values"]: Counter() for each in names}
    for name, reason in zip(*(column.to_pylist() for column in failed.columns), strict=True):
        reasons[name][reason or ""] += 1
    fits = len(table) // len(names)
    return [_line(name, counts, fits) for name, counts in reasons.items() if counts]


def _line(name: str, reasons: Counter[str], fits: int) -> str:
    kinds: Counter[str] = Counter()
    for reason, count in reasons.items():
        kinds[_kind(reason)] += count
    ((kind, count),) = kinds.most_common(1)
    example = next(reason for reason, _ in reasons.most_common() if _kind(reason) == kind)
    share = "" if len(kinds) == 1 else f", {count:,} of them"
    failed = f"{reasons.total():,} of {fits:,} fits failed"
    return f"{name}: {failed}{share} with {abridged(example, _LONGEST_REASON)}"


def _kind(reason: str) -> str:
    """A failure's code, or its exception's type, without the details."""
    return ":".join(reason.split(":")[: 1 + reason.startswith("exception:")])
