"""The rule `export_records`: the series, their truths and strata, and the manifest."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from lrdbench.campaign.planning.plan import Plan
from lrdbench.core.arrays import Batch
from lrdbench.core.estimands import Mode
from lrdbench.core.identity import file_stem
from lrdbench.core.limits import CSV_FIT_LIMIT
from lrdbench.manifest.outline import outline_of
from lrdbench.records.cells import Cell
from lrdbench.runs import layout
from lrdbench.runs.folder import write_csv, write_series, write_table, write_twins
from lrdbench.runs.outline import write_outline
from lrdbench.runs.record_tables import record_tables
from lrdbench.store.files import atomic, remove
from lrdbench.store.record_parts import read_records, row_groups
from lrdbench.store.spans import Span

Cells = Mapping[str, Cell]
# Files of the store, each with the records that the run takes from it.
Homes = Mapping[Path, list[Span]]


def run(plan: Plan) -> None:
    manifest, folder = plan.campaign.manifest, plan.campaign.folder
    cells, n_fits = plan.campaign.cells, plan.campaign.n_fits
    homes = {file.path: file.spans for file in plan.files[plan.campaign.records.folder]}
    values_file = layout.ALL_VALUES if n_fits > CSV_FIT_LIMIT else None
    if not manifest.keeps_series:
        values_file = ""
    else:
        (export_together if values_file else export_each)(cells, homes, folder)
    write_outline(folder, outline_of(manifest))
    tables = record_tables(manifest.cells, values_file)
    write_table(folder / layout.STRATA, tables["strata"])
    if manifest.mode is not Mode.OBSERVATIONAL:
        write_csv(folder / layout.csv_twin(layout.TRUTHS), tables["truths"])
    write_table(folder / layout.TRUTHS, tables["truths"])
    write_twins(folder, layout.RECORDS, tables["records"])


def export_each(cells: Cells, homes: Homes, folder: Path) -> None:
    for path, spans in homes.items():
        for ids, values in _stored(cells, path, spans):
            for record_id, row in zip(ids, values, strict=True):
                target = folder / layout.VALUES / f"{file_stem(record_id)}.npy"
                with atomic(target) as partial, partial.open("wb") as stream:
                    np.save(stream, row)


def export_together(cells: Cells, homes: Homes, folder: Path) -> None:
    """As a folder of Parquet files, which Parquet readers open as one table."""
    dataset = folder / layout.ALL_VALUES
    for earlier in dataset.glob("part-*.parquet"):
        remove(earlier)
    for number, (path, spans) in enumerate(homes.items()):
        write_series(dataset / f"part-{number:05}.parquet", _stored(cells, path, spans))


def _stored(cells: Cells, path: Path, spans: list[Span]) -> Iterator[tuple[list[str], Batch]]:
    for span in row_groups(cells, spans):
        yield cells[span.cell].record_ids(span.replicates), read_records(path, [span])
