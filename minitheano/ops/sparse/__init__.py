"""Sparse matrices, which store only some of their entries, the others being zero.

A sparse variable is an ordinary variable whose type is a `SparseType`, and whose value is a SciPy
matrix. So the small library walks, differentiates and compiles it like any other variable. Its
*format* is "csr" if the entries are stored row by row, and "csc" if column by column.

    types.py       `SparseType`, and the check that a value fits it
    variables.py   the methods of a sparse variable, and sparse shared variables
    functions.py   what users call as `theano.sparse`
    ops.py         the ops behind those functions
    seams.py       the few places where code for dense variables must treat sparse ones differently

The adjoint of a sparse variable is a dense matrix, so that adjoints add up as usual. That can take
much memory, but it is built only if the gradient passes through a sparse variable. The usual case,
the gradient of `dot(sparse_data, weights)` by the dense weights, does not build it.
"""
