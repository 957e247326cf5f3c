description: >-
  The memory of volatility, from prices: that of the absolute log returns. These are a persistent
  signal under much noise, which pulls estimators that do not allow for it towards H = 0.5.
series:
  transform: [log_return, abs]
estimators:
  - {name: LocalWhittleNoise, params: {ci_method: asymptotic}}
  - {name: LocalWhittle, params: {ci_method: asymptotic}}
  - {name: GPH, params: {ci_method: asymptotic}}
  - {name: DFA, params: {n_bootstrap: 0}}
