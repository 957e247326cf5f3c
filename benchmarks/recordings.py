"""Time an EEG study, from EDF files to the contrast between two groups, on an idle machine.

    python benchmarks/recordings.py [FILES]

Each of the 80 files has 64 channels of five minutes at 250 Hz, and takes 10 MB.
"""

import sys
from pathlib import Path

import edfio
import numpy as np
from campaigns import OURS
from measuring import measure, scratch

import lrdbench

RATE, SAMPLES, CHANNELS = 250, 75_000, 64


def write_recording(path: Path, hurst: float, seed: int) -> None:
    """A 10 Hz rhythm whose amplitude has long memory, under white noise."""
    rng = np.random.default_rng(seed)
    slow = lrdbench.simulate("fGn", n=SAMPLES // 125, H=hurst, seed=seed, size=CHANNELS)
    rhythm = np.exp(slow / 2).repeat(125, axis=1) * np.sin(np.arange(SAMPLES) * 20 * np.pi / RATE)
    signals = 10 * (rhythm + rng.standard_normal(rhythm.shape))
    edfio.Edf([edfio.EdfSignal(x, RATE, label=f"E{i}") for i, x in enumerate(signals)]).write(path)


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 80
    with scratch() as folder:
        for at in range(count):
            group, hurst = (("control", 0.75), ("patient", 0.7))[at % 2]
            write_recording(folder / f"sub-{at:02}_{group}.edf", hurst, at)
        files = sorted(path.name for path in folder.glob("*.edf"))
        flags = ["--preset=eeg", "--path-pattern=sub-{subject}_{condition}"]
        cost = measure(folder, OURS, "analyse", *files, *flags, memory=True)
        (page,) = folder.glob("reports/*/html/report.html")
        print(f"{count} files: {cost}; the page has {page.stat().st_size / 1e6:.1f} MB")
