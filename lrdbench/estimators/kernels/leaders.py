"""Wavelet leaders: the largest detail near each place, at its own octave or a finer one."""

import numpy as np

from lrdbench.core.arrays import Batch, Lengths, Vector
from lrdbench.estimators.kernels.wavelets import filter_bank, filter_length
from lrdbench.numerics.compiled import compiled


def leader_counts(n: int, wavelet: str) -> list[int]:
    """At octaves 1, 2 and so on, while there are any. No filter reaches past an end."""
    counts = []
    while (n := (n - filter_length(wavelet)) // 2 + 1) > 2:
        counts.append(n - 2)
    return counts


def wavelet_leaders(profile: Batch, wavelet: str, first: int, last: int) -> tuple[Batch, Lengths]:
    """The leaders of octaves ``first`` to ``last`` in turn, and the number at each.

    ``profile`` starts with a 0 that is not used. Details at octave j are the orthonormal ones
    times 2^(-j/2). A leader that rounding explains is exactly 0.
    """
    counts = np.array(leader_counts(profile.shape[1] - 1, wavelet)[first - 1 : last])
    filters = filter_bank(wavelet) / np.sqrt(2)
    # Some filters are tabulated to twelve digits only.
    residue = 4 * abs(filters[1].sum()) + 16 * np.finfo(float).eps
    rounding = residue * np.maximum(profile.max(axis=1), -profile.min(axis=1))
    return _leaders(profile, filters, first, last, int(counts.sum()), rounding), counts


@compiled
def _leaders(
    profile: Batch, filters: Batch, first: int, last: int, total: int, rounding: Vector
) -> Batch:
    taps = filters.shape[1]
    out = np.empty((len(profile), total))
    for row in range(len(profile)):
        smooth, finer, column = profile[row, 1:].copy(), np.zeros(profile.shape[1]), 0
        for octave in range(1, last + 1):
            size = (smooth.size - taps) // 2 + 1
            # With even and odd samples apart, each tap is a contiguous pass that vectorises.
            even, odd = smooth[::2].copy(), smooth[1::2].copy()
            smooth, largest = np.zeros(size), np.zeros(size)
            for tap in range(taps // 2):
                a, b = even[tap:], odd[tap:]
                low_a, low_b = filters[0, 2 * tap], filters[0, 2 * tap + 1]
                high_a, high_b = filters[1, 2 * tap], filters[1, 2 * tap + 1]
                for k in range(size):
                    smooth[k] += low_a * a[k] + low_b * b[k]
                    largest[k] += high_a * a[k] + high_b * b[k]
            children = finer[taps // 2 - 1 :]
            for k in range(size):
                largest[k] = max(abs(largest[k]), children[2 * k], children[2 * k + 1])
            finer = largest
            if octave >= first:
                for k in range(size - 2):
                    leader = max(largest[k], largest[k + 1], largest[k + 2])
                    out[row, column + k] = leader if leader > rounding[row] else 0.0
                column += size - 2
    return out
