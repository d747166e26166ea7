"""Sparse ops, between a conversion from dense operands and one to a dense result."""

import numpy as np
from hypothesis import strategies as st

from minitheano import sparse
from tests.ops.cases import Case, floats

KEPT = np.float32([[1, 0, 1], [0, 0, 1]])


@st.composite
def on_sparse(draw, ours, reference, count=1):
    """Each operand is 2 by 3, with zeros where `KEPT` has them."""
    converters = [
        draw(st.sampled_from([sparse.csr_from_dense, sparse.csc_from_dense])) for _ in range(count)
    ]

    def dense(*inputs):
        out = ours(*(convert(v * KEPT) for convert, v in zip(converters, inputs, strict=True)))
        return out.toarray() if isinstance(out, sparse.SparseVariable) else out

    arrays = [draw(floats((2, 3), 0.5 + k, 1.4 + k)) for k in range(count)]  # no difference is 0
    return Case(dense, lambda *arrays: reference(*(a * KEPT for a in arrays)), arrays)


def rebuilt(x):
    data, *layout = sparse.csm_properties(x)
    return (sparse.CSR if x.format == "csr" else sparse.CSC)(data**2, *layout)


CASES = {
    "sparse_convert": on_sparse(lambda x: x, lambda a: a),
    "sparse_structure": on_sparse(lambda x: sparse.sp_sum(x, 0, True), lambda a: a.sum(0)),
    "sparse_transpose": on_sparse(lambda x: x.T, np.transpose),
    "sparse_dot": on_sparse(lambda x, y: sparse.dot(x, y.T), lambda a, b: a @ b.T, 2)
    | on_sparse(lambda x, y: sparse.structured_dot(x.T, y), lambda a, b: a.T @ b, 2)
    | on_sparse(lambda x, y: sparse.dot(x.toarray()[0], y.T), lambda a, b: a[0] @ b.T, 2),
    "sparse_add": on_sparse(lambda x, y: x - y, np.subtract, 2),
    "sparse_mul": on_sparse(lambda x, y: x * y, np.multiply, 2)
    | on_sparse(lambda x, y: sparse.col_scale(x, y.toarray()[0]), lambda a, b: a * b[0], 2)
    | on_sparse(lambda x, y: sparse.sp_sum(y) * x, lambda a, b: b.sum() * a, 2),
    "sparse_stack": on_sparse(lambda *x: sparse.hstack(x), lambda *a: np.hstack(a), 2)
    | on_sparse(lambda *x: sparse.vstack(x, "csr"), lambda *a: np.vstack(a), 2)
    | on_sparse(lambda *x: sparse.vstack(x), lambda a: a),
    "sparse_rows": st.sampled_from(
        [np.s_[1:], np.s_[:, ::-2], np.s_[[0, 1, 0]], np.s_[0, -1], np.s_[[0, 1], [2, 2]]]
    ).flatmap(lambda where: on_sparse(lambda x: x[where], lambda a: a[where])),
    "sparse_matrix": on_sparse(rebuilt, np.square),
    "sparse_part": on_sparse(lambda x: sparse.csm_data(x).sum(), np.sum),
}
