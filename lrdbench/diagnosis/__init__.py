"""Whether a series has long memory, how much, and how sure that is."""
