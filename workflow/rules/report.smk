TABLES = in_run("raw/metrics.csv", "tables/per_stratum_metrics.csv", "tables/leaderboard.csv")
ESTIMATES_CSV = in_run("raw/estimates.csv")
METRICS_PARQUET = in_run("raw/metrics.parquet")
WHITE_NOISE = in_run("raw/white_noise.parquet", "raw/white_noise.csv")
PAGE = in_run("html/report.html")


rule tabulate:
    """Write the CSV tables of the output contract; these are the main ones."""
    input:
        METRICS,
        RESAMPLED,
    output:
        TABLES,
    resources:
        **planned.resources(),
    run:
        session.write("tabulate")


rule export_estimates:
    """Write the estimates as CSV."""
    input:
        ESTIMATES,
    output:
        ESTIMATES_CSV,
    priority: -1  # nothing waits for it but the seal
    resources:
        **planned.resources(),
    run:
        session.write("export_estimates")


rule export_metrics:
    """Write every row of the metrics as Parquet."""
    input:
        METRICS,
        RESAMPLED,
    output:
        METRICS_PARQUET,
    priority: -1
    resources:
        **planned.resources(),
    run:
        session.write("export_metrics")


rule compare_with_noise:
    """Put white noise through the recordings' steps and estimators."""
    input:
        ESTIMATES,
    output:
        WHITE_NOISE,
    resources:
        **planned.resources(),
    run:
        session.write("compare_with_noise")


rule report:
    """Write the page, with the files of figures/ and latex/."""
    input:
        TABLES,
        WHITE_NOISE if session.study.settings.white_noise_reference else [],
    output:
        PAGE,
    threads: planned.report_threads
    resources:
        **planned.resources(),
    run:
        session.write("report", threads)


rule seal:
    """Index every file with its hash, and mark the run as finished."""
    input:
        ESTIMATES,
        PAGE,
        ESTIMATES_CSV,
        METRICS_PARQUET,
    output:
        in_run("run_summary.json", "artefacts/artefact_index.csv", "raw/artefacts.csv"),
    resources:
        **planned.resources(),
    run:
        session.write("seal")
