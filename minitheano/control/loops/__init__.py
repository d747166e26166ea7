"""`scan` and its kin: the loop op, its gradient and its code."""
