"""All guessing about a file is in this package, and its result is keys.

Each stage fills only the keys that the entry leaves open, and the next looks at what they read.
"""
