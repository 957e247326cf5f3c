"""Stands in for a download or an instrument: two gauges, one more persistent than the other."""

import pandas as pd

import lrdbench

gauges = {"north": 0.6, "south": 0.85}
flows = {name: lrdbench.simulate("fGn", n=1024, H=H, seed=1) for name, H in gauges.items()}
pd.DataFrame(flows).to_csv(snakemake.output[0], index=False)
