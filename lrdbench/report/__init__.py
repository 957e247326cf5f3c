"""Tables to CSV, HTML, LaTeX and figures."""
