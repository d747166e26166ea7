"""The classes of sparse variables, and `sparse_shared`, which makes a shared one.

A sparse variable overrides the few methods, such as `.T` and indexing, that need a sparse op.
"""

from typing import Any

from minitheano.graph.traverse import leaves
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.ops.leaves.container import Container
from minitheano.ops.sparse import functions
from minitheano.ops.sparse.types import Matrix, SparseType


class SparseVariable(Variable):
    """A symbolic sparse matrix. It has `+`, `-`, `*`, indexing, `shape` and the members below.

    >>> x = theano.sparse.csr_matrix("x")
    >>> x[1:].toarray().eval({x: np.eye(2)})
    array([[0., 1.]])
    """

    type: SparseType

    T = property(functions.transpose)
    astype = functions.cast
    toarray = functions.dense_from_sparse
    zeros_like = functions.sp_zeros_like
    __getitem__ = functions.selected

    @property
    def format(self) -> str:
        """How it is stored: "csr" or "csc"."""
        return self.type.format

    @property
    def size(self) -> Variable:
        """The number of stored entries."""
        return functions.csm_data(self).size


class _ByItsInputs(type):
    """Makes `isinstance(x, SparseConstant)` ask whether x is computed from constants alone."""

    def __instancecheck__(cls, x: Any) -> bool:
        return isinstance(x, SparseVariable) and all(isinstance(v, Constant) for v in leaves([x]))


class SparseConstant(metaclass=_ByItsInputs):
    """Theano's class for a constant sparse matrix. It exists only for `isinstance` tests.

    Here such a matrix is not a `Constant`, but the result of a node that assembles it from constant
    arrays.
    """


class SparseContainer(Container):
    """Holds a sparse value. It has its own class so that pickles can store it as plain arrays."""


class SparseSharedVariable(SparseVariable, SharedVariable):
    """What `shared` makes of one of SciPy's matrices."""

    def set_value(self, new_value: Any, borrow: bool = False) -> None:
        """Store a copy of `new_value` or, with `borrow`, a matrix that shares its memory."""
        matrix = self.type.convert(new_value, self, self.allow_downcast, self.strict)
        self.storage = matrix if borrow else matrix.copy()


def _declarer(format: str, dtype: str) -> SparseType:
    type = SparseType(format, dtype)
    type.__doc__ = f"Called with a name or without, it declares a {format} input of {dtype}."
    return type


csr_fmatrix, csc_fmatrix = _declarer("csr", "float32"), _declarer("csc", "float32")
csr_dmatrix, csc_dmatrix = _declarer("csr", "float64"), _declarer("csc", "float64")


def sparse_shared(
    value: Matrix,
    name: str | None = None,
    strict: bool = False,
    allow_downcast: bool | None = None,
    borrow: bool = False,
    format: str | None = None,
) -> SharedVariable:
    """A variable that keeps one of SciPy's matrices between calls, in its own or another format.

    >>> import scipy.sparse
    >>> theano.sparse.shared(scipy.sparse.eye(3), format="csr").get_value().nnz
    3
    """
    type = SparseType(format or value.format, value.dtype)
    variable = SparseSharedVariable(type, name)
    variable.container = SparseContainer(value)
    variable.set_value(value, borrow)
    variable.strict, variable.allow_downcast = strict, allow_downcast
    return variable
