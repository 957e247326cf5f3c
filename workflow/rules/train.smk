MODEL = f"{STORE}/{store.MODELS}/" + "{key}"
CALIBRATION_TABLE = f"{STORE}/{store.CALIBRATION}/" + "{key}.parquet"


rule train:
    """Train one learned estimator on the ml_training records."""
    output:
        MODEL + ".model",
        MODEL + ".json",
    resources:
        fit_slots=1,
        **session.needs(MODEL),
    run:
        session.run("train", output[0])


rule calibrate:
    """Simulate one estimator's sampling distribution at one series length."""
    input:
        session.table_inputs,
    output:
        CALIBRATION_TABLE,
    resources:
        fit_slots=1,
        **session.needs(CALIBRATION_TABLE),
    run:
        session.run("calibrate", output[0])
