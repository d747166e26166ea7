"""The type of a sparse variable, and the check that a value fits it."""

from typing import Any, TypeAlias

from minitheano.graph.variables import Variable
from minitheano.ops.leaves.types import TensorType, converted

Matrix: TypeAlias = Any  # a SciPy `csr_matrix` or `csc_matrix`, with sorted and distinct indices


class SparseType(TensorType):
    """A matrix that is stored row by row ("csr") or column by column ("csc").

    >>> print(theano.sparse.SparseType("csr", "float32")("x").type)
    csr float32 (?, ?)
    """

    def __init__(self, format: str, dtype: Any) -> None:
        super().__init__(dtype, shape=(None, None))
        if format not in ("csr", "csc") or self.dtype == "float16":
            raise NotImplementedError(
                f"A sparse matrix is 'csr' or 'csc', and not float16, but this is {format!r} and "
                f"{self.dtype}. Convert it with .tocsr() or .astype()."
            )
        self.format = format

    def __call__(self, name: str | None = None) -> Variable:
        """A new input variable of this type."""
        from minitheano.ops.sparse.variables import SparseVariable  # which is built on this module

        return SparseVariable(self, name)

    def convert(
        self, value: Any, variable: Variable, allow_downcast: bool | None, strict: bool
    ) -> Matrix:
        """`value`, which may be dense or in another format, as a matrix that fits `variable`."""
        import scipy.sparse

        kind = getattr(scipy.sparse, f"{self.format}_matrix")
        if strict and not (isinstance(value, kind) and value.dtype == variable.dtype):
            raise TypeError(f"{variable} is strict: it takes only a {variable.type} matrix.")
        if not scipy.sparse.issparse(value):
            return kind(converted(value, variable, allow_downcast))
        matrix = kind(value)  # a new object, on the same arrays if it can be
        if not matrix.has_canonical_format:  # SciPy would sort it in place, unasked
            matrix = matrix.copy()
            matrix.sum_duplicates()
        matrix.data = converted(matrix.data[None], variable, allow_downcast)[0]
        return matrix

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SparseType) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return f"{self.format} {super().__str__()}"


def is_sparse(x: object) -> bool:
    """Whether `x` is a sparse variable or one of SciPy's matrices. Asking does not import SciPy."""
    return isinstance(x.type, SparseType) if isinstance(x, Variable) else hasattr(x, "tocsr")


def format_of(x: Variable) -> str | None:
    """How `x` is stored: "csr" or "csc", or None for a dense variable."""
    return x.type.format if isinstance(x.type, SparseType) else None
