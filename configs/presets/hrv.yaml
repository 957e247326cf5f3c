description: >-
  Short- and long-term scaling of the intervals between normal heartbeats, by DFA.
series:
  # Beats are counted, not timed.
  ignore_time: true
  transform: [normal_beats]
diagnose: false
estimators:
  - name: DFA
    params: {every_scale: true}
    variants:
      - {name: alpha1, params: {min_scale: 4, max_scale: 16}}
      - {name: alpha2, params: {min_scale: 16, max_scale: 64}}
  - {name: DFACrossover, params: {min_scale: 4, max_scale: 64, every_scale: true}}
metrics: [validity_rate]
