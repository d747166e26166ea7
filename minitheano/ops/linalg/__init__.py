"""Linear algebra. Users reach it as `T.dot`, `T.nlinalg`, `T.slinalg` and `T.fft`.

    products.py         dot, outer, tensordot, @, and their batched forms
    einsum.py           sums of products in Einstein's notation
    matrices.py         the inverse, the determinant, solve and cholesky
    norms.py            the norms of vectors and matrices
    decompositions.py   eigenvalues, singular values and QR
    equations.py        rarer functions, such as pinv, expm and kron
    fourier.py          Fourier transforms

The rules are derived with *differentials*: dA is a small change of A, and dB is the change that it
causes in the result B. If dB = P dA Q, and G is the adjoint of B, then the share of A is Pᵀ G Qᵀ.
"""
