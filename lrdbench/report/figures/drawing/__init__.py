"""Charts as pictures. Only this package imports matplotlib and seaborn."""
