"""What ``lrdbench analyse`` prints of a diagnosis."""

import json
from pathlib import Path
from typing import Any

from lrdbench.campaign.engine import console
from lrdbench.diagnosis.second_opinion import SECOND_OPINION, stands
from lrdbench.runs import layout

_SHOWN = ["series", "n", "verdict", "H", "ci_low", "ci_high", "warnings", "suggested_transform"]
_SHOWN += ["d", "d_low", "d_high", "reasons", "details_json"]


def print_verdicts(folder: Path, as_json: bool, extra: dict[str, dict[str, Any]]) -> None:
    """``extra`` maps a series' name to more keys for its JSON object."""
    rows = _rows(folder)
    if as_json:
        print(json.dumps([row | extra.get(row["series"], {}) for row in rows], indent=2))
        return
    for row in rows:
        print(_headline(row), *_further_lines(row), sep="\n  ")
        cautions = (text for text in row["warnings"] if text not in row["reasons"])
        console.note("warning", (f"{row['series']}: {text}" for text in cautions))


def _rows(folder: Path) -> list[dict[str, Any]]:
    import pyarrow.parquet as pq

    def read(name: str, columns: list[str]) -> list[dict[str, Any]]:
        with pq.ParquetFile(folder / name) as stored:
            return stored.read(columns).to_pylist()

    records = read(layout.RECORDS, ["annotations_json"])
    fits = read(
        layout.ESTIMATES, ["record_id", "estimator_name", "point", "ci_low", "ci_high", "warnings"]
    )
    opinions = {
        fit["record_id"]: {"H": fit["point"], "ci_low": fit["ci_low"], "ci_high": fit["ci_high"]}
        for fit in fits
        if fit["estimator_name"] == SECOND_OPINION
        and fit["point"] is not None
        and stands(fit["warnings"])
    }
    rows = read(layout.DIAGNOSIS, _SHOWN)
    for row, record in zip(rows, records, strict=True):
        details = json.loads(row.pop("details_json"))
        for key in ("warnings", "reasons"):
            row[key] = [text for text in row[key].split("|") if text]
        row["transform"] = json.loads(record["annotations_json"]).get("transform")
        row |= {key: details.get(key) for key in ("scales", "trend", "mean")}
        row[SECOND_OPINION] = opinions.get(row["series"])
    return rows


def _headline(row: dict[str, Any]) -> str:
    line = f"{row['series']}: {row['verdict']}"
    if row["H"] is not None:
        of = " of the increments" if row["verdict"] == "nonstationary" else ""
        line += f", H{of} = {_with_interval(row['H'], row['ci_low'], row['ci_high'])}"
    line += f", n = {row['n']}" + (f", after {row['transform']}" if row["transform"] else "")
    return line + (f"; try --transform {t}" if (t := row["suggested_transform"]) else "")


def _further_lines(row: dict[str, Any]) -> list[str]:
    lines = list(row["reasons"]) if row["verdict"] == "inconclusive" else []
    if row["d"] is not None:
        d = _with_interval(row["d"], row["d_low"], row["d_high"])
        lines.append(f"d = {d}, over periods from {row['scales']['text']}")
    # The network is trained on stationary series, so its estimate for a path means nothing.
    if (opinion := row[SECOND_OPINION]) and row["verdict"] != "nonstationary":
        lines.append(
            f"{SECOND_OPINION}, on the uncleaned series: H = {_with_interval(*opinion.values())}"
        )
    if (trend := row["trend"]) and trend["dated"]:
        slope = _with_interval(trend["value"], trend["low"], trend["high"], "+.3g")
        lines.append(f"trend per {trend['per']}: {slope}")
    return lines


def _with_interval(value: float, low: float | None, high: float | None, form: str = "z.2f") -> str:
    if low is None or high is None:
        return f"{value:{form}}"
    return f"{value:{form}} (95% interval {low:{form}} to {high:{form}})"
