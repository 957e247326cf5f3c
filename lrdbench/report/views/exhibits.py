"""The values that a table or a figure asks for, each with its keys."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import plain
from lrdbench.core.phrases import listing
from lrdbench.manifest.exhibits import (
    LABEL_KEYS,
    RESULT_KEYS,
    TRUTH_KEYS,
    grid_columns,
    key_title,
    reference_of,
    table_key,
)
from lrdbench.manifest.report_keys import Exhibit
from lrdbench.report.views.labels import spelt_out
from lrdbench.report.views.ratios import relative
from lrdbench.report.views.study import Study
from lrdbench.report.wording import DASH, MINUS, is_scaled, level, metric_title, metric_words

# Before an estimand, this makes the key of its true value.
TRUE = "true "
# The start of a stratum's key -> the label that it is a part of.
_PART_OF = {
    "process_": "process",
    "contamination_": "contamination",
    "preprocessing_": "correction",
}


@dataclass(frozen=True)
class Selection:
    study: Study
    exhibit: Exhibit
    # Metric rows. ``group`` is the same for those that are means over the same strata.
    cells: pd.DataFrame
    # For each of them, the value of each key that is shown, and of `RESULT_KEYS`.
    keys: pd.DataFrame
    # The keys of strata that the exhibit does not name, but that tell its values apart.
    added: list[str]
    averaged: list[str]
    # What all its strata have in common.
    setting: str

    @property
    def tidy(self) -> pd.DataFrame:
        numbers = self.cells[["value", "mcse", "n", "strata"]]
        numbers = numbers.rename(columns={"n": "n_series", "strata": "n_strata"})
        keys = self.keys.dropna(axis=1, how="all")
        return pd.concat([keys, numbers], axis=1)

    def unshown(self, shown: list[str]) -> list[str]:
        """Those of `RESULT_KEYS` that are needed too, since their values are never averaged."""
        counts = self.keys[list(RESULT_KEYS)].nunique()
        counts["level"] = self.keys.groupby("metric")["level"].nunique().gt(1).any() + 1
        return [key for key in RESULT_KEYS if key not in shown and counts[key] > 1]

    def places(self, keys: list[str], named: bool) -> tuple[list[int], list[tuple[str, ...]]]:
        """Each cell's place among the distinct values of these keys, and the texts of those."""
        ranks = list(zip(*(_ranks(self.keys[key]) for key in keys), strict=True))
        ranks = ranks or [()] * len(self.keys)
        first = dict(zip(reversed(ranks), self.keys.index[::-1], strict=True))
        place = {rank: at for at, rank in enumerate(sorted(first))}
        texts = [
            tuple(self._spelt(key, self.keys.at[first[rank], key], named) for key in keys)
            for rank in place
        ]
        return [place[rank] for rank in ranks], texts

    def _spelt(self, key: str, value: Any, named: bool) -> str:
        labels, title = self.study.labels, key_title(key)
        if pd.isna(value):
            return "" if named else DASH
        if key in ("metric", "level"):
            return labels(metric_title(value)) if key == "metric" else level(value)
        if (pair := f"{title} = {plain(value)}") in labels:
            return labels(pair)
        if named and key in LABEL_KEYS and value == self.study.design.NONE and value not in labels:
            return f"no {key}"
        text = labels(value) if isinstance(value, str) else plain(value)
        text = re.sub(r"^-(?=[\d.]+$)", MINUS, text)
        is_word = title != key and title[0].isupper() and not key.startswith(TRUE)
        return f"{labels(title)} = {text}" if named and not is_word else text

    def caption(self, shown: Sequence[str]) -> str:
        study, exhibit, cells, labels = self.study, self.exhibit, self.cells, self.study.labels
        if exhibit.caption:
            return labels.written(exhibit.caption)
        units = {name: study.scale[name] for name in cells["estimator"] if name in study.scale}
        unit = set(units.values())

        def phrase(metric: str) -> str:
            levels = cells["nominal"][cells["metric"] == metric].dropna().unique()
            text = labels(metric) if metric in labels else metric_words(metric)
            if is_scaled(metric) and len(unit) == 1 and metric not in labels:
                text += f" of {labels(min(unit))}"
            return f"{text} at {level(levels[0])}" if len(levels) == 1 else text

        text = listing(map(phrase, exhibit.metric), len(exhibit.metric))
        if names := [self._key_words(key) for key in shown if key != "metric"]:
            text += f" by {listing(names, len(names))}"
        if "estimator" not in shown and len(cells):
            text += f", for {listing(map(labels, self.keys['estimator'].unique()))}"
        if self.setting:
            text += f" ({labels(self.setting)})"
        for key, values in exhibit.where.items():
            if table_key(key) in self.keys and table_key(key) not in (*RESULT_KEYS, *shown):
                text += f", {self._key_words(key)} = {' or '.join(map(plain, values))}"
        if len(unit) > 1 and not exhibit.relative_to and any(map(is_scaled, exhibit.metric)):
            each = (f"{labels(name)} in {unit}" for name, unit in units.items())
            text += f". Units differ: {listing(each, 12)}"
        return f"{text}." if exhibit.metric[0] in labels else f"{text[0].upper()}{text[1:]}."

    @property
    def remarks(self) -> list[str]:
        """What was done to the values, which a caption of the user's own need not say."""
        found = []
        if reference := self.exhibit.relative_to:
            found.append(f"Values are ratios to those of {self.study.labels(reference)}.")
        if self.averaged:
            found.append(
                f"Each value is a mean over {listing(map(self._key_words, self.averaged))}."
            )
        return found

    def _key_words(self, key: str) -> str:
        title = key_title(key)
        return (
            self.study.labels(title)
            if title in self.study.labels or title == key
            else title[0].lower() + title[1:]
        )


