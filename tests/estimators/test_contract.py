import numpy as np
import pytest

from lrdbench import Estimate
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.estimators.configured import configure
from lrdbench.estimators.contract import check_contract
from lrdbench.estimators.plugins import wrap
from lrdbench.estimators.registry import ESTIMATORS


def breaches(method, **params):
    checks = check_contract(configure(method, params))
    return {check.name: check.detail for check in checks if not check.passed}


@pytest.mark.parametrize("name", [m.name for m in ESTIMATORS if not m.learner or m.learner.shipped])
def test_every_estimator_keeps_the_contract(name):
    assert breaches(ESTIMATORS[name]) == {}


def test_parameters_that_need_a_long_series_are_given_one():
    assert breaches(ESTIMATORS["DFA"], scales=[16, 64, 256, 1500], ci_method="calibrated") == {}


def two_scales(x):
    if x.size < 64:
        raise ValueError("needs at least 64 points")
    return unguarded(x)


def unguarded(x, block=8):
    sums = x[: x.size // block * block].reshape(-1, block).sum(axis=1)
    return np.log(sums.var() / x.var()) / np.log(block) / 2


def test_a_sound_plugin_passes_every_check():
    checks = check_contract(configure(wrap(two_scales, "mine"), {}))
    assert [check.passed for check in checks] == [True] * 11


def test_recovery_is_judged_on_the_declared_scale_and_kind():
    assert breaches(wrap(lambda x: two_scales(x) - 0.5, "d", Estimand.D)) == {}
    assert (
        breaches(wrap(lambda x: two_scales(np.diff(x, prepend=x[0])), "p", takes=Kind.PATH)) == {}
    )


def centres_in_place(x):
    x -= x.mean()
    return two_scales(x)


def asks_for_too_little(x):
    if x.size < 100:
        raise ValueError("needs at least 64 points")
    return unguarded(x)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (centres_in_place, {"input untouched"}),
        (asks_for_too_little, {"short input refused"}),
        (
            lambda x: unguarded(x, min(8, x.size - 1)) if x.size > 8 else 0.5,
            {"short input refused"},
        ),
        (lambda x: two_scales(x) + 1e-7 * x.mean() / x.std(), {"unchanged by offset"}),
        (lambda x: two_scales(x) * x.std() / (x.std() + 1e-12), {"unchanged by units"}),
        (lambda x: two_scales(x) - 0.5, {"recovers H on fGn", "recovers H on fBm"}),
        (lambda x: np.clip(two_scales(x), 0.1, 0.9), {"never clips silently"}),
    ],
)
def test_each_fault_fails_its_own_check(function, expected):
    assert set(breaches(wrap(function, "faulty"))) == expected


@pytest.mark.parametrize("states", ["stderr", "ci"])
@pytest.mark.parametrize("factor", [0.1, 1, 10])
def test_a_stated_error_must_be_near_the_true_one(states, factor):
    def log_periodogram(x, m=40):
        if x.size < 128:
            raise ValueError("needs at least 128 points")
        z = -2 * np.log(np.arange(1, m + 1))
        point = 0.5 + np.polyfit(z, np.log(abs(np.fft.rfft(x)[1 : m + 1]) ** 2), 1)[0]
        error = factor * np.pi / np.sqrt(6 * m * z.var())  # Geweke and Porter-Hudak's
        stated = {"stderr": error, "ci": (point - 1.96 * error, point + 1.96 * error)}
        return Estimate(point, **{states: stated[states]})

    failed = "stated error matches the spread" in breaches(wrap(log_periodogram, "mine"))
    assert failed == (factor != 1)


def test_hidden_randomness_is_found():
    rng = np.random.default_rng(0)
    found = breaches(wrap(lambda x: two_scales(x) + 1e-9 * rng.normal(), "noisy"))
    assert set(found) == {"repeatable", "batch equals one at a time"}


def test_a_plugin_that_always_raises_gets_its_error_back():
    assert "ZeroDivisionError" in breaches(wrap(lambda x: 1 // 0, "broken"))["repeatable"]
