"""The functions that users call as `theano.sparse`. They check their arguments, and apply `ops.py`.

A sparse matrix has one of two formats: "csr" stores its entries row by row, and "csc" column by
column. Some functions have a *structured* gradient: only the stored entries of a sparse operand get
a share, and its zeros get none.
"""

from collections.abc import Sequence
from typing import Any

from minitheano.graph.elementwise import cast as cast_dense
from minitheano.graph.types import Operand, dtype_name
from minitheano.graph.variables import Constant, Variable, as_variable
from minitheano.ops.arguments import check_choice, with_ndim
from minitheano.ops.elementwise.dtypes import common_dtype, promote
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import arange, ones, zeros
from minitheano.ops.shapes.diagonals import diagonal
from minitheano.ops.shapes.filling import ones_like
from minitheano.ops.shapes.lengths import as_lengths
from minitheano.ops.sparse import ops
from minitheano.ops.sparse.ops import stored_as, with_data
from minitheano.ops.sparse.types import SparseType, format_of, is_sparse

# Making sparse variables, and taking them apart.


def matrix(format: str, name: str | None = None, dtype: Any = None) -> Variable:
    """A sparse input, in the format "csr" or "csc".

    >>> theano.sparse.matrix("csc").format
    'csc'
    """
    return SparseType(format, dtype)(name)


def csr_matrix(name: str | None = None, dtype: Any = None) -> Variable:
    """A sparse input that is stored row by row.

    >>> x = theano.sparse.csr_matrix("x")
    >>> x.eval({x: np.eye(3)}).nnz
    3
    """
    return matrix("csr", name, dtype)


def csc_matrix(name: str | None = None, dtype: Any = None) -> Variable:
    """A sparse input that is stored column by column.

    >>> theano.sparse.csc_matrix("x").T.format
    'csr'
    """
    return matrix("csc", name, dtype)


def as_sparse_variable(x: Any, name: str | None = None) -> Variable:
    """`x` if it is a sparse variable, or a constant with a copy of one of SciPy's matrices.

    >>> import scipy.sparse
    >>> theano.sparse.as_sparse_variable(scipy.sparse.eye(1, 2, format="csr")).toarray().eval()
    array([[1., 0.]])
    """
    if not is_sparse(x):
        found = x.type if isinstance(x, Variable) else type(x).__name__
        raise TypeError(f"A sparse matrix is needed, not {found}. Use sparse.csr_from_dense.")
    if isinstance(x, Variable):
        return x
    value = matrix(x.format, name, x.dtype).type.filter(x)
    parts = map(Constant, [value.data, value.indices, value.indptr, *value.shape])
    variable = ops.Compressed(value.format)(*parts)
    variable.name = name
    return variable


def as_sparse_or_tensor_variable(x: Operand, name: str | None = None) -> Variable:
    """`x` as a variable: a sparse one if `x` is sparse, and otherwise a dense one.

    >>> theano.sparse.as_sparse_or_tensor_variable([1, 2]).eval()
    array([1, 2])
    """
    return as_sparse_variable(x, name) if is_sparse(x) else as_variable(x)


def csr_from_dense(x: Operand) -> Variable:
    """The entries of a matrix that are not zero, row by row.

    >>> theano.sparse.csr_from_dense([[0, 1], [2, 0]]).eval().data
    array([1, 2])
    """
    return stored_as(with_ndim(x, 2, "Only a matrix can be made sparse"), "csr")


def csc_from_dense(x: Operand) -> Variable:
    """The entries of a matrix that are not zero, column by column.

    >>> theano.sparse.csc_from_dense([[0, 1], [2, 0]]).eval().data
    array([2, 1])
    """
    return stored_as(with_ndim(x, 2, "Only a matrix can be made sparse"), "csc")


def _structured(x: Variable) -> Variable:
    """If `x` is sparse, mark it so that only its stored entries get a gradient."""
    return ops.Structured(format_of(x))(x) if is_sparse(x) else x


def dense_from_sparse(x: Any) -> Variable:
    """The matrix with its zeros written out. Only the stored entries get a gradient.

    >>> theano.sparse.dense_from_sparse(theano.sparse.csr_from_dense([[0, 1]])).eval()
    array([[0, 1]])
    """
    return stored_as(_structured(as_sparse_variable(x)), None)


def CSR(data: Operand, indices: Operand, indptr: Operand, shape: Any) -> Variable:
    """Build a "csr" matrix from the three vectors in which SciPy stores one.

    `data` lists the entries row by row, and `indices` gives the column of each. Row k starts at
    position `indptr[k]` of those two vectors, and ends before position `indptr[k + 1]`.

    >>> theano.sparse.CSR([7], [2], [0, 1], (1, 3)).toarray().eval()
    array([[0, 0, 7]])
    """
    return ops.Compressed("csr")(data, indices, indptr, *as_lengths(shape, 2))


