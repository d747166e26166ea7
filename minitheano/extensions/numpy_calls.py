"""Let NumPy's own functions build graphs when they are given a variable: `np.exp(v)`, `array * v`.

When an argument is not an array, NumPy hands the call to that argument's `__array_ufunc__` (for a
*ufunc*, an elementwise function such as `np.exp`) or `__array_function__` (for another function,
such as `np.dot`). On a variable, those methods are `on_ufunc` and `on_function`, which look up our
version in a table.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from minitheano.graph import arithmetic as basic
from minitheano.graph.elementwise import Elementwise
from minitheano.ops.elementwise import arithmetic, functions, logic
from minitheano.ops.linalg import einsum, matrices, norms, products
from minitheano.ops.nnet import activations
from minitheano.ops.reductions import running, sorting, statistics
from minitheano.ops.shapes import axes, diagonals, filling, joining, repeating, reshaping
from minitheano.transforms.helpers import variables_within

_DEFINED = [v for module in (basic, arithmetic, functions, logic) for v in vars(module).values()]

UFUNCS: dict[Any, Callable[..., Any]] = {
    **{op.function: op for op in _DEFINED if isinstance(op, Elementwise)},
    np.floor_divide: basic.int_div,
    np.remainder: basic.mod,
    np.reciprocal: arithmetic.inv,
    np.fabs: basic.abs_,
    np.matmul: products.matmul,
    np.logaddexp: activations.logaddexp,
    np.logical_and: lambda a, b: basic.neq(a, 0) & basic.neq(b, 0),
    np.logical_or: lambda a, b: basic.neq(a, 0) | basic.neq(b, 0),
    np.logical_not: lambda a: basic.eq(a, 0),
}

# Each of these has the name of a NumPy function, and takes its arguments in the same order.
_NAMESAKES: list[Callable[..., Any]] = [
    products.dot,
    products.outer,
    products.tensordot,
    einsum.einsum,
    statistics.sum,
    statistics.prod,
    statistics.mean,
    statistics.max,
    statistics.min,
    statistics.argmax,
    statistics.argmin,
    reshaping.transpose,
    reshaping.swapaxes,
    joining.concatenate,
    joining.stack,
    running.cumsum,
    running.cumprod,
    running.diff,
    sorting.sort,
    sorting.argsort,
    repeating.repeat,
    repeating.tile,
    repeating.roll,
    diagonals.diag,
    diagonals.tril,
    diagonals.triu,
    reshaping.expand_dims,
    axes.moveaxis,
    axes.broadcast_to,
    axes.flip,
    axes.pad,
    axes.take_along_axis,
    filling.zeros_like,
    filling.ones_like,
]

FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{getattr(np, function.__name__): function for function in _NAMESAKES},
    np.ndim: lambda a: a.ndim,
    np.shape: lambda a: a.shape,
    np.size: lambda a: a.size,
    np.where: basic.switch,
    np.split: axes.numpy_split,
    np.linalg.norm: norms.norm,
    np.linalg.solve: matrices.solve,
    np.linalg.inv: matrices.matrix_inverse,
    np.linalg.det: matrices.det,
    np.linalg.slogdet: matrices.slogdet,
    np.linalg.cholesky: matrices.cholesky_factor,
    np.clip: logic.clip,
    np.reshape: lambda a, shape: reshaping.reshape(a, shape),
    np.var: lambda a, axis=None, **options: statistics.var(a, axis, **options),
    np.std: lambda a, axis=None, **options: statistics.std(a, axis, **options),
}

# These functions only collect their arguments into an array. If the variables among those are all
# scalars, NumPy's own code runs, and gives an array of objects that holds the variables.
COLLECTING = {
    np.hstack,
    np.vstack,
    np.column_stack,
    np.append,
    np.insert,
    np.atleast_1d,
    np.atleast_2d,
    np.ravel,
}


def on_ufunc(variable: Any, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
    """Apply our version of `ufunc`.

    For `array += v`, NumPy passes `out=array`. An array cannot hold a graph, so nothing is written
    there, and Python binds the name `array` to the variable that is returned.
    """
    if ufunc not in UFUNCS or method != "__call__" or set(options) - {"out"}:
        raise _unsupported(ufunc.__name__ if method == "__call__" else method, variable)
    return UFUNCS[ufunc](*operands)


def on_function(variable: Any, function: Any, types: Any, arguments: Any, options: Any) -> Any:
    """Apply our version of `function`.

    Without this, NumPy would treat a variable as a single object, and `np.dot` would just multiply.
    """
    if function in COLLECTING and all(v.ndim == 0 for v in variables_within([arguments, options])):
        return function.__wrapped__(*arguments, **options)  # NumPy's own code
    if function not in FUNCTIONS:
        raise _unsupported(function.__name__, variable)
    return FUNCTIONS[function](*arguments, **options)


def _unsupported(name: str, variable: Any) -> TypeError:
    return TypeError(
        f"This call of NumPy's {name} needs values, but {variable} is symbolic. Use the function "
        "from minitheano.tensor, or get the value first with .eval() or .get_value()."
    )
