"""What ``lrdbench analyse`` prints of a diagnosis."""

import json
from pathlib import Path
from typing import Any

from lrdbench.campaign.engine import console
from lrdbench.diagnosis import wording
from lrdbench.runs import layout

_SHOWN = ["series", "n", "verdict", "probability", "H", "ci_low", "ci_high", "warnings"]
_SHOWN += ["suggested_transform", "d", "d_low", "d_high", "reasons", "details_json"]
_FROM_DETAILS = ("scales", "ranges", "trend", "mean")


def print_verdicts(folder: Path, as_json: bool, extra: dict[str, dict[str, Any]]) -> None:
    """``extra`` maps a series' name to more keys for its JSON object."""
    rows = _rows(folder)
    if as_json:
        print(json.dumps([row | extra.get(row["series"], {}) for row, _ in rows], indent=2))
        return
    for row, details in rows:
        print(*_lines(row, details), sep="\n  ")
        cautions = wording.distinct_cautions(row["warnings"], row["reasons"])
        console.note("warning", (f"{row['series']}: {text}" for text in cautions))


def _rows(folder: Path) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    import pyarrow.parquet as pq

    def read(name: str, columns: list[str]) -> list[dict[str, Any]]:
        with pq.ParquetFile(folder / name) as stored:
            return stored.read(columns).to_pylist()

    rows, records = [], read(layout.RECORDS, ["annotations_json"])
    for row, record in zip(read(layout.DIAGNOSIS, _SHOWN), records, strict=True):
        details = json.loads(row.pop("details_json"))
        for key in ("warnings", "reasons"):
            row[key] = [text for text in row[key].split("|") if text]
        row["transform"] = json.loads(record["annotations_json"]).get("transform")
        rows.append((row | {key: details.get(key) for key in _FROM_DETAILS}, details))
    return rows


def _lines(row: dict[str, Any], details: dict[str, Any]) -> list[str]:
    headline = f"{row['series']}: {row['verdict']}{wording.probability(details)}, n = {row['n']}"
    if row["transform"]:
        headline += f", after {row['transform']}"
    if row["suggested_transform"]:
        headline += f"; try --transform {row['suggested_transform']}"
    lines = [headline, wording.number(row, details), *row["reasons"]]
    lines += [feature["description"] for feature in details.get("features", ())]
    if (trend := row["trend"]) and details["clock"]["unit"] in ("date", "time"):
        lines += [f"Trend: {wording.measured(trend)}.", *trend["warnings"]]
    return [line for line in lines if line]
