MODEL = in_store("models/{key}.model")
CALIBRATION_TABLE = in_store("calibration/{key}.parquet")


rule train:
    """Train one learned estimator on the ml_training records."""
    output:
        MODEL,
        in_store("models/{key}.json"),
    resources:
        **planned.resources(MODEL),
        **planned.fit_slot,
    run:
        session.run(output[0])


rule calibrate:
    """Simulate one estimator's sampling distribution at one series length."""
    input:
        planned.inputs(CALIBRATION_TABLE),  # its MODEL, if it has one
    output:
        CALIBRATION_TABLE,
    resources:
        **planned.resources(CALIBRATION_TABLE),
        **planned.fit_slot,
    run:
        session.run(output[0])
