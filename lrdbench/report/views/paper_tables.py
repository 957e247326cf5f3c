"""The tables that ``report.tables`` asks for, ready to be set on the page or in LaTeX."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from lrdbench.core.estimands import Estimand
from lrdbench.core.parameters import plain
from lrdbench.manifest.exhibits import (
    LABEL_KEYS,
    OWN_LEVEL,
    RESULT_KEYS,
    TRUTH_KEYS,
    grid_columns,
    table_key,
    table_names,
)
from lrdbench.manifest.settings import PaperTable
from lrdbench.report.views.counts import over_strata
from lrdbench.report.views.study import Study
from lrdbench.report.wording import (
    DASH,
    is_scaled,
    level,
    listing,
    metric_title,
    metric_words,
)

Labels = tuple[str, ...]

_TITLES = {"series_length": "n", "process_family": "Process", OWN_LEVEL: "level"}
_TITLES |= {key: key.capitalize() for key in (*RESULT_KEYS, *LABEL_KEYS)}
_TITLES |= {"contamination_operator": "Contamination", "preprocessing_operator": "Correction"}


@dataclass(frozen=True)
class Pivot:
    name: str
    caption: str
    row_titles: Labels
    rows: list[Labels]
    columns: list[Labels]
    # One row per cell: ``row``, ``column`` (positions), ``metric, nominal, value, mcse, n,
    # strata``,
    # and ``group``, which is the same for cells that are means over the same strata.
    cells: pd.DataFrame
    # The same values for a CSV file, with a column for each key.
    tidy: pd.DataFrame

    def path(self, suffix: str) -> str:
        return f"latex/table_{self.name}.{suffix}"


def pivots(study: Study) -> list[Pivot]:
    tables = study.outline.settings.report.tables
    return [_pivot(study, *pair) for pair in zip(tables, table_names(tables), strict=True)]


def _pivot(study: Study, table: PaperTable, name: str) -> Pivot:
    key_of = partial(table_key, strata=study.run.strata)
    down, across = (list(map(key_of, side)) for side in (table.rows, table.columns))
    wanted = {key_of(key): values for key, values in table.where.items()}
    cells, keys, remark = _values(study, table.metric, [*down, *across], wanted)
    for key in (key for key in RESULT_KEYS if key not in down + across):
        shown = [keys[each] for each in down + across] or [[0] * len(keys)]
        if keys[key].groupby(shown, dropna=False, observed=True).nunique().gt(1).any():
            across.append(key)
    if not down and "estimator" in across:
        down.append(across.pop(across.index("estimator")))
    row, rows = _labels(keys[down], named=False)
    column, columns = _labels(keys[across], named=True)
    caption = table.caption or _caption(
        study, table, cells.assign(title=keys["estimator"]), down + across, wanted
    )
    return Pivot(
        name,
        f"{caption} {remark}".strip(),
        tuple(_TITLES.get(key, key) for key in down) or ("",),
        [labels or ("",) for labels in rows],
        [labels or (metric_title(table.metric[0]),) for labels in columns],
        cells.assign(row=row, column=column),
        keys[list(dict.fromkeys([*down, *across, "metric"]))].assign(
            value=cells["value"], mcse=cells["mcse"], n_series=cells["n"], n_strata=cells["strata"]
        ),
    )


def _values(
    study: Study, metrics: Sequence[str], shown: list[str], wanted: dict[str, tuple[Any, ...]]
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """The metric rows, the keys of each, and a sentence on the strata that each is a mean over."""
    grids = grid_columns((each.grid for each in study.outline.estimators), study.run.strata)
    of_results = {*RESULT_KEYS, *grids.values()}
    of_strata = [key for key in dict.fromkeys((*shown, *wanted)) if key not in of_results]
    strata = pd.DataFrame({k: _stratum_key(study, k) for k in of_strata}, study.design.table.index)
    for key in wanted.keys() - of_results:
        strata = strata[_among(strata[key], wanted[key])]
    by = [key for key in shown if key in strata]
    numbers = strata.groupby(by, sort=False, dropna=False, observed=True).ngroup() if by else 0
    groups = pd.Series(numbers, strata.index, name="group")
    cells = pd.concat(
        study.pooled(metric, groups.to_frame())
        if of_strata
        else study.overall(metric).assign(group=0)
        for metric in metrics
    )
    cells = cells.assign(place=cells["estimator"].map(study.position))
    cells = cells.sort_values(["place", "group"], kind="stable", ignore_index=True)
    keys = pd.DataFrame(_result_keys(study, cells, grids, shown))
    described = strata[by].set_axis(groups)[~groups.duplicated().to_numpy()]
    for key in by:
        keys[key] = described[key].reindex(cells["group"]).to_numpy()
    for key in wanted.keys() & of_results:
        # A filter on a level or a parameter keeps the rows that have no such level or parameter.
        kept = _among(keys[key], wanted[key]) | keys[key].isna()
        if key == "estimator":
            bases = cells[key].map({each.name: each.base_name for each in study.outline.estimators})
            kept = _among(cells[key], wanted[key]) | _among(bases, wanted[key])
        cells, keys = cells[kept], keys[kept]
    return cells, keys, _averaged(study, groups, cells)


def _among(values: pd.Series, wanted: Sequence[Any]) -> pd.Series:
    """Which values match, compared as text so that 1 equals 1.0 and [x] equals x."""
    return values.map(plain).isin(list(map(plain, wanted)))


def _stratum_key(study: Study, key: str) -> pd.Series:
    design, strata = study.design.table, study.run.strata
    if key in LABEL_KEYS and key.capitalize() in design:
        return design[key.capitalize()]
    stored = strata.get(key, strata.get(key.removeprefix("param_")))
    values = pd.Series(stored, strata.index).astype(object)
    if key in TRUTH_KEYS:
        return values.where(values.notna(), study.truth(Estimand.parse(key)).reindex(strata.index))
    if key in design and pd.api.types.infer_dtype(values) == "string":
        return design[key].where(design[key].notna(), values)  # a list is stored as JSON text
    return values


def _result_keys(
    study: Study, cells: pd.DataFrame, grids: dict[str, str], shown: list[str]
) -> dict[str, pd.Series]:
    names, estimators = cells["estimator"], study.outline.estimators
    apart = [key for key, column in grids.items() if column in shown]
    titles = {each.name: each.name_without(apart) for each in estimators}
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


def _averaged(study: Study, groups: pd.Series, cells: pd.DataFrame) -> str:
    design = study.design.table.loc[groups.index]
    differing = design.groupby(groups, observed=True).nunique(dropna=False).gt(1).any()
    if cells.empty or not differing.any():
        return ""
    keys = [key.lower() if key.lower() in LABEL_KEYS else key for key in design if differing[key]]
    over = over_strata(study, groups.index.to_frame(name="stratum"))
    return f"Each value is a mean over {listing(keys)}; the table takes in {over}."


def _labels(keys: pd.DataFrame, named: bool) -> tuple[list[int], list[Labels]]:
    """Each cell's place among the distinct labels: numbers ascend, and words keep their order."""
    order = [_ranks(values) for _, values in keys.items()]
    texts = [[_spelt(str(key), v, named) for v in values] for key, values in keys.items()]
    each = list(zip(*texts, strict=True)) or [()] * len(keys)
    ranks = dict(zip(each, list(zip(*order, strict=True)) or each, strict=True))
    distinct = sorted(ranks, key=ranks.__getitem__)
    place = {labels: at for at, labels in enumerate(distinct)}
    return [place[labels] for labels in each], [tuple(filter(None, labels)) for labels in distinct]


