"""The ingredients of RandomProcess. Each draws its own kind and strength."""
