"""A gradient checker, and four ops to try it on. One of them came with a wrong rule."""

import numpy as np
from graph import Elementwise, function, grad
from graph.types import TensorType

arctan = Elementwise("arctan", np.arctan, lambda g, out, x: g / (1 + x**2))
arcsinh = Elementwise("arcsinh", np.arcsinh, lambda g, out, x: g / (1 + x**2) ** 0.5)
cbrt = Elementwise("cbrt", np.cbrt, lambda g, out, x: g / (3 * out**2))
expm1 = Elementwise("expm1", np.expm1, lambda g, out, x: g * (out + 1))


def finite_differences(f, point, h=1e-6):
    """The gradient of `f` at the array `point`, by central differences with the step `h`.

    `f` takes an array, and gives one number. `point` is left as it is.
    """
    slopes = np.zeros(point.shape)
    for entry in np.ndindex(point.shape):
        step = np.zeros(point.shape)
        step[entry] = h
        slopes[entry] = (f(point + step) - f(point - step)) / (2 * h)
    return slopes


def is_right(build, point):
    """Whether `grad` agrees with finite differences for y = build(x), at the float array `point`.

    `build` takes a variable, and gives a variable of any shape.
    """
    x = TensorType("float64", shape=point.shape)("x")
    y = build(x)
    weights = np.random.default_rng(0).normal(size=function([x], y)(point).shape)
    cost = (weights * y).sum()
    wanted = finite_differences(function([x], cost), point)
    return np.allclose(function([x], grad(cost, x))(point), wanted, atol=1e-6)
