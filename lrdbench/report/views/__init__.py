"""What the results say, whatever the medium."""
