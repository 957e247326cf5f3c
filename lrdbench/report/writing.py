"""Write a run folder's report, from the folder alone."""

from pathlib import Path

from lrdbench.core.errors import InputError
from lrdbench.core.results import Run
from lrdbench.report.render import Extras, render
from lrdbench.runs import layout
from lrdbench.runs.benchmark_run import read_benchmark_run
from lrdbench.runs.folder import load_run, series_reader
from lrdbench.runs.integrity import missing_files, reindex_report
from lrdbench.runs.outline import read_outline
from lrdbench.runs.seal import folder_files
from lrdbench.store.files import write_bytes

# The page links to these as folders, and not to each of their files.
_FOLDERS = [
    f"{name}/" for name in (layout.VALUES, layout.ALL_VALUES, layout.BENCHMARK_RUN, layout.INPUTS)
]
_WRITTEN_LAST = (layout.SUMMARY, layout.METRICS, layout.csv_twin(layout.ESTIMATES), *layout.INDEXES)


def write_report(run: Run, processes: int = 1) -> list[str]:
    """Returns the names of the files, within the run's folder."""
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
    files = dict(render(run, outline, extras))
    for name, content in files.items():
        write_bytes(folder / name, content)
    return list(files)


def rewrite_report(folder: Path) -> list[str]:
    """Replace the report of a finished run. Returns the run's files that the folder has lost."""
    missing = missing_files(folder)
    for name in layout.RENDERED:
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{folder / name} is a link that leads out of the run folder")
    reindex_report(folder, write_report(load_run(folder)))
    return missing
