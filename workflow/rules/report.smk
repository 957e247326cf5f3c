rule tabulate:
    """Write the CSV tables of the output contract."""
    input:
        rules.bootstrap.output,
    output:
        session.in_run(layout.METRICS, layout.csv_twin(layout.METRICS)),
        session.required("tables/"),
    resources:
        **session.needs(run_folder.cost),
    run:
        session.write(rule, run_folder.tabulate)


rule report:
    """Draw the figures, and write the LaTeX tables and the HTML report."""
    input:
        rules.tabulate.output,
    output:
        session.in_run(layout.REPORT),
    resources:
        **session.needs(run_folder.cost),
    run:
        session.write(rule, run_folder.report)


rule seal:
    """Index every file with its hash, and mark the run as finished."""
    input:
        rules.report.output,
    output:
        session.in_run(layout.SUMMARY, layout.INDEX, layout.csv_twin(layout.ARTEFACTS)),
    resources:
        **session.needs(run_folder.cost),
    run:
        session.write(rule, run_folder.seal)