def CSC(data: Operand, indices: Operand, indptr: Operand, shape: Any) -> Variable:
    """As `CSR`, with rows and columns swapped.

    >>> theano.sparse.CSC([7], [0], [0, 0, 1], (1, 2)).toarray().eval()
    array([[0, 7]])
    """
    return ops.Compressed("csc")(data, indices, indptr, *as_lengths(shape, 2))


def csm_properties(csm: Any) -> list[Variable]:
    """The data, indices, indptr and shape from which `CSR` or `CSC` would make the matrix.

    >>> theano.sparse.csm_properties(theano.sparse.csr_from_dense([[0, 0, 7]]))[1].eval()
    array([2], dtype=int32)
    """
    x = as_sparse_variable(csm)
    parts = [ops.Part(None, part)(x) for part in ("data", "indices", "indptr")]
    return [*parts, cast_dense(x.shape, "int32")]


def csm_data(csm: Any) -> Variable:
    """The vector of the stored entries.

    >>> theano.sparse.csm_data(theano.sparse.csr_from_dense([[0, 0, 7]])).eval()
    array([7])
    """
    return ops.Part(None, "data")(as_sparse_variable(csm))


def sp_ones_like(x: Any) -> Variable:
    """1 in place of each stored entry.

    >>> theano.sparse.sp_ones_like(theano.sparse.csr_from_dense([[0, 7]])).toarray().eval()
    array([[0, 1]])
    """
    return with_data(as_sparse_variable(x), ones_like(csm_data(x)))


def sp_zeros_like(x: Any) -> Variable:
    """A matrix of the same shape, with no stored entry.

    >>> theano.sparse.sp_zeros_like(theano.sparse.csr_from_dense([[0, 7]])).eval().nnz
    0
    """
    x = as_sparse_variable(x)
    shape = lengths_of(x)
    starts = zeros([shape[format_of(x) == "csc"] + 1], "int32")
    return ops.Compressed(format_of(x))(zeros([0], x.dtype), zeros([0], "int32"), starts, *shape)


def cast(variable: Any, dtype: Any) -> Variable:
    """The matrix, converted to `dtype`.

    >>> theano.sparse.cast(theano.sparse.csr_matrix(), "float32").dtype
    'float32'
    """
    x = as_sparse_variable(variable)
    return stored_as(x, format_of(x), dtype_name(dtype))


# Rearranging.


def transpose(x: Any) -> Variable:
    """Rows become columns, and so "csr" becomes "csc".

    >>> theano.sparse.transpose(theano.sparse.csr_from_dense([[0, 7]])).eval().shape
    (2, 1)
    """
    return ops.transposed(as_sparse_variable(x))


def _stack(blocks: Sequence[Any], format: str | None, dtype: Any, axis: int) -> Variable:
    if not blocks:
        raise ValueError("There are no matrices to stack.")
    blocks = [as_sparse_variable(block) for block in blocks]
    dtype = dtype or common_dtype(blocks)
    return ops.Stack(format or "csc", axis)(*(cast(block, dtype) for block in blocks))


def hstack(blocks: Sequence[Any], format: str | None = None, dtype: Any = None) -> Variable:
    """The matrices side by side. The format is "csc" unless another is given.

    >>> x = theano.sparse.csr_from_dense([[0, 7]])
    >>> theano.sparse.hstack([x, x]).toarray().eval()
    array([[0, 7, 0, 7]])
    """
    return _stack(blocks, format, dtype, axis=1)


def vstack(blocks: Sequence[Any], format: str | None = None, dtype: Any = None) -> Variable:
    """The matrices one below another. The format is "csc" unless another is given.

    >>> x = theano.sparse.csr_from_dense([[0, 7]])
    >>> theano.sparse.vstack([x, x]).toarray().eval().tolist()
    [[0, 7], [0, 7]]
    """
    return _stack(blocks, format, dtype, axis=0)


def _rows(x: Variable, index: Any) -> Variable:
    if isinstance(index, slice):
        if index.start is index.stop is index.step is None:
            return x
        index = arange(lengths_of(x)[0])[index]
    index = as_variable(index)
    return ops.Rows(format_of(x))(x, index[None] if index.ndim == 0 else index)


def selected(x: Variable, subscript: Any) -> Variable:
    """`x[subscript]`, as in SciPy.

    If either axis has a slice, the result is a sparse matrix. If both have integers or vectors of
    integers, it is the dense entries at those coordinates.
    """
    rows, columns = subscript if isinstance(subscript, tuple) else (subscript, slice(None))
    block = _rows(x, rows)
    if not isinstance(columns, slice) or columns != slice(None):
        block = ops.transposed(_rows(ops.transposed(block), columns))
    if isinstance(rows, slice) or isinstance(columns, slice):
        return block
    entries = stored_as(block, None)
    ranks = as_variable(rows).ndim + as_variable(columns).ndim
    return entries[0, 0] if ranks == 0 else entries.flatten() if ranks == 1 else diagonal(entries)


# Arithmetic.


