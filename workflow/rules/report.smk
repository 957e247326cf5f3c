rule tabulate:
    """Write the CSV tables of the output contract."""
    input:
        rules.aggregate.output,
        rules.bootstrap.output,
    output:
        session.in_run(layout.csv_twin(layout.METRICS)),
        session.required("tables/"),
    resources:
        **session.resources(),
    run:
        session.write(rule)


rule export_estimates:
    """Write the estimates as CSV."""
    input:
        rules.collect.output,
    output:
        session.in_run(layout.csv_twin(layout.ESTIMATES)),
    priority: -1  # nothing waits for it but the seal
    resources:
        **session.resources(),
    run:
        session.write(rule)


rule export_metrics:
    """Write every row of the metrics as Parquet."""
    input:
        rules.aggregate.output,
        rules.bootstrap.output,
    output:
        session.in_run(layout.METRICS),
    priority: -1
    resources:
        **session.resources(),
    run:
        session.write(rule)


rule compare_with_noise:
    """Put white noise through the recordings' steps and estimators."""
    input:
        rules.collect.output,
    output:
        session.in_run(layout.WHITE_NOISE, layout.csv_twin(layout.WHITE_NOISE)),
    resources:
        **session.resources(),
    run:
        session.write(rule)


rule report:
    """Draw the figures, and write the LaTeX tables and the HTML report."""
    input:
        rules.tabulate.output,
        rules.compare_with_noise.output if session.campaign.manifest.settings.white_noise_reference else [],
    output:
        session.in_run(layout.REPORT),
    threads: session.report_threads
    resources:
        **session.resources(),
    run:
        session.write(rule, threads)


rule seal:
    """Index every file with its hash, and mark the run as finished."""
    input:
        rules.report.output,
        rules.export_estimates.output,
        rules.export_metrics.output,
    output:
        session.in_run(layout.SUMMARY, layout.INDEX, layout.csv_twin(layout.ARTEFACTS)),
    resources:
        **session.resources(),
    run:
        session.write(rule)
