"""The ways to put an interval around an estimate."""
