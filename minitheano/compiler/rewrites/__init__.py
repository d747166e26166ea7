"""Rewrites: replace parts of a graph with equal ones that are steadier or cheaper."""
