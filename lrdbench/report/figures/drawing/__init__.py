"""Charts as pictures. Only this package imports matplotlib, and only the violins seaborn."""
