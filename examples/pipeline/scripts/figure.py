"""Each estimator's range of estimates at each true H, with a line for each recording."""

import seaborn as sns

import lrdbench

simulated = lrdbench.load_run(snakemake.input.simulation[0]).fits
recorded = lrdbench.load_run(snakemake.input.recordings[0]).estimates

grid = sns.relplot(
    simulated, x="H", y="point", col="estimator_name", kind="line", errorbar=("pi", 95), height=3
)
for row in recorded.itertuples():
    panel = grid.axes_dict[row.estimator_name]
    panel.axhline(row.point, color="black", linestyle=":")
    panel.annotate(row.record_id, (0.5, row.point), va="bottom")
grid.set_axis_labels("True H", "Estimate").set_titles("{col_name}")
grid.savefig(snakemake.output[0], dpi=150)
