"""How far three treatments of gaps move estimates of H from their mean on the whole series."""

import itertools

import numpy as np

import lrdbench

N = 1024
NAMES = [
    *("RS", "DMA", "Variance", "Higuchi", "GHE", "WaveletOLS", "WaveletVeitchAbry"),
    *("GPH", "LocalWhittle", "HouPerron"),
]
TREATMENTS = {
    "close up": lambda x, seen: x[:, seen],
    "fill with the mean": lambda x, seen: np.where(seen, x, x[:, seen].mean(axis=1, keepdims=True)),
    "fill with lines": lambda x, seen: [
        np.interp(range(N), np.flatnonzero(seen), row[seen]) for row in x
    ],
}


def means(x: np.ndarray) -> np.ndarray:
    options = {"n_bootstrap": 0, "kind": "noise", "na_values": []}
    return np.array([lrdbench.estimate_batch(x, name, **options).point.mean() for name in NAMES])


def main() -> None:
    rng = np.random.default_rng(0)
    masks = rng.random(N) > 0.1, rng.random(N) > 0.3, np.repeat(rng.random(32) > 0.3, 32)
    series = [lrdbench.simulate("fGn", n=N, H=H, seed=1, size=100) for H in (0.3, 0.5, 0.8)]
    for name, treat in TREATMENTS.items():
        cases = itertools.product(series, masks)
        shifts = np.abs([means(treat(x, seen)) - means(x) for x, seen in cases])
        print(f"{name}: {shifts.mean():.3f} on average; {np.mean(shifts <= 0.03):.0%} within 0.03")


if __name__ == "__main__":
    main()
