"""What the results say, independent of the output format (HTML, LaTeX or the terminal)."""
