"""DFA as cardiologists and neuroscientists compute it."""

import numpy as np
import pandas as pd
import pytest
import scipy

from lrdbench import InputError, estimate, simulate


def curve(x, **params):
    found = estimate(x, "DFA", n_bootstrap=0, **params)
    scaling = found.diagnostics["scaling"]
    return found.point, dict(zip(scaling["x"], scaling["y"], strict=True))


def reference_rows(reference, method):
    table = pd.read_csv(reference / "more_values.csv").query("method == @method")
    assert len(table) >= 6
    for row in table.itertuples():
        yield row, dict(part.split("=", 1) for part in row.settings.split("; "))


@pytest.mark.parametrize("order", [0, 1, 3, 10])
@pytest.mark.parametrize("both_ends", [False, True])
@pytest.mark.parametrize("windows", ["forward", "half_overlap", "forward_strict"])
def test_each_convention_is_its_definition(windows, both_ends, order):
    x = simulate("fGn", n=300, H=0.8, seed=1)
    profile, scales = np.cumsum(x - x.mean()), [12, 25, 61, 150]
    params = {"scales": scales, "windows": windows, "both_ends": both_ends, "detrend_order": order}
    found = {a: curve(x, average=a, **params)[1] for a in ("root_mean_square", "mean_of_rms")}
    for s in scales:
        starts = {
            "forward": range(0, 301 - s, s),
            "half_overlap": range(0, 300 - s, s // 2),
            "forward_strict": range(0, 300 - s, s),
        }[windows]
        blocks = np.array(
            [y[i : i + s] for y in [profile, profile[::-1]][: 1 + both_ends] for i in starts]
        )
        _, (squares, *_) = np.polynomial.legendre.legfit(
            np.linspace(-1, 1, s), blocks.T, order, full=True
        )
        assert found["root_mean_square"][s] == pytest.approx(np.sqrt(squares.mean() / s), rel=1e-9)
        assert found["mean_of_rms"][s] == pytest.approx(np.sqrt(squares / s).mean(), rel=1e-9)


def test_every_scale_and_its_limits():
    x = simulate("fGn", n=20_000, H=0.5, seed=2)
    _, found = curve(x, min_scale=4, max_scale=16, every_scale=True)
    assert list(found) == list(range(4, 17))
    for s, fluctuation in found.items():  # exact for white noise
        assert fluctuation**2 == pytest.approx((s**2 - 4) / (15 * s), rel=0.05)
    assert "lower max_scale" in estimate(x, "DFA", every_scale=True).failure_reason
    with pytest.raises(InputError, match="more than 4,096 scales"):
        estimate(x, "DFA", every_scale=True, max_scale=10**7)
    with pytest.raises(InputError, match="leave out"):
        estimate(x, "DFA", every_scale=True, scales=[4, 5, 6])


def test_heart_rate_exponents(reference):
    beats = pd.read_csv(reference / "data" / "rr_mitdb100.csv")
    for row, settings in reference_rows(reference, "hrv_dfa"):
        x = (
            (beats.query("is_nn == 1") if row.series.endswith(":nn") else beats)
            .iloc[:, 1]
            .to_numpy()
        )
        low, high = map(int, settings["scales"].split(".."))
        found, _ = curve(
            x, min_scale=low, max_scale=high, every_scale=True, windows=settings["windows"]
        )
        # neurokit2 leaves out nearly flat windows; more_methods.md gives these tolerances.
        assert found == pytest.approx(
            row.value, abs=1e-8 if settings["windows"] == "forward" else 1e-3
        )


def test_envelope_exponents(reference):
    eeg = pd.read_csv(reference / "data" / "eeg_sleep_n3.csv").iloc[:, 1].to_numpy()
    band = np.pad(scipy.signal.firwin(103, 14.625, fs=100), 31) - scipy.signal.firwin(
        165, 7, fs=100
    )
    envelope = np.abs(scipy.signal.hilbert(np.convolve(eeg, band, "same")[100:-100], 2880))[:2800]
    for row, settings in reference_rows(reference, "envelope_dfa"):
        scales = list(map(int, settings["scales"].split()))
        alpha, found = curve(
            envelope, scales=scales, windows=settings["windows"], average=settings["average"]
        )
        assert {"alpha": alpha, "F(100)": found[100]}[row.quantity] == pytest.approx(
            row.value, rel=1e-8
        )
