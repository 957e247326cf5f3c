rule tabulate:
    """Write the CSV tables of the output contract; these are the main ones."""
    input:
        rules.aggregate.output,
        rules.bootstrap.output,
    output:
        in_run("raw/metrics.csv", "tables/per_stratum_metrics.csv", "tables/leaderboard.csv"),
    resources:
        **planned.resources(),
    run:
        session.write("tabulate")


rule export_estimates:
    """Write the estimates as CSV."""
    input:
        rules.collect.output,
    output:
        in_run("raw/estimates.csv"),
    priority: -1  # nothing waits for it but the seal
    resources:
        **planned.resources(),
    run:
        session.write("export_estimates")


rule export_metrics:
    """Write every row of the metrics as Parquet."""
    input:
        rules.aggregate.output,
        rules.bootstrap.output,
    output:
        in_run("raw/metrics.parquet"),
    priority: -1
    resources:
        **planned.resources(),
    run:
        session.write("export_metrics")


rule compare_with_noise:
    """Put white noise through the recordings' steps and estimators."""
    input:
        rules.collect.output,
    output:
        in_run("raw/white_noise.parquet", "raw/white_noise.csv"),
    resources:
        **planned.resources(),
    run:
        session.write("compare_with_noise")


rule report:
    """Write the page, with the files of figures/ and latex/."""
    input:
        rules.tabulate.output,
        rules.compare_with_noise.output if session.study.settings.white_noise_reference else [],
    output:
        in_run("html/report.html"),
    threads: planned.report_threads
    resources:
        **planned.resources(),
    run:
        session.write("report", threads)


rule seal:
    """Index every file with its hash, and mark the run as finished."""
    input:
        rules.collect.output,
        rules.report.output,
        rules.export_estimates.output,
        rules.export_metrics.output,
    output:
        in_run("run_summary.json", "artefacts/artefact_index.csv", "raw/artefacts.csv"),
    resources:
        **planned.resources(),
    run:
        session.write("seal")
