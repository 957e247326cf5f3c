simulation:
  manifest_id: simulation
  name: Simulation
  mode: ground_truth
  source:
    type: generator_grid
    generators:
      - {family: fGn, params: {H: [0.5, 0.6, 0.7, 0.8, 0.9], n: 1024}, replicates: 40}
  estimators: &estimators
    - {name: DFA, params: {n_bootstrap: 0}}
    - {name: Rival, function: "rival.py:rescaled_range", conda: envs/hurst.yaml, params: {n_bootstrap: 0}}
  metrics: [bias, rmse]
  report: {export_root: results}

recordings:
  manifest_id: recordings
  name: Recordings
  mode: observational
  source:
    type: csv_series_index
    series:
      - {path: results/flow.csv, value_columns: [north, south]}
  estimators: *estimators
  metrics: [validity_rate]
  report: {export_root: results}
