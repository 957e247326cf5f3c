"""Products of stacked matrices and vectors. NumPy has its own only from 2.2, which Colab lacks."""

import numpy as np


def matvec(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]


def vecmat(vectors: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    return (vectors[..., None, :] @ matrices)[..., 0, :]
