"""Metrics, aggregation, uncertainty and leaderboards: tables in, tables out."""
