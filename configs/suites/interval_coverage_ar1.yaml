manifest_id: interval_coverage_ar1
name: Interval coverage under AR(1) dependence
description: >-
  Intervals calibrated on ARFIMA(0,d,0), when the series also has an AR(1) term. The calibration
  model is right only at phi = 0.
mode: ground_truth

source:
  type: generator_grid
  generators:
    - family: ARFIMA
      params: {n: 1024, d: 0.2, phi: [0.0, 0.2, 0.5, 0.8]}
      replicates: 2000

estimators:
  - {name: RS, params: &calibrated {ci_method: calibrated, calibration_model: arfima}}
  - {name: DFA, params: *calibrated}
  - {name: GPH, params: *calibrated}
  - {name: LocalWhittle, params: *calibrated}
  - name: WhittleARFIMA
    variants:
      - {name: calibrated, params: *calibrated}
      - {name: ar1_asymptotic, params: {p: 1, ci_method: asymptotic}}

metrics: [coverage, ci_width, ci_availability, bias]

seeds: {global_seed: 1993}
report: {export_root: reports/methods}
