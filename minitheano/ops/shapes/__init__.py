"""Ops that make, move, join and index entries without doing arithmetic on them."""
