"""What a run says when it ends, whether its results are new or were all stored."""

from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

from lrdbench.campaign.engine import console
from lrdbench.core.shareable import abridged
from lrdbench.runs import layout
from lrdbench.runs.precision import is_met, precision_sentence, read_precision

_LONGEST_REASON = 200


def print_closing_lines(folder: Path) -> None:
    if rows := read_precision(folder):
        console.note("note" if is_met(rows) else "warning", [precision_sentence(rows)])
    console.note("warning", [*failure_lines(folder), *_metric_failure_lines(folder)])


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
