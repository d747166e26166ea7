"""Ops that work entry by entry, and the rules for their dtypes."""
