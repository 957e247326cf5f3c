"""Write a run folder's report, from the folder alone."""

from pathlib import Path

from lrdbench.core.errors import InputError
from lrdbench.core.results import Run
from lrdbench.report.render import Extras, render
from lrdbench.runs import layout
from lrdbench.runs.benchmark_run import read_benchmark_run
from lrdbench.runs.folder import load_run, series_reader
from lrdbench.runs.integrity import keep_edited, missing_files, reindex_report
from lrdbench.runs.outline import read_outline
from lrdbench.runs.seal import folder_files
from lrdbench.store.files import write_bytes

# The page links to these as folders, and not to each of their files.
_FOLDERS = [
    f"{name}/" for name in (layout.VALUES, layout.ALL_VALUES, layout.BENCHMARK_RUN, layout.INPUTS)
]
_WRITTEN_LAST = (layout.SUMMARY, layout.METRICS, layout.csv_twin(layout.ESTIMATES), *layout.INDEXES)


def write_report(run: Run, processes: int = 1) -> None:
    for name, content in _files(run, processes).items():
        write_bytes(run.path / name, content)


def _files(run: Run, processes: int) -> dict[str, bytes]:
    folder, outline = run.path, read_outline(run.path)
    named = outline.settings.report.benchmark_run
    listed = {
        next((prefix for prefix in _FOLDERS if name.startswith(prefix)), name)
        for name in (*folder_files(folder), *_WRITTEN_LAST)
        if not name.startswith(layout.RENDERED)
    }
    extras = Extras(
        artefacts=sorted(listed),
        values=series_reader(folder, run.records),
        benchmark_run=read_benchmark_run(folder, named) if named else None,
        processes=processes,
    )
    return dict(render(run, outline, extras))


def rewrite_report(folder: Path) -> list[str]:
    """Replace the report of a finished run. Returns warnings: of files lost, and of edits kept."""
    missing = missing_files(folder)
    for name in layout.RENDERED:
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{folder / name} is a link that leads out of the run folder")
    files = _files(load_run(folder), processes=1)
    warnings = keep_edited(folder, list(files))
    for name, content in files.items():
        write_bytes(folder / name, content)
    reindex_report(folder, list(files))
    if missing:
        more = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
        warnings.append(f"the folder lacks {missing[0]}{more}, so it is not valid output")
    return warnings
