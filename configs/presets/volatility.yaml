description: >-
  The memory of volatility; from prices, that of the absolute log returns. Volatility is measured
  with noise, which pulls estimators that do not allow for it towards H = 0.5.
series:
  transform: [volatility]
estimators:
  - {name: LocalWhittleNoise, params: {ci_method: asymptotic}}
  - {name: LocalWhittle, params: {ci_method: asymptotic}}
  - {name: GPH, params: {ci_method: asymptotic}}
  - {name: DFA, params: {n_bootstrap: 0}}
