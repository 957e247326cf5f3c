"""Running a manifest: planning the work, doing the jobs, and the link to Snakemake.

Terms such as cell, span, stage and shard are in the glossary of ``docs/architecture.md``.
"""
