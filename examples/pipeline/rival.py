"""Runs in envs/hurst.yaml, which has no lrdbench."""

import hurst


def rescaled_range(x):
    return hurst.compute_Hc(x, kind="change", simplified=False)[0]
