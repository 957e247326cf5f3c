"""`DFACrossover`, against the exact fluctuation function of Gaussian processes."""

import numpy as np
import pandas as pd
import pytest
import scipy

from lrdbench import InputError, estimate, estimate_batch, simulate

SCALES = np.unique(np.geomspace(4, 400, 24).round().astype(int))


def expected_log_fluctuation(autocovariance):
    logs = []
    for s in SCALES:
        profile = scipy.linalg.toeplitz(autocovariance(np.arange(s))).cumsum(0).cumsum(1)
        line = np.vander(np.arange(s), 2)
        logs.append(np.log(np.trace(profile - line @ np.linalg.pinv(line) @ profile) / s) / 2)
    return np.array(logs)


def broken_line(logs):
    u = np.log(SCALES)
    root, fits = np.sqrt(np.gradient(u)), []
    for place in np.linspace(u[1], u[-2], 500):
        design = np.column_stack(
            [np.ones(u.size), np.minimum(u - place, 0), np.maximum(u - place, 0)]
        )
        (_, below, above), misfit, *_ = np.linalg.lstsq(design * root[:, None], logs * root)
        fits.append((misfit[0], np.exp(place), below, above))
    return min(fits)[1:]


@pytest.mark.parametrize(("phi", "noise"), [(0.6, 0), (0.9, 0), (0.998, 1)])
def test_it_finds_the_bend_of_the_exact_curve(phi, noise):
    x = simulate("ARFIMA", n=2**15, d=0, phi=phi, seed=1, size=8) * np.sqrt(1 - phi**2)
    x += noise * simulate("fGn", n=2**15, H=0.5, seed=2, size=8)
    logs = expected_log_fluctuation(lambda k: phi**k + (k == 0) * noise**2)
    place, below, above = broken_line(logs)
    fits = estimate_batch(x, "DFACrossover", scales=SCALES)
    slopes = pd.DataFrame(fits["diagnostics"].tolist())
    assert fits["valid"].all()
    assert fits["point"].mean() == pytest.approx(place, rel=0.1)
    assert slopes["slope_below"].mean() == pytest.approx(below, abs=0.02)
    assert slopes["slope_above"].mean() == pytest.approx(above, abs=0.04)


@pytest.mark.parametrize(("family", "H"), [("fGn", 0.3), ("fGn", 0.5), ("fGn", 0.9), ("fBm", 0.4)])
def test_one_power_law_has_no_crossover(family, H):
    fits = estimate_batch(simulate(family, n=2000, H=H, seed=3, size=200), "DFACrossover")
    # 5%, plus three standard errors of these series and of the simulated ones.
    assert fits["valid"].mean() <= 0.115
    assert fits["failure_reason"].dropna().str.startswith("no_crossover").all()


def test_too_few_scales_are_refused():
    x = simulate("fGn", n=2000, H=0.5, seed=0)
    for params in ({"scales": [4, 8, 16, 32]}, {"max_scale": 9}):
        with pytest.raises(InputError, match="8"):
            estimate(x, "DFACrossover", **params)
