"""Normal intervals from an estimator's own standard error."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from lrdbench.core.arrays import Vector
from lrdbench.estimators.intervals.bounds import Bounds


def asymptotic(point: Vector, stderr: Vector, levels: Sequence[float]) -> Bounds:
    half_width = np.outer(stderr, [NormalDist().inv_cdf((1 + level) / 2) for level in levels])
    return Bounds(point[:, None] - half_width, point[:, None] + half_width)
