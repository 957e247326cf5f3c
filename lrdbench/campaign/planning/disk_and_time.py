"""The disk and time that a whole run needs, and whether the disk has room."""

import math
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from lrdbench.campaign.planning.plan import Plan
from lrdbench.campaign.planning.resources import folder_cost
from lrdbench.core.errors import InputError
from lrdbench.core.limits import CSV_FIT_LIMIT

_BYTES_A_SAMPLE = 8
# Rough sizes, from finished runs.
_BYTES_A_STORED_ROW = 60
_BYTES_A_FILE = 4096
_BYTES_A_RECORD = 300
_BYTES_A_FIT = 300
_BYTES_A_METRIC_ROW = {"parquet": 15, "csv": 600}
_BYTES_OF_REPORT = 2e6
_SECONDS_TO_START_AND_REPORT = 5.0
_SECONDS_A_JOB = 0.005


@dataclass(frozen=True)
class DiskAndTime:
    """The disk space and CPU time of the work that remains."""

    store_bytes: float
    folder_bytes: float
    cpu_seconds: float

    @property
    def disk_mb(self) -> int:
        return math.ceil((self.store_bytes + self.folder_bytes) / 1e6)


def disk_and_time(plan: Plan) -> DiskAndTime:
    campaign = plan.campaign
    if campaign.is_finished and not plan.needs_repair:
        return DiskAndTime(0, 0, 0)
    store_bytes, seconds = 0.0, _SECONDS_TO_START_AND_REPORT + folder_cost(campaign).seconds
    for stage in campaign.stages:
        record_seconds = campaign.record_seconds(stage)
        jobs = [file for file in plan.files[stage.folder] if not file.stored]
        store_bytes += len(jobs) * _BYTES_A_FILE
        seconds += len(jobs) * _SECONDS_A_JOB
        for span in (span for job in jobs for span in job.spans):
            samples = campaign.cells[span.cell].spec.n if stage is campaign.records else 0
            store_bytes += span.size * (_BYTES_A_STORED_ROW + samples * _BYTES_A_SAMPLE)
            seconds += span.size * record_seconds(span.cell)
    for path in plan.located.values():
        if path in plan.jobs and (not path.exists() or path in plan.unusable):
            seconds += plan.jobs[path].cost(plan.context).seconds
    return DiskAndTime(store_bytes, _folder_bytes(plan), seconds)


def _folder_bytes(plan: Plan) -> float:
    campaign = plan.campaign
    is_small = campaign.n_fits <= CSV_FIT_LIMIT
    samples = sum(cell.size * cell.spec.n for cell in campaign.cells.values())
    series = samples * _BYTES_A_SAMPLE + is_small * campaign.n_records * _BYTES_A_FILE / 2
    if not is_small and _device(campaign.store) == _device(campaign.folder):
        series = 0  # they are linked
    row = _BYTES_A_METRIC_ROW["csv" if is_small else "parquet"]
    return (
        _BYTES_OF_REPORT
        + series * campaign.manifest.keeps_series
        + campaign.n_records * _BYTES_A_RECORD
        + campaign.n_fits * (_BYTES_A_FIT + row * len(campaign.manifest.metrics))
    )


def check_room(plan: Plan) -> None:
    """Raises `InputError` if a disk is too small."""
    campaign, needs = plan.campaign, disk_and_time(plan)
    # What an interrupted run has written counts towards its folder.
    written = sum(path.stat().st_size for path in campaign.folder.glob("raw/*.*"))
    wanted: Counter[int] = Counter()
    for path, size in (
        (campaign.store, needs.store_bytes),
        (campaign.folder, needs.folder_bytes - written),
    ):
        place = _existing(path)
        device, disk = _device(path), shutil.disk_usage(place)
        wanted[device] += max(math.ceil(size), 0)
        if disk.total and wanted[device] > disk.free:  # some file systems report no size
            raise InputError(
                f"this run needs about {_size(needs.disk_mb * 1e6)} of disk, and {place} has "
                f"{_size(disk.free)} free; use fewer or shorter series, or name a larger disk "
                "with report.export_root and execution.estimate_cache_dir"
            )


def _existing(path: Path) -> Path:
    return next(each for each in path.absolute().parents if each.exists())


def _device(path: Path) -> int:
    return _existing(path).stat().st_dev


def _size(size: float) -> str:
    units = ("MB", "GB", "TB", "PB")
    power = min(max(int(math.log10(max(size, 1)) // 3) - 2, 0), len(units) - 1)
    return f"{size / 1000 ** (power + 2):,.1f} {units[power]}"
