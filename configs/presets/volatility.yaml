description: >-
  The memory of volatility; from prices, that of the absolute log returns. Volatility is measured
  with noise, which pulls estimators that do not allow for it towards H = 0.5.
series:
  transform: [volatility]
estimators:
  - LocalWhittleNoise
  - LocalWhittle
  - GPH
  - DFA
