"""The estimator that is shown beside a verdict."""

SECOND_OPINION = "NeuralPosterior"
_OUT_OF_ITS_DEPTH = ("memory_outside_training_range", "unlike_training_series")


def stands(warnings: str | None) -> bool:
    """Whether to show the estimate: no warning says that the series is unlike its training data."""
    return not any(code in str(warnings) for code in _OUT_OF_ITS_DEPTH)
