"""What ``precision`` achieved, for the console and the report. It needs no pandas."""

import csv
from pathlib import Path

from lrdbench.runs import layout

_MOST_NAMED = 4


def read_precision(folder: Path) -> list[dict[str, str]]:
    """A row for each stratum; none if the run had no such rule."""
    if not (folder / layout.PRECISION).exists():
        return []
    with (folder / layout.PRECISION).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def is_met(rows: list[dict[str, str]]) -> bool:
    return all(row["outcome"] == "met" for row in rows)


def precision_sentence(rows: list[dict[str, str]]) -> str:
    rule, sizes = rows[0], sorted({int(row["replicates"]) for row in rows})
    given = f"{sizes[0]:,} to {sizes[-1]:,}" if len(sizes) > 1 else f"{sizes[0]:,}"
    cap = f"{int(rule['max_replicates']):,}"
    text = (
        f"Strata have {given} replicates, chosen for a Monte Carlo error of {rule['metric_name']} "
        f"of at most {float(rule['target_mcse']):g}"
    )
    if is_met(rows):
        return f"{text}, which all of them reach within the cap of {cap}."
    text += "."
    if capped := [row for row in rows if row["outcome"] == "cap_hit"]:
        largest = max(float(row["mcse"]) for row in capped)
        text += (
            f" The cap of {cap} was hit in {len(capped)} of {len(rows)} "
            f"({_named(capped)}), where the error is up to {largest:.2g}."
        )
    if unknown := [row for row in rows if row["outcome"] == "unknown"]:
        text += f" No such error could be measured in {len(unknown)} ({_named(unknown)})."
    return text


def _named(rows: list[dict[str, str]]) -> str:
    names = "; ".join(row["description"] for row in rows[:_MOST_NAMED])
    return names + (f"; see {layout.PRECISION} for the rest" if len(rows) > _MOST_NAMED else "")
