description: >-
  The memory of a climate series once its season is removed, and its trend with an interval that
  allows for that memory.
series:
  transform: [anomalies]
estimators:
  - LocalWhittle
  - GPH
  # Order 2 is blind to a straight trend.
  - {name: DFA, params: {detrend_order: 2}}
