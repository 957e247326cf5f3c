# `fit` applies one estimator to one record, or to a range of records in a large campaign. Each
# other stage, such as `diagnose` or `rescale`, gets a rule of the same shape.
for stage in stage_classes():
    SHARD = f"{STORE}/{stage.kind}/" + "{key}/{part}.parquet"

    rule:
        name:
            stage.rule
        input:
            session.inputs(SHARD),
        output:
            SHARD,
        resources:
            fit_slots=1,
            **session.resources(SHARD),
        run:
            session.run(rule, output[0])


rule publish:
    """With cache_read off, add this run's results to the shared store."""
    input:
        session.after(checkpoints.precision, session.results),
    output:
        str(session.campaign.published),
    localrule: True
    run:
        session.write(rule)
