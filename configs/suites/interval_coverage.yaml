manifest_id: interval_coverage
name: Interval coverage
description: How often 95% intervals hold the true H of exact fGn, for every classical estimator.
mode: ground_truth

source:
  type: generator_grid
  generators:
    - family: fGn
      params: {n: 1024, H: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]}
      replicates: 2000

estimators:
  - name: RS
    variants: &without_stderr
      - &calibrated {name: calibrated, params: {ci_method: calibrated}}
      - &bootstrap {name: bootstrap, params: {ci_method: block_bootstrap}}
  - {name: DFA, variants: *without_stderr}
  - {name: DMA, variants: *without_stderr}
  - {name: AbsoluteMoment, variants: *without_stderr}
  - {name: Variance, variants: *without_stderr}
  - {name: VarianceResidual, variants: *without_stderr}
  - {name: Higuchi, variants: *without_stderr}
  - {name: GHE, variants: *without_stderr}
  - {name: WaveletOLS, variants: *without_stderr}
  - {name: WaveletAbryVeitch, variants: *without_stderr}
  - {name: WaveletBardet, variants: *without_stderr}
  - {name: WaveletWhittle, variants: *without_stderr}
  - {name: WaveletJensen, variants: *without_stderr}
  - name: WaveletVeitchAbry
    variants: &with_stderr
      - *calibrated
      - *bootstrap
      - &asymptotic {name: asymptotic, params: {ci_method: asymptotic}}
  - {name: GPH, variants: *with_stderr}
  - {name: Periodogram, variants: *with_stderr}
  - {name: PeriodogramBeta, variants: *with_stderr}
  - {name: WhittleMLE, variants: *with_stderr}
  - {name: ModifiedLocalWhittle, variants: *with_stderr}
  - {name: LocalWhittle, variants: *with_stderr}
  - {name: WhittleFGN, variants: *with_stderr}
  - {name: WhittleARFIMA, variants: *with_stderr}
  # Resampling these would take an hour, so interval_coverage_costly does it on fewer series.
  - {name: HouPerron, variants: [*calibrated, *asymptotic]}
  - {name: ExactLocalWhittle, variants: [*calibrated, *asymptotic]}
  - {name: TwoStepELW, variants: [*calibrated, *asymptotic]}
  - {name: ExactMLE, variants: [*calibrated, *asymptotic]}

metrics: [coverage, ci_width, ci_availability]

seeds: {global_seed: 1937}
report: {export_root: reports/methods}
