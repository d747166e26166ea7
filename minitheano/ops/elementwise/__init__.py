"""Ops that work entry by entry. `graph/arithmetic.py` has the basic ones, such as + and exp.

functions.py    sin, sqrt, log1p and the like, each with its derivative
arithmetic.py   squares, roots and rounding
logic.py        minimum, clip, isnan and isclose
special.py      erf, gamma and other functions from statistics
identities.py   ops that return their operand, such as zero_grad
probes.py       more of those: Print, grad_clip and grad_scale
dtypes.py       which dtype a result has when the operands' dtypes differ
"""