def select(study: Study, exhibit: Exhibit, shown: list[str], along: str = "") -> Selection:
    """``along`` is that key of ``shown`` whose values a line will join."""
    grids = grid_columns((each.grid for each in study.outline.estimators), study.run.strata)
    of_results = {*RESULT_KEYS, *grids.values()}
    wanted = {table_key(key, study.run.strata): values for key, values in exhibit.where.items()}
    of_strata = [key for key in dict.fromkeys((*shown, *wanted)) if key not in of_results]
    strata = pd.DataFrame({k: _stratum_key(study, k) for k in of_strata}, study.design.table.index)
    for key in wanted.keys() - of_results:
        strata = strata[_among(strata[key], wanted[key])]
    strata = strata[[key for key in shown if key in strata]]
    measured = pd.concat(map(study.by_stratum, exhibit.metric))["stratum"]
    if len(measured):
        strata = strata[strata.index.isin(measured)]
    added, averaged = _hidden_keys(study, exhibit, strata, along) if len(measured) else ([], [])
    strata = strata.assign(**{key: _stratum_key(study, key) for key in added})
    groups = _groups(strata).rename("group")
    cells = pd.concat(_means(study, metric, groups) for metric in exhibit.metric)
    cells = cells.assign(place=cells["estimator"].map(study.position))
    cells = cells.sort_values(["place", "group"], kind="stable", ignore_index=True)
    first = groups.drop_duplicates()
    cells["stratum"] = cells["group"].map(dict(zip(first, first.index, strict=True)))
    cells["own_value"] = cells["value"]
    if name := exhibit.relative_to:
        estimators = study.outline.estimators
        references = {each.name: reference_of(each, name, estimators) for each in estimators}
        cells = relative(study, cells, groups, references)
    keys = pd.DataFrame(_result_keys(study, cells, grids, shown))
    for key, values in strata.items():
        keys[key] = values.reindex(cells["stratum"]).to_numpy()
    for key in wanted.keys() & of_results:
        if key == "estimator":
            bases = cells[key].map({each.name: each.base_name for each in study.outline.estimators})
            kept = _among(cells[key], wanted[key]) | _among(bases, wanted[key])
        else:  # a filter on a level or a parameter keeps the rows that have none
            kept = _among(keys[key], wanted[key]) | keys[key].isna()
        cells, keys = cells[kept], keys[kept]
    varied = study.design.table.loc[strata.index].nunique(dropna=False) > 1
    common = study.design.labels(without=tuple(varied.index[varied]))[strata.index[:1]]
    return Selection(
        study, exhibit, cells, keys, added, averaged, "".join(common).replace("=", " = ")
    )


def _means(study: Study, metric: str, groups: pd.Series) -> pd.DataFrame:
    rows = study.by_stratum(metric)
    if groups.is_unique and len(rows):
        return rows.assign(group=rows["stratum"].map(groups)).dropna(subset="group")
    is_whole = groups.nunique() == 1 and rows["stratum"].isin(groups.index).all()
    if rows.empty or (is_whole and study.simulated):  # the run has that mean, with its exact error
        # A metric of the whole design belongs to none of its groups.
        return study.overall(metric).assign(group=0 if groups.nunique() == 1 else -1)
    return study.pooled(metric, groups.to_frame())


