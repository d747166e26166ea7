"""Theano's `sparse.basic` module. The definitions are in `minitheano.ops.sparse`."""

from minitheano.ops.sparse.functions import (
    CSC,
    CSR,
    add,
    as_sparse_or_tensor_variable,
    as_sparse_variable,
    cast,
    col_scale,
    csc_from_dense,
    csc_matrix,
    csm_data,
    csm_properties,
    csr_from_dense,
    csr_matrix,
    dense_from_sparse,
    dot,
    hstack,
    matrix,
    mul,
    neg,
    row_scale,
    sp_ones_like,
    sp_sum,
    sp_zeros_like,
    structured_dot,
    sub,
    transpose,
    vstack,
)
from minitheano.ops.sparse.functions import as_sparse_variable as as_sparse
from minitheano.ops.sparse.types import SparseType
from minitheano.ops.sparse.variables import (
    SparseConstant,
    SparseVariable,
    csc_dmatrix,
    csc_fmatrix,
    csr_dmatrix,
    csr_fmatrix,
)
