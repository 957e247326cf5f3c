"""The figures. Each registers where it is defined."""
