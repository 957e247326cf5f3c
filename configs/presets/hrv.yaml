description: >-
  Short- and long-term scaling of beat-to-beat intervals, by DFA. Ectopic beats pull alpha1 down: if
  a column marks the normal ones, add --transform keep_rows:column=NAME,equals=VALUE.
# Beats are counted, not timed.
series: {ignore_time: true}
diagnose: false
estimators:
  - name: DFA
    params: {every_scale: true}
    variants:
      - {name: alpha1, params: {min_scale: 4, max_scale: 16}}
      - {name: alpha2, params: {min_scale: 16, max_scale: 64}}
  - {name: DFACrossover, params: {min_scale: 4, max_scale: 64, every_scale: true, n_bootstrap: 0}}
metrics: [validity_rate]
