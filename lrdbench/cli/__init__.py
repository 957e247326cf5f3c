"""The lrdbench command."""
