"""Run the suites behind docs/evidence.md#accuracy, and print their tables.

    python benchmarks/accuracy.py [SUITE ...]

Runs go under reports/ in the working directory, and are reused.
"""

import sys

import numpy as np
import pandas as pd

import lrdbench

NAME = "estimator_name"
# Bias and standard deviation of d, as transcribed for the pyelw package.
SHIMOTSU_PHILLIPS = {
    "ExactLocalWhittle": {
        -0.7: (-0.0024, 0.0787),
        -0.3: (-0.0033, 0.0777),
        0.0: (-0.0029, 0.0784),
        0.3: (-0.0020, 0.0782),
        0.7: (-0.0017, 0.0777),
        1.3: (-0.0014, 0.0781),
    },
    "LocalWhittle": {
        -0.7: (0.0353, 0.0885),
        -0.3: (-0.0027, 0.0781),
        0.0: (-0.0075, 0.0781),
        0.3: (-0.0066, 0.0785),
        0.7: (0.0099, 0.0812),
        1.3: (-0.2108, 0.0982),
    },
}
# Bias and RMSE of d by the expected number of shifts, from 500 replications; the same source.
HOU_PERRON = {0: (-0.006, 0.037), 5: (0.003, 0.068), 10: (-0.004, 0.071), 20: (0.001, 0.078)}


def results(suite: str, key: str) -> pd.DataFrame:
    """A row for each estimator and value of the key; columns are (value or mcse, metric)."""
    rows = lrdbench.BenchmarkRunner().run(suite).metrics.aggregate.query("stratum >= 0")
    rows = rows.astype({NAME: str, "metric_name": str}).fillna({key: 0})
    table = rows.pivot(index=[NAME, key], columns="metric_name", values=["value", "mcse"])
    return table.loc[list(rows[NAME].unique())]


def show(table: pd.DataFrame) -> None:
    table = table.reset_index().fillna("").rename(columns={NAME: "Estimator"})
    for cells in (table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)):
        print(f"| {' | '.join(map(str, cells))} |")
    print()


def wide(values: pd.Series, key: str) -> pd.DataFrame:
    return values.rename(None).unstack(sort=False).add_prefix(f"{key} = ")


def percent_covered(table: pd.DataFrame) -> pd.Series:
    """Of all series: one without an interval counts as a miss."""
    return 100 * table["value", "coverage"] * table["value", "ci_availability"]


def efficiency_fgn() -> None:
    table = results("efficiency_fgn", "H")
    show(wide((table["value", "efficiency"] ** -0.5).map("{:.2f}".format), "H"))


def interval_coverage() -> None:
    table = pd.concat([results(f"interval_coverage{end}", "H") for end in ("", "_costly")])
    covered = percent_covered(table).groupby(NAME, sort=False).agg(["min", "max"])
    cells = covered.apply(lambda row: f"{row['min']:.1f} to {row['max']:.1f}", axis=1)
    cells.index = cells.index.str.split("::", expand=True).set_names([NAME, None])
    widths = table["value", "ci_width"].groupby(NAME).mean()
    shown = cells.unstack(sort=False)
    shown["calibrated width"] = [f"{widths[f'{name}::calibrated']:.2f}" for name in shown.index]
    show(shown)
    calibrated = percent_covered(table).filter(like="::calibrated")
    print("Outside 93 to 97:", calibrated[~calibrated.round(6).between(93, 97)].round(2).to_dict())


def interval_coverage_ar1() -> None:
    show(wide(percent_covered(results("interval_coverage_ar1", "phi")).round().astype(int), "phi"))


def replicate_shimotsu_phillips() -> None:
    table = results("replicate_shimotsu_phillips", "d")
    bias = table["value", "bias"]
    spread = np.sqrt(table["value", "rmse"] ** 2 - bias**2)
    paper = np.array([SHIMOTSU_PHILLIPS[name][d] for name, d in table.index])
    columns = {"Bias": bias, "Paper": paper[:, 0], "SD": spread, "Paper's SD": paper[:, 1]}
    show(pd.DataFrame(columns).map("{:.4f}".format))


def replicate_hou_perron() -> None:
    table = results("replicate_hou_perron", "expected_shifts")["value"]
    ours, paper = table.loc["HouPerron"], np.array(list(HOU_PERRON.values()))
    columns = {"Bias": ours["bias"], "Paper": paper[:, 0], "RMSE": ours["rmse"]}
    columns |= {
        "Paper's RMSE": paper[:, 1],
        "LocalWhittle's bias": table.loc["LocalWhittle"]["bias"],
    }
    show(pd.DataFrame(columns).map("{:.3f}".format))


TABLES = (
    efficiency_fgn,
    interval_coverage,
    interval_coverage_ar1,
    replicate_shimotsu_phillips,
    replicate_hou_perron,
)

if __name__ == "__main__":
    for make in TABLES:
        if make.__name__ in sys.argv or len(sys.argv) == 1:
            print(f"\n{make.__name__}\n")
            make()
