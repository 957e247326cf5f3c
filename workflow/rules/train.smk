MODEL = f"{STORE}/{parts.MODELS}/" + "{key}"
CALIBRATION_TABLE = f"{STORE}/{parts.CALIBRATION}/" + "{key}.parquet"


rule train:
    """Train one learned estimator on the ml_training records."""
    output:
        MODEL + ".model",
        MODEL + ".json",
    resources:
        fit_slots=1,
        **session.resources(MODEL + ".model"),
    run:
        session.run(rule, output[0])


rule calibrate:
    """Simulate one estimator's sampling distribution at one series length."""
    input:
        session.inputs(CALIBRATION_TABLE),
    output:
        CALIBRATION_TABLE,
    resources:
        fit_slots=1,
        **session.resources(CALIBRATION_TABLE),
    run:
        session.run(rule, output[0])
