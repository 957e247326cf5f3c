manifest_id: interval_coverage_costly
name: Interval coverage, costly bootstraps
description: >-
  The block bootstrap for the four estimators that interval_coverage does not resample, on the
  first 200 of its series at each H.
mode: ground_truth

source:
  type: generator_grid
  generators:
    - family: fGn
      params: {n: 1024, H: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]}
      replicates: 200

estimators:
  - name: ExactLocalWhittle
    variants: &bootstrap
      - {name: bootstrap, params: {ci_method: block_bootstrap}}
  - {name: HouPerron, variants: *bootstrap}
  - {name: TwoStepELW, variants: *bootstrap}
  - {name: ExactMLE, variants: *bootstrap}

metrics: [coverage, ci_width, ci_availability]

seeds: {global_seed: 1937}
report: {export_root: reports/methods}
