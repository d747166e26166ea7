"""Declare input variables: `matrix("x")`, `ivector("y")`, `dscalars("a", "b")`.

A prefix gives the dtype: b is int8, w int16, i int32, l int64, f float32 and d float64. Without a
prefix, the dtype is `config.floatX`. A `row` is a matrix with one row, and a `col` has one column.
A plural name declares several inputs at once.

The helpers below make all these functions. Their names are still written out, so that an
editor can find them.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from minitheano.graph.values import matrix, scalar, vector
from minitheano.graph.variables import Variable
from minitheano.ops.help import named
from minitheano.ops.leaves.types import TensorType

_PREFIXES = {"int8": "b", "int16": "w", "int32": "i", "int64": "l", "float32": "f", "float64": "d"}


def tensor(dtype: Any, broadcastable: tuple[bool, ...], name: str | None = None) -> Variable:
    """An input with one axis for each entry of `broadcastable`. True marks a length of 1.

    >>> print(T.tensor("int32", (True, False)).type)
    int32 (1, ?)
    """
    return TensorType(dtype, broadcastable)(name)


def _any_dtype(kind: str, broadcastable: tuple[bool, ...]) -> Callable[..., Variable]:
    """Make a function such as `row`, which declares an input of any dtype."""

    def declare(name: str | None = None, dtype: Any = None) -> Variable:
        return tensor(dtype, broadcastable, name)

    doc = f"""Declare an input: a {kind}. Without a `dtype` it is a float.

    >>> T.{kind}("x").broadcastable
    {broadcastable}
    """
    return named(declare, kind, doc)


def _each_dtype(declare: Callable[..., Variable]) -> list[TensorType]:
    """For `matrix`, the types `bmatrix`, `wmatrix` and so on. Calling a type declares an input."""
    kind, shape = declare.__name__, declare().type.shape
    types = [TensorType(dtype, name=_PREFIXES[dtype] + kind, shape=shape) for dtype in _PREFIXES]
    for type in types:
        type.__doc__ = (
            f"{type.name}(name=None) declares an input: a {kind} of dtype {type.dtype}.\n\n"
            f'>>> x = T.{type.name}("x")\n>>> x.dtype, x.ndim\n{type.dtype, type.ndim}'
        )
    return types


def _plurals(declare: Callable[..., Variable]) -> list[Callable[..., Any]]:
    """For `row`, the functions `rows`, `brows`, `irows`, `lrows`, `frows` and `drows`."""
    typed: list[Any] = [type for type in _each_dtype(declare) if type.dtype != "int16"]
    return [_plural(singular) for singular in [declare, *typed]]


def _plural(declare: Callable[..., Variable]) -> Callable[..., Any]:
    """Make a function such as `dscalars` from its singular, such as `dscalar`."""

    def declare_several(*names: Any) -> Any:
        if len(names) == 1:
            names = (None,) * names[0] if isinstance(names[0], int) else tuple(names[0])
            if len(names) == 1 and names[0] is not None:
                return declare(names[0])
        return [declare(name) for name in names]

    one = declare.name if isinstance(declare, TensorType) else declare.__name__
    several = f"{one}s".replace("matrixs", "matrices")
    doc = f"""Declare a `{one}` for each of several names, or of the letters of one string.

    A number in place of the names says how many to declare.

    >>> [x.name for x in T.{several}("a", "b")]
    ['a', 'b']
    """
    return named(declare_several, several, doc)


bscalar, wscalar, iscalar, lscalar, fscalar, dscalar = _each_dtype(scalar)
scalars, bscalars, iscalars, lscalars, fscalars, dscalars = _plurals(scalar)

bvector, wvector, ivector, lvector, fvector, dvector = _each_dtype(vector)
vectors, bvectors, ivectors, lvectors, fvectors, dvectors = _plurals(vector)

bmatrix, wmatrix, imatrix, lmatrix, fmatrix, dmatrix = _each_dtype(matrix)
matrices, bmatrices, imatrices, lmatrices, fmatrices, dmatrices = _plurals(matrix)

row = _any_dtype("row", (True, False))
brow, wrow, irow, lrow, frow, drow = _each_dtype(row)
rows, brows, irows, lrows, frows, drows = _plurals(row)

col = _any_dtype("col", (False, True))
bcol, wcol, icol, lcol, fcol, dcol = _each_dtype(col)
cols, bcols, icols, lcols, fcols, dcols = _plurals(col)

tensor3 = _any_dtype("tensor3", (False,) * 3)
btensor3, wtensor3, itensor3, ltensor3, ftensor3, dtensor3 = _each_dtype(tensor3)
tensor3s, btensor3s, itensor3s, ltensor3s, ftensor3s, dtensor3s = _plurals(tensor3)

tensor4 = _any_dtype("tensor4", (False,) * 4)
btensor4, wtensor4, itensor4, ltensor4, ftensor4, dtensor4 = _each_dtype(tensor4)
tensor4s, btensor4s, itensor4s, ltensor4s, ftensor4s, dtensor4s = _plurals(tensor4)

tensor5 = _any_dtype("tensor5", (False,) * 5)
btensor5, wtensor5, itensor5, ltensor5, ftensor5, dtensor5 = _each_dtype(tensor5)
tensor5s, btensor5s, itensor5s, ltensor5s, ftensor5s, dtensor5s = _plurals(tensor5)

tensor6 = _any_dtype("tensor6", (False,) * 6)
btensor6, wtensor6, itensor6, ltensor6, ftensor6, dtensor6 = _each_dtype(tensor6)
tensor6s, btensor6s, itensor6s, ltensor6s, ftensor6s, dtensor6s = _plurals(tensor6)

tensor7 = _any_dtype("tensor7", (False,) * 7)
btensor7, wtensor7, itensor7, ltensor7, ftensor7, dtensor7 = _each_dtype(tensor7)
tensor7s, btensor7s, itensor7s, ltensor7s, ftensor7s, dtensor7s = _plurals(tensor7)

if not TYPE_CHECKING:  # `from ... import *` takes every name here but these helpers
    _TOOLS = {"TYPE_CHECKING", "Any", "Callable", "named"}
    __all__ = [name for name in globals().keys() - _TOOLS if not name.startswith("_")]