def _ranks(values: pd.Series) -> list[float]:
    numeric = all(isinstance(value, int | float) for value in values.dropna().tolist())
    return pd.factorize(pd.to_numeric(values) if numeric else values, sort=numeric)[0].tolist()


def _spelt(key: str, value: Any, named: bool) -> str:
    if pd.isna(value):
        return "" if named else DASH
    if key in ("metric", "level"):
        return metric_title(value) if key == "metric" else level(value)
    title = _TITLES.get(key, key)
    is_word = title[0].isupper() and key not in TRUTH_KEYS and key in _TITLES
    return f"{title} = {plain(value)}" if named and not is_word else plain(value)


def _caption(
    study: Study, table: PaperTable, cells: pd.DataFrame, keys: list[str], wanted: dict[str, Any]
) -> str:
    units = {name: study.scale[name] for name in cells["estimator"] if name in study.scale}
    scaled, unit = any(map(is_scaled, table.metric)), set(units.values())

    def phrase(metric: str) -> str:
        levels = cells["nominal"][cells["metric"] == metric].dropna().unique()
        of = f" of {min(unit)}" if is_scaled(metric) and len(unit) == 1 else ""
        return metric_words(metric) + of + (f" at {level(levels[0])}" if len(levels) == 1 else "")

    what = listing(map(phrase, table.metric), len(table.metric))
    text = what[0].upper() + what[1:]
    names = [_TITLES.get(key, key) for key in keys if key != "metric"]
    text += f" by {listing(n if len(n) == 1 else n[0].lower() + n[1:] for n in names)}" * bool(
        names
    )
    if "estimator" not in keys and len(cells):
        text += f", for {listing(cells['title'].unique())}"
    text += "".join(f", {words}" for words in _conditions(wanted))
    if scaled and len(unit) > 1:
        text += (
            f". Units differ: {listing((f'{name} in {unit}' for name, unit in units.items()), 12)}"
        )
    return f"{text}."


def _conditions(wanted: dict[str, Any]) -> Iterator[str]:
    for key, values in wanted.items():
        if key not in RESULT_KEYS:
            yield f"{_TITLES.get(key, key)} = {' or '.join(map(plain, values))}"
