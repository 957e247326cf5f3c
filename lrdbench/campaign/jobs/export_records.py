"""The rule `export_records`: the series, their truths and strata, and the manifest."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from lrdbench.campaign.planning.plan import Plan
from lrdbench.core.estimands import Mode
from lrdbench.core.identity import file_stem
from lrdbench.core.limits import CSV_FIT_LIMIT
from lrdbench.manifest.outline import outline_of
from lrdbench.records.cells import Cell
from lrdbench.records.draws import Draw
from lrdbench.runs import layout
from lrdbench.runs.folder import write_csv, write_table, write_twins
from lrdbench.runs.outline import write_outline
from lrdbench.runs.record_tables import record_tables
from lrdbench.store.files import atomic, remove
from lrdbench.store.record_parts import read_ids, read_records, row_groups, write_draws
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
        for span, draw in _stored(cells, path, spans):
            ids = cells[span.cell].record_ids(span.replicates)
            for record_id, row in zip(ids, draw.values, strict=True):
                target = folder / layout.VALUES / f"{file_stem(record_id)}.npy"
                with atomic(target) as partial, partial.open("wb") as stream:
                    np.save(stream, row)


def export_together(cells: Cells, homes: Homes, folder: Path) -> None:
    """As a folder of Parquet files, which Parquet readers open as one table."""
    dataset = folder / layout.ALL_VALUES
    for earlier in dataset.glob("part-*.parquet"):
        remove(earlier)
    for number, (path, spans) in enumerate(homes.items()):
        target, drawn = dataset / f"part-{number:05}.parquet", _stored(cells, path, spans)
        ids = [name for span in spans for name in cells[span.cell].record_ids(span.replicates)]
        if read_ids(path) == ids:
            for _ in drawn:  # reading checks them, so that a damaged file is never copied
                pass
            # A link would let an edit of one run's series reach the store and every other run.
            with atomic(target) as partial:
                shutil.copyfile(path, partial)
        else:  # the file is another campaign's, which had other records too
            write_draws(cells, drawn, target, writer="")


def _stored(cells: Cells, path: Path, spans: list[Span]) -> Iterator[tuple[Span, Draw]]:
    return ((span, Draw(read_records(path, [span]))) for span in row_groups(cells, spans))
