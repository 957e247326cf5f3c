"""What each metric measures. Each registers where it is defined."""
