"""Stage 14: forward mode."""

import numpy as np
from graph import exp
from newton import hessian_times, newton
from tools import M, U, V, blame, close, gives, m, u, v
from transforms import Lop, Rop


def test_lop():
    out = m @ u
    assert gives(Lop([out], [u], [v]), [V @ M]), "Lop must give a list, with uᵀ J for each input."
    assert gives(Lop([out, out], [u], [v, u]), [(V + U) @ M]), (
        "The shares from all the outputs add up, even if one output is listed twice."
    )
    hint = "An input that the outputs do not depend on gets zeros in its own shape."
    with blame((KeyError, TypeError, AttributeError), hint):
        assert gives(Lop([out], [v], [u]), [0 * V]), hint


def test_rop():
    assert gives(Rop([m @ u], [u], [v]), [M @ V]), (
        "Rop must give a list with J v for each output, where Lop gives vᵀ J. The second pass goes "
        "from uᵀ J back to u."
    )
    assert gives(Rop([exp(u)], [u], [v]), [np.exp(U) * V]), (
        "Rop is wrong for exp, whose rule reads the output. u must be a new variable."
    )
    assert gives(Rop([u * v, -u], [u, v], [v, u]), [V * V + U * U, -V]), (
        "Each output needs a u of its own, and moves by the sum of what all the directions do."
    )
    assert gives(hessian_times(u @ m @ u, u, v), M @ V + V @ M), (
        "hessian_times must give one variable: how fast the gradient moves in the direction v."
    )


def test_newton():
    start = np.array([-1.2, 1.0])
    valley = (1 - u[0]) ** 2 + 100 * (u[1] - u[0] ** 2) ** 2
    found = newton(valley, u, start, 1)
    assert start[1] == 1, "newton has changed `point`."
    assert close(found, [-1.1752809, 1.3806742]), (
        f"One step should reach (-1.175, 1.381), but yours gives {found}. Solve H d = gradient "
        "with the whole of H, and subtract the whole of d."
    )
    assert close(newton(valley, u, start, 7), [1, 1]), (
        "Seven steps should reach (1, 1). Each needs the gradient and the Hessian at its own point."
    )
