"""The norms of vectors and matrices, with the arguments of `np.linalg.norm`."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.linalg.decompositions import SVD
from minitheano.ops.shapes.axes import moveaxis
from minitheano.ops.shapes.reshaping import expand_dims


def norm(x: Operand, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Variable:
    """As `np.linalg.norm`: of the vectors along one axis, or of the matrices along a pair of axes.

    The orders 2, -2 and "nuc" need singular values, and take one matrix only.

    >>> T.linalg.norm([[3.0, 4.0], [0.0, 1.0]], axis=1).eval()
    array([5., 1.])
    """
    x = as_variable(x)
    axes = normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim, "axis")
    if ord is None or (ord == "fro" and len(axes) <= 2):
        return x.norm(2, axes, keepdims)
    if len(axes) == 1 and ord != "nuc":
        result = x.norm(float(ord), axes, keepdims)  # Theano spells infinity "inf"
        return result.astype(np.result_type(x.dtype, 1.0))  # order 0 counts, but gives a float too

    order = ord if ord in ("nuc", "fro") else float(ord)
    if len(axes) != 2 or order not in (1, -1, 2, -2, np.inf, -np.inf, "nuc"):
        raise ValueError(f"There is no norm of order {ord!r} over the axes {axes} of {x}.")
    # The norm of a matrix is the largest or the smallest of some sizes, or for "nuc" their sum.
    matrices = moveaxis(x, axes, (-2, -1))
    if order in (2, -2, "nuc"):
        sizes = SVD(compute_uv=False)(matrices)
    else:
        sizes = abs(matrices).sum(-2 if abs(order) == 1 else -1)  # of the columns, or of the rows
    result = sizes.sum(-1) if order == "nuc" else sizes.max(-1) if order > 0 else sizes.min(-1)
    return expand_dims(result, axes) if keepdims else result
