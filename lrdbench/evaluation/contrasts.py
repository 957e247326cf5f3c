"""The difference between conditions in observed series. Each subject counts once."""

import json
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from lrdbench.core.estimands import Estimand, Role
from lrdbench.core.results import Evidence

# With more conditions than this, each is compared with the first only.
MAX_CONDITIONS = 10
# With fewer subjects in both conditions, their variance is too uncertain to use as a weight.
_FEWEST_PAIRS_TO_POOL = 4
_KEYS = ["estimator_name", "target_estimand", "pipeline"]
COLUMNS = [
    *_KEYS,
    *("condition_a", "condition_b", "mean_a", "mean_b", "difference", "stderr", "df"),
    *("ci_low", "ci_high", "p_value", "p_holm", "design", "n_subjects_a", "n_subjects_b"),
    *("n_paired", "n_estimates_a", "n_estimates_b", "note"),
]


class _Difference(NamedTuple):
    design: str
    mean_a: float
    mean_b: float
    variance: float = np.nan
    df: float = np.nan
    note: str = ""


def subject_means(evidence: Evidence) -> pd.DataFrame:
    """``value``, the mean of ``estimates`` valid ones, for each estimator, condition and subject.

    ``subject`` is empty text for the series that have none. Conditions stand in the order in
    which they first appear among the series.
    """
    strata, estimates = evidence.strata, evidence.estimates
    text = strata.reindex(columns=["condition", "subject"]).map(_label)
    text["pipeline"] = _pipelines(evidence, text)
    stratum = evidence.records["stratum"].repeat(len(estimates) // len(evidence.records))
    fits = text.take(stratum.to_numpy()).assign(
        **{key: estimates[key].to_numpy(object) for key in _KEYS[:2]},
        value=estimates["point"].to_numpy(),
    )
    estimands = fits["target_estimand"].unique()
    values = [name for name in estimands if Estimand.parse(name).role is Role.VALUE]
    fits = fits[(fits["condition"] != "") & fits["target_estimand"].isin(values)]
    groups = fits.groupby([*_KEYS, "condition", "subject"], sort=False, observed=True)["value"]
    return groups.agg(value="mean", estimates="count").reset_index()


def has_conditions(evidence: Evidence) -> bool:
    labels = evidence.strata.get("condition", ())
    return not len(evidence.truths) and len(set(map(_label, labels)) - {""}) > 1


def contrasts(evidence: Evidence) -> pd.DataFrame:
    """A row for each estimator and pair of conditions: b minus a, with a 95% interval."""
    if not has_conditions(evidence):
        return pd.DataFrame(columns=COLUMNS)
    rows = [
        dict(zip(_KEYS, keys, strict=True)) | row
        for keys, means in subject_means(evidence).groupby(_KEYS, sort=False, observed=True)
        for row in _of_estimator(means)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _pipelines(evidence: Evidence, labels: pd.DataFrame) -> list[str]:
    """For each stratum, a label for its processing. Only series with one label are averaged.

    That is its correction, and its transform where a subject has several in one condition.
    """
    noted = evidence.records.drop_duplicates("stratum").sort_values("stratum")["annotations_json"]
    chains = labels.assign(chain=[json.loads(text).get("transform") or "" for text in noted])
    several = (
        chains.groupby(list(labels), observed=True)["chain"]
        .nunique()
        .drop("", errors="ignore")
        .max()
        > 1
    )
    keys = ["preprocessing_operator", "preprocessing_severity"]
    corrections = [
        name if severity in ("", "raw", "default") else f"{name}({severity})"
        for name, severity in evidence.strata.reindex(columns=keys).map(_label).to_numpy()
    ]
    steps = zip(chains["chain"] if several else [""] * len(chains), corrections, strict=True)
    return [", then ".join(filter(None, each)) for each in steps]


def _label(value: Any) -> str:
    """A label's text as written: pandas stores a column of whole numbers with gaps as floats."""
    if pd.isna(value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _of_estimator(means: pd.DataFrame) -> Iterator[dict[str, Any]]:
    groups = {
        str(condition): own[own["estimates"] > 0].set_index("subject")
        for condition, own in means.groupby("condition", sort=False, observed=True)
    }
    first, *others = groups
    pairs = (
        combinations(groups, 2) if len(groups) <= MAX_CONDITIONS else ((first, b) for b in others)
    )
    rows = [_contrast(a, groups[a], b, groups[b]) for a, b in pairs]
    for row, adjusted in zip(rows, _holm(pd.Series([row["p_value"] for row in rows])), strict=True):
        yield row | {"p_holm": adjusted}


def _contrast(name_a: str, a: pd.DataFrame, name_b: str, b: pd.DataFrame) -> dict[str, Any]:
    notes = []
    if any("" in side.index for side in (a, b)) and all(side.index.any() for side in (a, b)):
        unnamed = sum(side["estimates"].get("", 0) for side in (a, b))
        notes.append(f"Estimates without a subject label are left out: {unnamed:,}.")
        a, b = (side.drop("", errors="ignore") for side in (a, b))
    found = difference(a["value"], b["value"])
    if not (len(a) and len(b)):
        why = f"No fit succeeded in {name_b if len(a) else name_a}."
    elif "" in a.index or "" in b.index:
        why = (
            "No interval: without subject labels it is not known which series are independent. "
            "Give each series a subject."
        )
    elif min(len(a), len(b)) == 1:
        lone = " and ".join(name for name, side in ((name_a, a), (name_b, b)) if len(side) == 1)
        why = (
            f"No interval: there is only one subject in {lone}. Its channels and windows are not "
            "independent, so they cannot show how much subjects differ."
        )
    elif not found.variance > 0:
        why = "No interval: the subjects do not vary at all, as when estimates stop at a bound."
    else:
        why = ""
    change, stderr = found.mean_b - found.mean_a, np.nan if why else np.sqrt(found.variance)
    reach = stderr * stdtrit(found.df, 0.975)
    return {
        "condition_a": name_a,
        "condition_b": name_b,
        "mean_a": found.mean_a,
        "mean_b": found.mean_b,
        "difference": change,
        "stderr": stderr,
        "df": np.nan if why else found.df,
        "ci_low": change - reach,
        "ci_high": change + reach,
        "p_value": 2 * stdtr(found.df, -abs(change) / stderr),
        "design": "" if why else found.design,
        "n_subjects_a": np.count_nonzero(a.index),
        "n_subjects_b": np.count_nonzero(b.index),
        "n_paired": np.count_nonzero(a.index.intersection(b.index)),
        "n_estimates_a": a["estimates"].sum(),
        "n_estimates_b": b["estimates"].sum(),
        "note": " ".join(filter(None, [why or found.note, *notes])),
    }


@np.errstate(all="ignore")
def difference(a: pd.Series, b: pd.Series) -> _Difference:
    """From each subject's value in two conditions, by subject."""
    shared = a.index.intersection(b.index)
    only_a, only_b = a.drop(shared), b.drop(shared)
    if min(len(a), len(b)) < 2:
        return _Difference("", a.mean(), b.mean())
    pairs = len(shared)
    if pairs < 2 or (pairs < _FEWEST_PAIRS_TO_POOL and min(len(only_a), len(only_b)) > 1):
        note = f"Too few subjects are in both conditions to pair them: {pairs}." if pairs else ""
        return _welch(a, b)._replace(note=note)
    variance = (b[shared] - a[shared]).var() / pairs
    paired = _Difference("paired", a[shared].mean(), b[shared].mean(), variance, pairs - 1)
    if pairs >= _FEWEST_PAIRS_TO_POOL and len(only_a) and len(only_b):
        return _pooled(paired, _welch(only_a, only_b, spread_of=(a, b)))
    alone = len(only_a) + len(only_b)
    note = f"Subjects in only one condition are left out: {alone}." if alone else ""
    return paired._replace(note=note)


def _welch(
    a: pd.Series, b: pd.Series, spread_of: tuple[pd.Series, pd.Series] | None = None
) -> _Difference:
    """``spread_of`` are larger samples from the same conditions, which give the variances."""
    x, y = spread_of or (a, b)
    variances = np.array([x.var() / len(a), y.var() / len(b)])
    df = variances.sum() ** 2 / (variances**2 / [len(x) - 1, len(y) - 1]).sum()
    return _Difference("unpaired", a.mean(), b.mean(), variances.sum(), df)


def _pooled(*parts: _Difference) -> _Difference:
    """Independent estimates, weighted by their precision.

    The variance and the degrees of freedom allow for the weights being estimated (Meier 1953).
    """
    _, means_a, means_b, variances, dfs, _ = map(np.array, zip(*parts, strict=True))
    weights = 1 / variances / (1 / variances).sum()
    variance = (1 + 4 * (weights * (1 - weights) / dfs).sum()) / (1 / variances).sum()
    df = 1 / (weights**2 / dfs).sum()
    return _Difference("partly paired", weights @ means_a, weights @ means_b, variance, df)


def _holm(p_values: pd.Series) -> pd.Series:
    ordered = p_values.dropna().sort_values()
    adjusted = (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1)
    return adjusted.reindex(p_values.index)
