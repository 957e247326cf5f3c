"""Planning, the store, stages and workers: the only code that knows where files live."""
