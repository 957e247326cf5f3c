RECORD_PART = f"{STORE}/{parts.RECORDS}/" + "{part}.parquet"


rule materialise:
    """Simulate, contaminate and correct records, or store the user's series."""
    output:
        RECORD_PART,
    priority: 1  # so that export_records can start early
    resources:
        **session.resources(RECORD_PART),
    run:
        session.run(rule, output[0])


rule export_records:
    """Put the series, their truths, their strata and the manifest in the run folder."""
    input:
        session.after(checkpoints.precision, session.records),
    output:
        session.in_run(layout.RECORDS, layout.csv_twin(layout.RECORDS), layout.STRATA),
        session.in_run(layout.MANIFEST),
        session.required("raw/truths"),
    priority: 1  # beside the fits, not after them
    resources:
        **session.resources(),
    run:
        session.write(rule)
