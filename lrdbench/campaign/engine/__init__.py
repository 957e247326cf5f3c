"""The link to Snakemake, and what a run prints."""
