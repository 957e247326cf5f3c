"""A source whose chain has a splitting step, as one source for each of its windows."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from lrdbench.records.chain import Step
from lrdbench.records.sources import Observed, Simulated

S = TypeVar("S", bound=Simulated | Observed)


def windows_of(source: S) -> list[S]:
    """The source itself, if nothing splits it. Raises `InputError` if a step does not suit it."""
    chain: tuple[Step, ...] = source.transform
    spec, times = source.declared, source.times
    for at, step in enumerate(chain):
        after = step.after(spec)
        kept = step.kept(spec.n, spec.sampling_rate) if spec.n else [slice(None)]
        if step.operator.splits and spec.n:
            clock, found = times.values, []
            for part, samples in enumerate(kept):
                start, end = float(clock[samples.start]), float(clock[samples.stop - 1])
                where = {"window": part + 1, "window_start": start, "window_end": end}
                dates = {"window_date": _date(start)} if times.dated else {}
                steps = (*chain[:at], replace(step, part=part), *chain[at + 1 :])
                keys = {**where, "window_unit": times.unit, **dates}
                found.append(replace(source, transform=steps, window=keys))
            _ = found[0].spec  # the later steps must suit a window
            return found
        spec, times = after, times.take(kept[0])
    return [source]


def _date(seconds: float) -> str:
    moment = np.floor(np.float64(seconds)).astype("datetime64[s]")
    return str(moment).replace("T", " ").removesuffix(" 00:00:00") if np.isfinite(seconds) else ""
