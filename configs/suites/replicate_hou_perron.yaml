manifest_id: replicate_hou_perron
name: Replication of Hou and Perron
description: >-
  Table 1 of Hou and Perron (2014): their estimator on white noise with random level shifts, and
  the plain local Whittle estimator for comparison. The clean series are the case of no shifts.
mode: stress_test

source:
  type: generator_grid
  generators:
    - family: ARFIMA
      params: {n: 1024, d: 0.0}
      replicates: 5000

contamination:
  operators:
    - name: random_level_shifts
      params: {expected_shifts: [5, 10, 20], shift_sd: 1.0, relative: false}

estimators:
  - name: HouPerron
    target_estimand: long_memory_parameter
    params: &bandwidth {m_power: 0.8, n_bootstrap: 0}
  - name: LocalWhittle
    target_estimand: long_memory_parameter
    params: *bandwidth

metrics: [bias, rmse, validity_rate]

seeds: {global_seed: 2014}
report: {export_root: reports/methods}
