"""The ``precision`` block: replicates chosen by their Monte Carlo error."""

from pydantic import Field

from lrdbench.core.limits import MAX_FITS
from lrdbench.core.parameters import Positive, Settings, Text

# An error measured on fewer replicates than this is too uncertain to stop on.
LEAST_REPLICATES = 10


class Precision(Settings):
    metric: Text = Field(description="A built-in metric, or one of the manifest's.")
    mcse: Positive = Field(description="The Monte Carlo error to reach in each stratum.")
    max_replicates: int = Field(
        10_000, ge=2, le=MAX_FITS, description="The most replicates that a stratum gets."
    )
