manifest_id: size_and_power
name: Size and power of tests for long memory
description: >
  Four tests of short memory, and Qu's test of true long memory, on fractional noise with and
  without short-range dependence, and on two processes whose level shifts imitate long memory.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - family: ARFIMA
      params: {n: [512, 2048], d: [-0.2, 0, 0.1, 0.2, 0.3, 0.4], phi: [0, 0.5]}
      replicates: 500
    - family: MarkovSwitching
      params: {n: [512, 2048]}
      replicates: 500
    - family: STOPBREAK
      params: {n: [512, 2048]}
      replicates: 500
estimators:
  - Lo
  - KPSS
  - VS
  - LobatoRobinson
  - name: Qu
    params: {epsilon: 0.05}
    variants:
      - {name: plain}
      - {name: prewhitened, params: {prewhiten: true}}
metrics:
  - {name: rejection_rate, alpha: [0.01, 0.05]}
  - validity_rate
report:
  formats: [html, csv, latex]
