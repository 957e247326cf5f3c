description: >-
  The memory of a river's flow at periods from two months up, in standardised anomalies of its
  logarithm. At shorter periods the spectrum is steep, because floods recede over days and weeks.
series:
  # Unlike log, this allows days without flow.
  transform: [log_abs, {name: anomalies, params: {variance: true}}]
diagnose: {min_scale: 60d}
estimators:
  # Order 2 is blind to a straight trend.
  - {name: DFA, params: {detrend_order: 2, min_scale: 60d}}
