manifest_id: true_vs_apparent_memory
name: True against apparent long memory
description: Five discriminators on long memory, and on short-memory processes that imitate it.
mode: ground_truth
source:
  type: generator_grid
  generators:
    - {family: fGn, params: {H: [0.5, 0.65, 0.8], n: 2048}, replicates: 100}
    - {family: ARFIMA, params: {d: [0, 0.3], phi: [0.4, 0.8], n: 2048}, replicates: 100}
    - {family: multi_timescale, params: {tau_max: [8, 32], n: 2048}, replicates: 100}
estimators:
  - {name: ThresholdHurstDiscriminator, params: &no_intervals {n_bootstrap: 0}}
  - {name: LowFreqSpectralDiscriminator, params: *no_intervals}
  - {name: ScaleCrossoverDiscriminator, params: *no_intervals}
  - {name: ICModelSelectDiscriminator, params: *no_intervals}
  - DiagnosisDiscriminator
metrics: [roc_auc, balanced_accuracy, true_positive_rate, false_positive_rate, validity_rate, runtime]
leaderboards:
  - name: discrimination
    component_metrics: [roc_auc, balanced_accuracy]
    weights: {roc_auc: 0.5, balanced_accuracy: 0.5}
report: {export_root: reports/studies}
seeds: {global_seed: 401}
