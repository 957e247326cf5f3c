"""Tables for a paper, which compile with pdflatex."""
