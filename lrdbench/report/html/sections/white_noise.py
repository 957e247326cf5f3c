"""Recordings beside white noise that went through the same steps and estimators."""

from lrdbench.report.blocks import PageSection, TextCell, TextTable, quantity, whole
from lrdbench.report.views.study import Study
from lrdbench.runs import layout
from lrdbench.runs.folder import read_table

_TEXT = (
    "Filters and short scales can make even white noise look persistent. So white noise of the "
    "same length went through the same steps and estimators, and 95% of its estimates lie in the "
    "range shown. Without any memory, about 1 recording in 40 would lie above that range."
)


def white_noise(study: Study) -> PageSection:
    path = study.run.path / layout.WHITE_NOISE
    found = read_table(path) if study.outline.settings.white_noise_reference else None
    rows = [
        [
            TextCell(row.estimator_name),
            quantity(f"{row.recordings_median:.3f}", row.recordings_median),
            quantity(
                f"{row.noise_mean:.3f}",
                row.noise_mean,
                f"({row.noise_low:.3f} to {row.noise_high:.3f})",
            )
            if row.noise_series
            else TextCell(row.failure_reason),
            quantity(f"{row.recordings_above:,} of {row.recordings:,}", row.recordings_above)
            if row.noise_series
            else TextCell(""),
            whole(row.n),
            TextCell(row.steps or "none"),
        ]
        for row in (() if found is None else found.itertuples())
    ]
    columns = ["Estimator", "Recordings (median)", "White noise", "Above it", "Points", "Steps"]
    source = layout.csv_twin(layout.WHITE_NOISE)
    table = TextTable("The recordings and white noise", columns, rows, source=source)
    return PageSection("white-noise", "Beside white noise", _TEXT, [table])
