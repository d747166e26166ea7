"""The ops that read or make a sparse matrix. Users call them through `functions.py`.

Above each op stands its `kernel`: the function that computes it with SciPy. In every rule, the
adjoint `g` and the shares are dense. `seams.py`, in this folder, gives each result its sparse type.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from minitheano.graph.arithmetic import plus
from minitheano.graph.extents import Axis, Extent, axes_of
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.dtypes import common_dtype
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.reductions.running import diff
from minitheano.ops.shapes.broadcasting import Length, lengths_of
from minitheano.ops.shapes.creation import arange, zeros
from minitheano.ops.shapes.filling import ones_like
from minitheano.ops.shapes.indexing import inc_subtensor
from minitheano.ops.shapes.repeating import repeat, split
from minitheano.ops.sparse.types import Matrix, format_of
from minitheano.ops.traits import FIRST_INPUT


@with_parameters
class SparseOp(KernelOp):
    """An op on sparse matrices. `format` is that of its result: "csr", "csc", or None for dense.

    The caller has already cast all the matrix operands to one dtype.
    """

    format: str | None


def in_format(new: Matrix, format: str | None) -> Matrix:
    """`new` as a dense array if `format` is None, or else as a SciPy matrix with sorted indices."""
    import scipy.sparse

    if format is None:
        return new.toarray() if scipy.sparse.issparse(new) else new
    matrix = getattr(scipy.sparse, f"{format}_matrix")(new)
    matrix.sum_duplicates()
    return matrix


def converted(x: Matrix, format: str | None, dtype: str) -> Matrix:
    return in_format(x.astype(dtype), format)


@with_parameters
class Convert(SparseOp):
    """The same numbers, in another format or dtype."""

    dtype: str

    name = "sparse_convert"
    kernel = converted
    never_fails = True

    def infer(self, x: Variable) -> Layout:
        return Layout(self.dtype, axes_of(x))

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g

    def notation(self, x: str) -> str:
        return f"{self.format or 'dense'}({x})"


def stored_as(x: Variable, format: str | None, dtype: str | None = None) -> Variable:
    """`x` in this format (None for dense), and in `dtype` if one is given."""
    dtype = dtype or x.dtype
    return x if (format_of(x), x.dtype) == (format, dtype) else Convert(format, dtype)(x)


def same_matrix(x: Matrix, format: str) -> Matrix:
    return x


class Structured(SparseOp):
    """Returns x itself. Its rule gives the gradient to the stored entries of x, and 0 to others."""

    name = "sparse_structure"
    kernel = same_matrix
    never_fails = True
    view_of = FIRST_INPUT

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g * stored_as(with_data(x, ones_like(Part(None, "data")(x))), None)


def transposed_matrix(x: Matrix, format: str) -> Matrix:
    return x.T


class Transpose(SparseOp):
    """The transpose. It copies nothing: x stored row by row is x.T stored column by column."""

    name = "sparse_transpose"
    kernel = transposed_matrix
    never_fails = True
    view_of = FIRST_INPUT

    def infer(self, x: Variable) -> Layout:
        return Layout(x.dtype, axes_of(x)[::-1])

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g.T

    def notation(self, x: str) -> str:
        return f"{x}.T"


def transposed(x: Variable) -> Variable:
    return Transpose("csc" if format_of(x) == "csr" else "csr")(x) if format_of(x) else x.T


def sparse_product(a: Matrix, b: Matrix, format: str | None) -> Matrix:
    return in_format(a @ b, format)


class Product(SparseOp):
    """The matrix product. Either operand may be dense."""

    name = "sparse_dot"
    kernel = sparse_product
    never_fails = True

    def infer(self, a: Variable, b: Variable) -> Layout:
        return Layout(common_dtype([a, b]), (Axis(a, 0), Axis(b, 1)))

    def equal_lengths(self, a: Variable, b: Variable) -> Iterable[tuple[Extent, Extent]]:
        return [(Axis(a, 1), Axis(b, 0))]

    def grad(self, g: Variable, out: Variable, a: Variable, b: Variable) -> Gradients:
        return Product(None)(g, transposed(b)), Product(None)(transposed(a), g)


def sparse_sum(a: Matrix, b: Matrix, format: str) -> Matrix:
    return in_format(a + b, format)


class Add(SparseOp):
    """The sum of two sparse matrices."""

    name = "sparse_add"
    kernel = sparse_sum
    never_fails = True

    def equal_lengths(self, a: Variable, b: Variable) -> Iterable[tuple[Extent, Extent]]:
        return plus.equal_lengths(a, b)

    def grad(self, g: Variable, out: Variable, a: Variable, b: Variable) -> Gradients:
        return g, g


def entry_by_entry(a: Matrix, b: Matrix, format: str) -> Matrix:
    return in_format(a.multiply(b), format)


class Multiply(Add):
    """A sparse matrix times another, or times a dense operand that broadcasts to it."""

    name = "sparse_mul"
    kernel = entry_by_entry

    def grad(self, g: Variable, out: Variable, a: Variable, b: Variable) -> Gradients:
        return g * stored_as(b, None), g * stored_as(a, None)


def stacked_matrices(*blocks: Matrix, format: str, axis: int) -> Matrix:
    import scipy.sparse

    return in_format((scipy.sparse.hstack if axis else scipy.sparse.vstack)(blocks), format)


@with_parameters
class Stack(SparseOp):
    """Sparse matrices joined along `axis`."""

    axis: int

    name = "sparse_stack"
    kernel = stacked_matrices
    never_fails = True

    def infer(self, first: Variable, *rest: Variable) -> Layout:
        return Layout(first.dtype, (Axis(first, 0), None) if self.axis else (None, Axis(first, 1)))

    def equal_lengths(self, first: Variable, *rest: Variable) -> Iterable[tuple[Extent, Extent]]:
        return [(Axis(first, 1 - self.axis), Axis(block, 1 - self.axis)) for block in rest]

    def grad(self, g: Variable, out: Variable, *blocks: Variable) -> Gradients:
        sizes = list(map(Length(self.axis), blocks))
        return split(g, sizes, len(blocks), self.axis)


def chosen_rows(x: Matrix, rows: Array, format: str) -> Matrix:
    return in_format(x[np.array(rows)], format)


class Rows(SparseOp):
    """`x[rows]`, for a vector of row numbers."""

    name = "sparse_rows"
    kernel = chosen_rows

    def infer(self, x: Variable, rows: Variable) -> Layout:
        if rows.ndim != 1 or not rows.type.is_integer:
            raise TypeError(f"Index a sparse matrix by a slice or by integers, not {rows.type}.")
        return Layout(x.dtype, (Axis(rows, 0), Axis(x, 1)))

    def grad(self, g: Variable, out: Variable, x: Variable, rows: Variable) -> Gradients:
        return inc_subtensor(zeros(lengths_of(x), g.dtype)[rows], g)

    def notation(self, x: str, rows: str) -> str:
        return f"{x}[{rows}]"


def from_parts(data: Array, indices: Array, indptr: Array, *shape: Any, format: str) -> Matrix:
    import scipy.sparse

    matrix = getattr(scipy.sparse, f"{format}_matrix")((data, indices, indptr), shape, copy=True)
    matrix.check_format()  # SciPy's C code would read out of bounds if an index were wrong
    return in_format(matrix, format)


class Compressed(SparseOp):
    """Builds a sparse matrix from three vectors and two lengths. `functions.CSR` explains them."""

    name = "sparse_matrix"
    kernel = from_parts

    def infer(self, data: Variable, indices: Variable, indptr: Variable, *_: Variable) -> Layout:
        vectors = data, indices, indptr
        if any(v.ndim != 1 for v in vectors) or indices.type.is_float or indptr.type.is_float:
            found = ", ".join(str(v.type) for v in vectors)
            raise TypeError(f"A vector of entries and two of integers are needed, not {found}.")
        return Layout(data.dtype, (None, None))

    def grad(self, g: Variable, out: Variable, *inputs: Variable) -> Gradients:
        _, indices, indptr, *_ = inputs
        # The row of each stored entry or, in the format "csc", its column.
        lines = repeat(arange(indptr.shape[0] - 1), diff(indptr))
        return g[lines, indices] if self.format == "csr" else g[indices, lines]


def part_of(x: Matrix, format: None, part: str) -> Array:
    return x.data if part == "data" else getattr(x, part).astype("int32")


@with_parameters
class Part(SparseOp):
    """One of the three vectors that store a sparse matrix: "data", "indices" or "indptr"."""

    part: str

    name = "sparse_part"
    kernel = part_of
    never_fails = True
    view_of = FIRST_INPUT

    def infer(self, x: Variable) -> Layout:
        return Layout(x.dtype if self.part == "data" else "int32", (None,))

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return stored_as(with_data(x, g), None)

    def notation(self, x: str) -> str:
        return f"{x}.{self.part}"


def with_data(x: Variable, data: Variable) -> Variable:
    """The matrix that has `data` in the places where `x` has its entries."""
    places = Part(None, "indices")(x), Part(None, "indptr")(x)
    return Compressed(format_of(x))(data, *places, *lengths_of(x))
