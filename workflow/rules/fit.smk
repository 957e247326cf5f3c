# `fit` writes fits/: one estimator on one record, or on a range of records in a large campaign.
# Each other stage gets a rule of the same shape, as `diagnose` and `rescale` do.
for stage in stage_classes():
    SHARD = in_store(f"{stage.kind}/{{key}}/{{part}}.parquet")

    rule:
        name:
            stage.rule
        input:
            planned.inputs(SHARD),  # its SERIES, and any MODEL or CALIBRATION_TABLE
        output:
            SHARD,
        resources:
            **planned.resources(SHARD),
            **planned.fit_slot,
        run:
            session.run(output[0])


rule publish:
    """Add the results in a private store to the shared one."""
    input:
        planned.after_precision(checkpoints, planned.results),
    output:
        in_store("published"),
    localrule: True
    run:
        session.write("publish")
