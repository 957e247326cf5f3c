"""The link to Snakemake, and the worker processes that its jobs feed."""
