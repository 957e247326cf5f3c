description: >-
  Long-range correlations in the amplitude of the alpha band, by DFA from 2 to 30 s. Filtering alone
  lifts the exponent above 0.5, so compare it with that of white noise.
series:
  signal_type: eeg
  transform:
    - {name: band_envelope, params: {low: 8, high: 13}}
    # The envelope is smooth, so this loses nothing at these scales and saves most of the disk.
    - {name: aggregate, params: {block: 0.04s}}
diagnose: false
white_noise_reference: 200
estimators:
  - name: DFA
    # The filter is 1.65 s long.
    params:
      {min_scale: 2s, max_scale: 30s, windows: half_overlap, average: mean_of_rms}
metrics: [validity_rate]
