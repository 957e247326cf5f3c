"""The content-addressed store: its files, their spans, its lock and cleaning."""
