"""Stage 14: forward mode."""

from unittest.mock import Mock

import numpy as np
from graph import exp
from newton import hessian_times, newton
from tools import M, U, V, close, gives, m, u, v
from transforms import Lop, Rop


def test_lop():
    """An input that the outputs do not depend on gets zeros in its own shape."""
    out = m @ u
    assert gives(Lop([out], [u, out], [v]), [V @ M, V]), (
        "Lop must give a list, with uᵀ J for each input. As in grad, one input may be computed "
        "from another, so the walk does not stop at the inputs."
    )
    assert gives(Lop([out, out], [u], [v, u]), [(V + U) @ M]), (
        "The shares from all the outputs add up, even if one output is listed twice."
    )
    assert gives(Lop([out], [v], [u]), [0 * V]), "An unused input gets zeros in its own shape."


def test_rop():
    """Each u has the shape of its output, which need not be the shape of any input."""
    backward = Mock(wraps=Lop)
    assert gives(Rop([m @ u], [u], [v], backward), [M @ V]), (
        "Rop must give a list with J v for each output, where Lop gives vᵀ J. The second pass goes "
        "from uᵀ J back to u."
    )
    assert backward.call_count > 1, "Rop must make both of its passes by calling `backward`."
    assert gives(Rop([exp(u)], [u], [v]), [np.exp(U) * V]), (
        "Rop is wrong for exp, whose rule reads the output. u must be a new variable."
    )
    assert gives(Rop([u @ v, -u.sum()], [u, v], [v, u]), [V @ V + U @ U, -V.sum()]), (
        "Each output needs a u of its own, in its own shape, and moves by the sum of what all the "
        "directions do."
    )
    assert gives(hessian_times(u @ m @ u, u, -u), -(M + M.T) @ U), (
        "hessian_times must give one variable: how fast the gradient moves in the direction v. "
        "If v depends on x, the gradient of (gradient * v).sum() has a term too many."
    )


def test_newton():
    """x may have any length. If `function` misses an input, Rop has left u without a value."""
    start = np.array([-1.2, 1.0])
    valley = (1 - u[0]) ** 2 + 100 * (u[1] - u[0] ** 2) ** 2
    found = newton(valley, u, start, 1)
    assert start[1] == 1, "newton has changed `point`."
    assert close(found, [-1.1752809, 1.3806742]), (
        f"One step should reach (-1.175, 1.381), but yours gives {found}. Solve H d = gradient "
        "with the whole of H, and subtract the whole of d. Take just `steps` steps."
    )
    assert close(newton(valley, u, start, 7), [1, 1]), (
        "Seven steps should reach (1, 1). Each needs the gradient and the Hessian at its own point."
    )
    newton(u @ u, u, V, 1)