def _groups(keys: pd.DataFrame) -> pd.Series:
    if keys.columns.empty:
        return pd.Series(0, keys.index)
    return keys.groupby(list(keys), sort=False, dropna=False, observed=True).ngroup()


def _hidden_keys(
    study: Study, exhibit: Exhibit, strata: pd.DataFrame, along: str
) -> tuple[list[str], list[str]]:
    """The design's keys that vary within a cell or a line: those to add, and to average."""

    def whole(key: str) -> str:
        key = table_key(key, study.run.strata)
        return next((label for start, label in _PART_OF.items() if key.startswith(start)), key)

    design = study.design.table.loc[strata.index].rename(columns=_design_key)
    free = set(map(whole, exhibit.average))
    if "all" in free:
        free = set(design)
    elif not study.simulated:  # observed series are to their groups what replicates are to strata
        free |= set(design) - {"correction", "transform"}
    moves = {whole(along)}
    if along in TRUTH_KEYS or along.startswith(TRUE):
        moves.update(study.truth_keys(Estimand.parse(along.removeprefix(TRUE))))

    def varies(key: str, within: pd.DataFrame) -> bool:
        return design[key].groupby(_groups(within)).nunique(dropna=False).gt(1).any()

    added = []
    for key in (key for key in design if key not in free):
        within = strata if key in moves else strata.drop(columns=along, errors="ignore")
        if varies(key, within):
            added.append(key)
            strata = strata.assign(**{key: design[key]})
    return added, [key for key in design if key in free and varies(key, strata)]


def _design_key(column: str) -> str:
    if column in RESULT_KEYS:
        return f"param_{column}"
    return column.lower() if column.lower() in LABEL_KEYS else table_key(column)


def _among(values: pd.Series, wanted: Iterable[Any]) -> pd.Series:
    """Which values match, compared as text so that 1 equals 1.0 and [x] equals x."""
    return values.map(plain).isin(list(map(plain, wanted)))


def _stratum_key(study: Study, key: str) -> pd.Series:
    design, strata = study.design.table.rename(columns=_design_key), study.run.strata
    if key.startswith(TRUE):
        return study.truth(Estimand.parse(key.removeprefix(TRUE))).reindex(strata.index)
    stored = strata.get(key, strata.get(key.removeprefix("param_")))
    if key in design and (key in LABEL_KEYS or stored is None) and key not in TRUTH_KEYS:
        return design[key]
    values = pd.Series(design.get(key) if stored is None else stored, strata.index).astype(object)
    if key in TRUTH_KEYS:
        return values.where(values.notna(), _stratum_key(study, TRUE + key))
    if key in design and pd.api.types.infer_dtype(values) == "string":
        return design[key].where(design[key].notna(), values)  # a list is stored as JSON text
    return values


def _result_keys(
    study: Study, cells: pd.DataFrame, grids: dict[str, str], shown: Collection[str]
) -> dict[str, pd.Series]:
    names, estimators = cells["estimator"], study.outline.estimators
    apart = tuple(key for key, column in grids.items() if column in shown)
    titles = {
        each.name: name if name in study.labels else spelt_out(each, apart)
        for each in estimators
        for name in [each.name_without(apart)]
    }
    keys = {
        "estimator": names.map(lambda name: titles.get(name) or study.title_of(name)),
        "metric": cells["metric"].astype(object),
        "level": cells["nominal"],
    }
    for key, column in grids.items():
        values = {each.name: each.grid[key] for each in estimators if key in each.grid}
        spelt = {name: plain(v) if isinstance(v, list | dict) else v for name, v in values.items()}
        keys[column] = pd.Series([spelt.get(name) for name in names], names.index, object)
    return keys


def as_numbers(values: pd.Series) -> pd.Series | None:
    """None unless all are numbers. A list of one, such as an AR(1)'s phi, is held as its text."""
    numbers = pd.to_numeric(values.astype(object), errors="coerce")
    are_switches = pd.api.types.infer_dtype(values) == "boolean"
    return None if are_switches or numbers.count() < values.count() else numbers.astype(float)


def _ranks(values: pd.Series) -> list[int]:
    """Numbers ascend, and words keep their order."""
    numbers = as_numbers(values)
    if numbers is None or numbers.nunique() < values.nunique():
        return pd.factorize(values)[0].tolist()
    return pd.factorize(numbers, sort=True)[0].tolist()
