"""Series in the store, and their copies in a large run's folder."""

import numpy as np
import pandas as pd
import pytest
from campaigns import grid, study

from lrdbench import LrdbenchError, load_manifest
from lrdbench.campaign.jobs.export_records import export_together
from lrdbench.records.draws import Draw
from lrdbench.store import journal
from lrdbench.store.record_parts import read_records, write_draws, write_records
from lrdbench.store.spans import Span


def stored(folder, replicates=10, n=256):
    cells = dict(zip("ab", load_manifest(study(source=grid(replicates, n=n))).cells, strict=True))
    spans = [Span(key, 0, replicates) for key in cells]
    write_records(cells, spans, folder / "part.parquet", "")
    return cells, spans, folder / "part.parquet"


def assert_holds(path, cells, spans):
    table = pd.read_parquet(path)
    assert list(table) == ["record_id", "values"]
    ids = [name for span in spans for name in cells[span.cell].record_ids(span.replicates)]
    assert table["record_id"].tolist() == ids
    drawn = np.vstack([cells[span.cell].values(span.replicates) for span in spans])
    np.testing.assert_array_equal(np.vstack(table["values"]), drawn)
    return drawn


# Arrow would split a page by its rows in the first case, and by its bytes in the last.
@pytest.mark.parametrize(("replicates", "n"), [(21_000, 2), (300, 1000), (2, 300_000)])
def test_the_store_and_the_run_folder_hold_what_was_drawn(tmp_path, replicates, n):
    cells, spans, path = stored(tmp_path, replicates, n)
    export_together(cells, {path: spans}, tmp_path / "run")
    drawn = assert_holds(tmp_path / "run/raw/values.parquet", cells, spans)
    some = read_records(path, [Span("b", 1, replicates), Span("a", 0, 1)])
    np.testing.assert_array_equal(some, drawn[[*range(replicates + 1, 2 * replicates), 0]])
    np.testing.assert_array_equal(read_records(path, spans), drawn)


def test_an_empty_series_does_not_displace_those_after_it(tmp_path):
    spans, x = [Span("empty", 0, 1), Span("full", 0, 2)], np.arange(6.0).reshape(2, 3)
    write_draws(zip(spans, [Draw(np.empty((1, 0))), Draw(x)], strict=True), tmp_path / "part", "")
    assert read_records(tmp_path / "part", spans[:1]).shape == (1, 0)
    np.testing.assert_array_equal(read_records(tmp_path / "part", spans[1:]), x)


@pytest.mark.parametrize("export", [False, True])
def test_one_changed_bit_is_found_even_in_a_neighbouring_series(tmp_path, export):
    cells, spans, path = stored(tmp_path)
    content = bytearray(path.read_bytes())
    content[content.index(cells["b"].values(range(7, 8)).tobytes())] ^= 1
    path.write_bytes(content)
    with pytest.raises(LrdbenchError, match="damaged"):
        if export:
            export_together(cells, {path: spans}, tmp_path / "run")
        else:
            read_records(path, [Span("b", 0, 1)])
    assert not path.exists() and not list(tmp_path.glob("run/raw/*/*"))


def test_editing_one_run_s_series_harms_neither_the_store_nor_another_run(tmp_path):
    cells, spans, path = stored(tmp_path)
    for run in ("a", "b"):
        export_together(cells, {path: spans}, tmp_path / run)
    (part,) = (tmp_path / "a/raw/values.parquet").iterdir()
    part.write_bytes(b"edited")
    drawn = assert_holds(tmp_path / "b/raw/values.parquet", cells, spans)
    np.testing.assert_array_equal(read_records(path, spans), drawn)


def test_a_run_gets_only_its_own_records_of_a_larger_part(tmp_path):
    cells, _, path = stored(tmp_path)
    export_together(cells, {path: [Span("b", 0, 4)]}, tmp_path / "run")
    assert_holds(tmp_path / "run/raw/values.parquet", cells, [Span("b", 0, 4)])


def test_exporting_again_in_fewer_parts_leaves_no_record_twice(tmp_path):
    cells, spans, path = stored(tmp_path)
    write_records(cells, spans[1:], tmp_path / "second.parquet", "")
    journal.begin(run := tmp_path / "run")
    export_together(cells, {path: spans[:1], tmp_path / "second.parquet": spans[1:]}, run)
    export_together(cells, {path: spans}, run)
    assert_holds(run / "raw/values.parquet", cells, spans)
    assert list(journal.read(run)) == ["raw/values.parquet/part-00000.parquet"]