def _alike(x: Operand, y: Operand) -> list[Variable]:
    """Cast two operands, at least one of them sparse, to the dtype that dense ones would get."""
    if not (is_sparse(x) or is_sparse(y)):
        raise TypeError("Neither operand is sparse. Use the function of `tensor`.")
    operands = [as_sparse_variable(v) if is_sparse(v) else v for v in (x, y)]
    dense = promote([zeros([], v.dtype) if is_sparse(v) else v for v in operands])
    dtype = common_dtype(dense)
    pairs = zip(operands, dense, strict=True)
    return [cast(v, dtype) if is_sparse(v) else cast_dense(typed, dtype) for v, typed in pairs]


def add(x: Operand, y: Operand) -> Variable:
    """x + y. The result is sparse if both operands are.

    If either operand is dense, so is the result, and only the stored entries of the sparse operand
    get a gradient.

    >>> (theano.sparse.csr_from_dense([[0, 7]]) + np.array([[1, 1]])).eval()
    array([[1, 8]])
    """
    x, y = _alike(x, y)
    if is_sparse(x) and is_sparse(y):
        return ops.Add(format_of(x))(x, y)
    return stored_as(_structured(x), None) + stored_as(_structured(y), None)


def mul(x: Operand, y: Operand) -> Variable:
    """x * y, entry by entry, which is sparse. A dense operand may broadcast.

    >>> (2 * theano.sparse.csr_from_dense([[0, 7]])).toarray().eval()
    array([[ 0, 14]])
    """
    x, y = sorted(_alike(x, y), key=is_sparse, reverse=True)
    if y.ndim > 2:
        raise TypeError(f"A sparse matrix cannot stretch to the axes of {y} ({y.type}).")
    return ops.Multiply(format_of(x))(x, y)


def neg(x: Any) -> Variable:
    """-x.

    >>> (-theano.sparse.csr_from_dense([[0, 7]])).toarray().eval()
    array([[ 0, -7]])
    """
    return mul(x, -1)


def sub(x: Operand, y: Operand) -> Variable:
    """x - y, which is sparse if both are.

    >>> x = theano.sparse.csr_from_dense([[0, 7]])
    >>> (x - x).eval().nnz
    0
    """
    x, y = _alike(x, y)
    return add(x, -y)


def row_scale(x: Any, s: Operand) -> Variable:
    """diag(s) x: row k is multiplied by s[k].

    >>> theano.sparse.row_scale(theano.sparse.csr_from_dense([[0, 7]]), [2]).toarray().eval()
    array([[ 0, 14]])
    """
    return mul(_structured(as_sparse_variable(x)), as_variable(s)[:, None])


def col_scale(x: Any, s: Operand) -> Variable:
    """x diag(s): column k is multiplied by s[k].

    >>> theano.sparse.col_scale(theano.sparse.csr_from_dense([[1, 7]]), [2, 1]).toarray().eval()
    array([[2, 7]])
    """
    return mul(_structured(as_sparse_variable(x)), as_variable(s)[None, :])


def dot(x: Operand, y: Operand) -> Variable:
    """The matrix product, which is dense. One operand may be a dense matrix or vector.

    >>> theano.sparse.dot(theano.sparse.csr_from_dense([[0, 7]]), [1, 2]).eval()
    array([14])
    """
    x, y = _alike(x, y)
    if {x.ndim, y.ndim} - {1, 2}:
        raise TypeError(f"A sparse product takes matrices or a vector, not {x.type} and {y.type}.")
    if x.ndim == 1:
        return dot(x[None, :], y)[0]
    return dot(x, y[:, None])[:, 0] if y.ndim == 1 else ops.Product(None)(x, y)


def structured_dot(x: Operand, y: Operand) -> Variable:
    """As `dot`, but only stored entries get a gradient, and sparse times sparse is sparse.

    If both operands are sparse, then the zeros of `y` do get a gradient, and those of `x` do not.

    >>> theano.sparse.structured_dot(theano.sparse.csr_from_dense([[0, 7]]), [[1], [2]]).eval()
    array([[14]])
    """
    x, y = _alike(x, y)
    if is_sparse(x) and is_sparse(y):
        return ops.Product(format_of(x))(_structured(x), y)
    return dot(_structured(x), _structured(y))


def sp_sum(x: Any, axis: int | None = None, sparse_grad: bool = False) -> Variable:
    """The dense sum along an axis, or of all. With `sparse_grad`, zeros get no gradient.

    >>> theano.sparse.sp_sum(theano.sparse.csr_from_dense([[1, 7]]), axis=1).eval()
    array([8])
    """
    x = as_sparse_variable(x)
    x = _structured(x) if sparse_grad else x
    check_choice("axis", axis, (None, 0, 1))
    rows, columns = (ones([n], "int64" if x.dtype == "bool" else x.dtype) for n in lengths_of(x))
    totals = dot(rows, x) if axis == 0 else dot(x, columns)
    return totals.sum() if axis is None else totals
