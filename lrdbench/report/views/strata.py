"""The strata of a run as a reader wants them: a few named columns, and a short label each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from lrdbench.core.parameters import plain
from lrdbench.manifest.outline import CellOutline, SourceOutline, StepOutline
from lrdbench.records.description import LABELS

_NOT_GROUPINGS = ("session", "segment_id")
# A user's label with more values than this, such as an age, is not used for grouping.
_MAX_OWN_GROUPS = 12
_TREATMENTS = ["Contamination", "Correction"]
_NAMES = ("Process", "Series", "Transform", *_TREATMENTS)
# Stratum keys of simulated series that are not parameters of their generator.
_STATED = ("scenario", "sampling_rate")


class Design:
    """Row i of each table describes stratum i."""

    NONE = "none"

    def __init__(
        self,
        cells: Sequence[CellOutline],
        strata: pd.DataFrame | None = None,
        observed: bool = False,
    ) -> None:
        self.cells, self._observed = cells, observed
        self._strata = pd.DataFrame(index=range(len(cells))) if strata is None else strata
        self._labels: dict[tuple[str, ...], pd.Series] = {}

    @cached_property
    def table(self) -> pd.DataFrame:
        """The process or series, the parameters or labels that set it apart, and its operators."""
        sources = [cell.source for cell in self.cells]
        if self._observed:
            labels = (
                self._strata.reindex(columns=self._label_keys).reset_index(drop=True).astype(object)
            )
            table = labels.map(plain, na_action="ignore").replace("", None)
            table = table.dropna(axis=1, how="all")
            table.insert(0, "Series", [source.name for source in sources])
        else:
            table = _parameters(sources)
            for key in _STATED + (("window",) if "window_start" in self._strata else ()):
                if key in self._strata and key not in table and _tells_apart(self._strata[key]):
                    table[key] = self._strata[key].astype(object).to_numpy()
        chains = pd.Series([chain_label(source.transforms) or None for source in sources])
        if _tells_apart(chains) if self._observed else chains.notna().any():
            table["Transform"] = chains
        return table.join(self.treatments.loc[:, self.treatments.ne(self.NONE).any()])

    @cached_property
    def _label_keys(self) -> list[str]:
        own = (key for cell in self.cells for key in cell.source.labels)
        return list(dict.fromkeys([*LABELS, *own])) if self._observed else []

    @cached_property
    def treatments(self) -> pd.DataFrame:
        names = self._step_names
        rows = [
            [names[step] if step else self.NONE for step in (cell.contamination, cell.correction)]
            for cell in self.cells
        ]
        return pd.DataFrame(rows, columns=_TREATMENTS)

    @cached_property
    def untreated(self) -> pd.Index:
        return self.treatments.index[self.treatments.eq(self.NONE).all(axis=1)]

    @cached_property
    def kinds(self) -> pd.DataFrame:
        """The column ``Kind``: clean, contaminated, corrected, or both of the last two."""
        words = ["clean", "contaminated", "corrected", "contaminated then corrected"]
        codes = self.treatments.ne(self.NONE).to_numpy() @ [1, 2]
        return pd.DataFrame({"Kind": [words[code] for code in codes]})

    @cached_property
    def severities(self) -> dict[str, dict[str, str]]:
        """A title for each contamination operator -> label in `treatments` -> a short tick."""
        steps = dict.fromkeys(cell.contamination for cell in self.cells if cell.contamination)
        varying = _varying((step.name, step.params) for step in steps)
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for step in steps:
            name = self._step_names[step]
            if swept := [key for key in step.params if key in varying[step.name]]:
                tick = "\n".join(plain(step.params[key]) for key in swept)
                found[f"{step.name}: {', '.join(swept)}"][name] = tick
            else:
                found[name][name] = "contaminated"
        return dict(found)

    @cached_property
    def groupings(self) -> list[str]:
        """The user's labels that put series into groups, those with the fewest groups first."""
        series = self.table.drop_duplicates(self.table.columns[0])
        keys = [key for key in self._label_keys if key in series and key not in _NOT_GROUPINGS]
        sizes = series[keys].nunique().sort_values(kind="stable")
        return [
            str(key)
            for key, size in sizes.items()
            if 1 < size < len(series) and (key in LABELS or size <= _MAX_OWN_GROUPS)
        ]

    def sweeps(self, *keys: str) -> bool:
        return any(key in self.table and self.table[key].nunique() > 1 for key in keys)

    def labels(self, without: tuple[str, ...] = ()) -> pd.Series:
        """Such as ``fGn, H=0.7, n=1024``."""
        if without not in self._labels:
            table = self.table.drop(columns=list(without), errors="ignore")
            # A series' name says which it is; its labels are for when the name is left out.
            keys = [key for key in table if "Series" not in table or key not in self._label_keys]
            words = [self._words(key, table[key]) for key in keys] or [[""] * len(table)]
            rows = zip(*words, strict=True)
            self._labels[without] = pd.Series([", ".join(filter(None, row)) for row in rows])
        return self._labels[without]

    def _words(self, key: str, values: pd.Series) -> list[str]:
        prefix = "" if key in _NAMES else f"{key}="
        absent = values.isna() | (values.eq(self.NONE) & (key in _TREATMENTS))
        pairs = zip(values.tolist(), absent.tolist(), strict=True)
        return ["" if missing else prefix + plain(value) for value, missing in pairs]

    @cached_property
    def _step_names(self) -> dict[StepOutline, str]:
        steps = dict.fromkeys(step for cell in self.cells for step in cell.steps)
        shared = Counter((step.name, step.severity) for step in steps)
        found = {}
        for step in steps:
            severity = step.severity.replace(";", ", ")
            if shared[step.name, step.severity] > 1:  # the user gave a grid one label
                severity += "".join(f", {key}={plain(value)}" for key, value in step.params.items())
            found[step] = _step_label(step.name, severity)
        return found


def chain_label(steps: Iterable[StepOutline]) -> str:
    """Such as ``diff then band_envelope (high=13, low=8)``."""
    return " then ".join(_step_label(step.name, step.severity.replace(";", ", ")) for step in steps)


def _step_label(name: str, severity: str) -> str:
    return name if severity == "default" else f"{name} ({severity})"


def _tells_apart(values: pd.Series) -> bool:
    return values.nunique(dropna=False) > 1


def _varying(groups: Iterable[tuple[str, Any]]) -> dict[str, set[str]]:
    """Name -> the parameters that take more than one value under it."""
    first: dict[str, Any] = {}
    found: dict[str, set[str]] = defaultdict(set)
    for name, params in groups:
        seen = first.setdefault(name, params)
        found[name].update(key for key, value in params.items() if value != seen.get(key))
    return found


def _parameters(sources: list[SourceOutline]) -> pd.DataFrame:
    """A column for each parameter that is swept, or is not left at its default."""
    shown = _varying((source.name, source.params) for source in sources)
    for source in sources:
        shown[source.name].update(source.chosen, ["n"])
    # The orders say no more than phi and theta do, and the method changes nothing.
    shown["ARFIMA"] -= {"p", "q", "method"}
    rows = [
        {"Process": source.name}
        | {
            key: plain(value) if isinstance(value, list | tuple | dict | bool) else value
            for key, value in source.params.items()
            if key in shown[source.name] and value not in (None, (), [])
        }
        for source in sources
    ]
    table = pd.DataFrame(rows)
    return table[sorted(table, key=lambda key: {"Process": 0, "n": 2}.get(key, 1))]
