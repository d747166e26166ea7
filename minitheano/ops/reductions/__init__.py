"""Ops that work along axes: sums, extremes, running totals and sorting."""
