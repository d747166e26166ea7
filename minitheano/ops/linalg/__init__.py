"""Linear algebra: products, and functions of a matrix."""
