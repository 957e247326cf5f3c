"""From ``series`` to observed sources."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from lrdbench.core.errors import InputError
from lrdbench.core.limits import MAX_CELLS
from lrdbench.core.parameters import Location
from lrdbench.core.times import Times
from lrdbench.estimators.gaps import is_even
from lrdbench.manifest.components import reporting
from lrdbench.manifest.document import Document
from lrdbench.manifest.settings import InlineSeries
from lrdbench.manifest.steps import check_latent
from lrdbench.manifest.structure import entries, lookup
from lrdbench.readers.options import SeriesFile
from lrdbench.records.chain import Step, split_at_reading
from lrdbench.records.series import Series
from lrdbench.records.sources import Observed
from lrdbench.records.step_entries import make_chain
from lrdbench.records.windows import windows_of

# Past this many samples, a series is dropped from memory once checked, and its jobs reread it.
_SAMPLES_HELD = 2**22

Reread = Callable[[str], Series | None]


def observed_sources(
    document: Document, source_type: str, seed: int, base_dir: Path
) -> list[Observed]:
    found: list[Observed] = []
    names: set[str] = set()
    samples = 0
    for place, series, later, reread in _read(document, source_type, base_dir):
        if series.record_id in names:
            message = f"two series are named {series.record_id!r}; give each its own record_id"
            document.error(place, message)
            continue
        source = Observed.of(series, source_type, len(names), seed)
        kind, policy, codes = (
            lookup(document, (*place, key)) for key in ("kind", "missing_policy", "na_values")
        )
        source = replace(
            source,
            transform=later,
            kind_given=kind is not None,
            keeps_times=policy is None,
            has_gaps=not is_even(source.times),
            finds_fills=policy is None and codes != [],
        )
        names.add(series.record_id)
        try:
            windows = windows_of(source)
        except InputError as error:
            document.error((*place, "transform"), f"{series.source_name}: {error}")
            continue
        samples += source.n
        if reread and samples > _SAMPLES_HELD and not series.unusable:
            light = replace(series, values=np.empty(0), times=Times(range(0), source.times.rate))
            windows = [replace(each, series=light, reread=reread) for each in windows]
        found += windows
        if len(found) > MAX_CELLS:
            break
    if found and not document.problems and all(source.series.unusable for source in found):
        for fault in dict.fromkeys(str(source.series.unusable) for source in found[:20]):
            document.error(("source", "series", 0, "path"), fault)
    return found


def _read(
    document: Document, source_type: str, base_dir: Path
) -> Iterator[tuple[Location, Series, tuple[Step, ...], Reread | None]]:
    """Each series with its place, the steps still to do, and a way to read it again."""
    from lrdbench.readers.read import inline_series, read_files

    inline = source_type == "inline_table"
    for place, entry in entries(
        document, ("source", "series"), InlineSeries if inline else SeriesFile
    ):
        with reporting(document, (*place, "transform")):
            chain = make_chain(entry.transform, base_dir)
            for step in chain:
                check_latent(step.name, step.operator.needs_latent, [None])
            if isinstance(entry, InlineSeries):
                if any(step.operator.drops_rows for step in chain):
                    raise InputError("inline values have no rows or other columns to choose from")
                default_id = f"{document.data.get('manifest_id')}_inline_{place[-1]}"
                yield place, inline_series(entry, entry.values, default_id), chain, None
                continue
            assert isinstance(entry, SeriesFile)
            while_reading, later = split_at_reading(chain)
            with reporting(document, (*place, "path")):
                for series, reread in read_files(entry, base_dir, while_reading):
                    yield place, series, later, reread
