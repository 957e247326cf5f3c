"""The store: a cache of series and results, in files that are named by hashes.

Terms such as cell, span, part and shard are in the glossary of ``docs/architecture.md``.
"""
