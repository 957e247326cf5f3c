"""Series: simulated, contaminated, corrected, or read from users' files."""
