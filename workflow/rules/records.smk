SERIES = in_store("records/{part}.parquet")
RECORDS = in_run(
    "raw/records.parquet",
    "raw/records.csv",
    "raw/strata.parquet",
    "raw/truths.parquet",
    "manifest/benchmark_manifest.yaml",
)


rule materialise:
    """Simulate, contaminate and correct records, or store the user's series."""
    output:
        SERIES,
    priority: 1  # so that export_records can start early
    resources:
        **planned.resources(SERIES),
    run:
        session.run(output[0])


rule export_records:
    """Put the series, their truths, their strata and the manifest in the run folder."""
    input:
        planned.after_precision(checkpoints, planned.records),
    output:
        RECORDS,
    priority: 1  # beside the fits, not after them
    resources:
        **planned.resources(),
    run:
        session.write("export_records")
