"""The Hurst estimators of other Python packages.

Each is called with its defaults, on noise or on its running sum, whichever it expects. fathon and
MFDFA have no default scales, so they get the powers of two from 16 to a quarter of the length.
"""

import importlib
import warnings

import numpy as np


def scales(x):
    return 2 ** np.arange(4, int(np.log2(x.size)) - 1)


def slope(scales, fluctuations):
    return np.polyfit(np.log(scales), np.log(np.ravel(fluctuations)), 1)[0]


def fathon_dfa(fathon, x):
    profile = importlib.import_module("fathon.fathonUtils").toAggregated(x)
    return slope(*fathon.DFA(profile).computeFlucVec(scales(x)))


# The package comes before the dot. Each takes it, and a series of noise.
CALLS = {
    "nolds.dfa": lambda nolds, x: nolds.dfa(x),
    "nolds.hurst_rs": lambda nolds, x: nolds.hurst_rs(x),
    "hurst.compute_Hc": lambda hurst, x: hurst.compute_Hc(x.cumsum())[0],
    "antropy.detrended_fluctuation": lambda antropy, x: antropy.detrended_fluctuation(x),
    "antropy.higuchi_fd": lambda antropy, x: 2 - antropy.higuchi_fd(x.cumsum()),
    "neurokit2.fractal_dfa": lambda nk, x: nk.fractal_dfa(x)[0],
    "neurokit2.fractal_hurst": lambda nk, x: nk.fractal_hurst(x)[0],
    "fathon.DFA": fathon_dfa,
    "MFDFA.MFDFA": lambda package, x: slope(*package.MFDFA(x, lag=scales(x), q=2)),
    "whittlehurst.whittle": lambda package, x: package.whittle(x),
    "pyelw.LW": lambda pyelw, x: pyelw.LW().fit(x).d_hat_ + 0.5,
    "pyelw.TwoStepELW": lambda pyelw, x: pyelw.TwoStepELW().fit(x).d_hat_ + 0.5,
}


def estimate(x, call):
    warnings.simplefilter("ignore")
    package = importlib.import_module(call.partition(".")[0])
    return CALLS[call](package, x - x.mean())  # or the running sum would have a drift
