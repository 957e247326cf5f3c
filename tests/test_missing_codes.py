import numpy as np
import pytest

from lrdbench.core.errors import InputError
from lrdbench.core.missing_codes import find_codes, mask_missing_codes, mask_missing_codes_by_row

RNG = np.random.default_rng(0)
NOISE = RNG.standard_normal(1000)


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (NOISE, [-9999] * 30),
        (NOISE, [-99]),
        (NOISE[:20], [-999]),
        (NOISE, [-9999, -999, 9.96921e36]),
        (NOISE, [float(np.float32(-99.99))]),
        (NOISE, [-1.7976931348623157e308]),
        (np.abs(NOISE) * 1000, [-99]),
        (7000 + 100 * NOISE, [-99999]),
        (RNG.integers(0, 360, 700), [999]),
        (RNG.gamma(4, 0.4, 120).round(2), [99] * 600),
        (RNG.geometric(0.02, 2000) - 1, [-1] * 30),
        (RNG.poisson(70, 500), [-1] * 5),
        (np.maximum(10 * NOISE, 0).round(1), [-9.9] * 2),
        ([], [99] * 50),
    ],
)
def test_a_code_becomes_a_gap_and_is_named(real, codes):
    given = np.r_[real, codes].astype(float)
    values, sentence = mask_missing_codes(given)
    np.testing.assert_array_equal(values, np.r_[real, np.full(len(codes), np.nan)])
    assert f"first at index {len(real)}" in sentence
    assert np.isfinite(given).all()


@pytest.mark.parametrize(
    "real",
    [
        np.r_[np.minimum(RNG.zipf(2.3, 1000), 45), 99],
        np.r_[np.clip(4 * RNG.standard_t(3, 2000), -40, 40).round(2), -99],
        np.minimum(85 + 10 * NOISE, 99).round(),
        np.clip(20000 * NOISE, -32768, 32767).round(),
        np.maximum(8 + 3 * NOISE, -1).round(),
        RNG.integers(-1, 2, 500),
        np.sign(NOISE),
        np.where(NOISE > 0, 32767, -32768),
        np.where(NOISE > 0, 65535, 0),
        np.r_[np.zeros(1000), 1, 3, 12, 99],
        99.99 + np.arange(100),
    ],
)
def test_real_values_stay(real):
    assert find_codes(real.astype(float)) == []


def test_heavy_tailed_counts_whose_largest_is_99_keep_it():
    counts = np.random.default_rng(1).zipf(2.5, (20_000, 300)).astype(float)
    topped = counts[counts.max(axis=1) == 99]
    assert len(topped) > 20
    assert mask_missing_codes_by_row(topped)[1] == {}


def test_na_values_names_the_codes_or_declines():
    given = np.array([[1, 2, 0, -9999, 3.0], [1, 2, 3, 4, 5]])
    assert mask_missing_codes_by_row(given, [])[0] is given
    masked, sentences = mask_missing_codes_by_row(given, [0])
    assert np.argwhere(np.isnan(masked)).tolist() == [[0, 2]]
    assert list(sentences) == [0]
    with pytest.raises(InputError, match="na_values"):
        mask_missing_codes_by_row(given, "x")
