"""Newton's method, which uses the curvature of a cost as well as its slope."""

import numpy as np
from graph import function, grad, vector
from transforms import Rop


def hessian_times(cost, x, v):
    """The variable H v, where H is the matrix of the second derivatives of `cost` by `x`."""
    return Rop([grad(cost, x)], [x], [v])[0]


def newton(cost, x, point, steps):
    """The array that so many `steps` of Newton's method lead to, from the array `point`.

    `x` is an input vector, and the only input of `cost`. `point` is left as it is.
    """
    v = vector("v")
    f = function([x, v], [grad(cost, x), hessian_times(cost, x, v)])
    for _ in range(steps):
        slopes, columns = zip(*[f(point, unit) for unit in np.eye(len(point))], strict=True)
        point = point - np.linalg.solve(columns, slopes[0])
    return point
