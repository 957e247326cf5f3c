manifest_id: smoke_observational
name: Smoke test, real series
description: "Four estimators on three public-domain series: Nile flow, sunspots and El Niño."
mode: observational
source:
  type: csv_series_index
  series:
    # data/README.md credits the sources.
    - {path: data/nile_flow.csv, value_column: volume, time_column: year}
    - {path: data/sunspots.csv, value_column: sunspots, time_column: year}
    - {path: data/el_nino.csv, value_column: temperature, time_column: month}
estimators: [RS, DFA, DMA, GPH]
metrics: [validity_rate, instability, ci_width, runtime, pairwise_estimator_disagreement]
leaderboards:
  - name: stability
    component_metrics: [instability, validity_rate]
    weights: {instability: 0.5, validity_rate: 0.5}
