# The whole workflow in one environment. From the top of a checkout:
#   conda env create -f envs/lrdbench.yaml && conda activate lrdbench && pip install --no-deps .
# Snakemake's --sdm conda would not do: `run:` rules keep Snakemake's own interpreter.
name: lrdbench
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.txt
