"""Users' own code: importing it, calling it, and telling one version of it from another."""
