"""What a user's function costs beside the built-in whose mathematics it calls, in CPU time.

python benchmarks/own_code.py
"""

import time
from collections.abc import Callable

import lrdbench
from lrdbench.core.estimands import Kind
from lrdbench.estimators.configured import configure
from lrdbench.estimators.fitting import fit_batch
from lrdbench.estimators.plugins import wrap
from lrdbench.estimators.registry import ESTIMATORS, Method

X = lrdbench.simulate("fGn", n=1024, H=0.7, seed=1, size=4096)
ROUNDS = 7


def seconds(method: Method) -> float:
    estimator, times = configure(method, {"n_bootstrap": 0}), []
    for _ in range(ROUNDS):
        started = time.process_time()
        assert not fit_batch(estimator, X, kind=Kind.NOISE, seeds=range(len(X))).failures
        times.append(time.process_time() - started)
    return min(times)


def wrappers(name: str) -> dict[str, tuple[Callable, bool]]:
    kernel = ESTIMATORS[name].function
    return {
        "batched, calling the kernel": (lambda x: kernel(x).point, True),
        "batched, calling estimate_batch": (
            lambda x: lrdbench.estimate_batch(x, name, n_bootstrap=0)["point"],
            True,
        ),
        "one series at a time": (lambda x: kernel(x[None]).point[0], False),
    }


if __name__ == "__main__":
    for name in ("GPH", "DFA", "WhittleFGN"):
        built_in = seconds(ESTIMATORS[name])
        print(f"{name}: {built_in / len(X) * 1e6:.1f} microseconds a series")
        for label, (function, batched) in wrappers(name).items():
            ratio = seconds(wrap(function, "mine", batched=batched)) / built_in
            print(f"  {label}: {ratio:.2f} times that")
