"""The version of the package, and of the files it writes."""

__version__ = "0.3.0"

# Carried by shards and run folders. Raise it, with a migration, when an old reader would misread.
FORMAT_VERSION = 1
