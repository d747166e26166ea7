"""`ifelse`: its op, its gradient and its code."""
