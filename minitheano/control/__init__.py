"""Control flow in a graph: `scan` in loops/, and `ifelse` in branches/."""
