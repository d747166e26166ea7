"""Matrices that store only some of their entries, the others being zero. SciPy holds the values.

A sparse variable is an ordinary variable whose type is a `SparseType`. So the small library walks,
differentiates and compiles it like any other, and `seams.py` has the few places that must differ.

The adjoint of a sparse variable is dense, so adjoints add up as usual. Only a gradient that is
asked for by, or through, a sparse variable builds one: that of dense weights does not.
"""
