"""Metrics, aggregation, uncertainty and leaderboards: tables in, tables out.

Terms such as stratum, unit and loss are in the glossary of ``docs/architecture.md``.
"""
