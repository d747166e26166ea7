"""The elementary functions, such as sin and sqrt. Each line is one op, with its derivative.

The arguments are the op's name, the NumPy function, and the rule. A rule receives the adjoint `g`
(the derivative of the cost by the result), the result `out` and the operand `x`. It returns `g`
times the derivative of the function, which is the chain rule.
"""

import math

import numpy as np

from minitheano.graph.arithmetic import exp
from minitheano.graph.elementwise import Elementwise

exp2 = Elementwise("exp2", np.exp2, lambda g, out, x: g * out * math.log(2))
expm1 = Elementwise("expm1", np.expm1, lambda g, out, x: g * exp(x))
log2 = Elementwise("log2", np.log2, lambda g, out, x: g / (x * math.log(2)))
log10 = Elementwise("log10", np.log10, lambda g, out, x: g / (x * math.log(10)))
log1p = Elementwise("log1p", np.log1p, lambda g, out, x: g / (1 + x))
sqrt = Elementwise("sqrt", np.sqrt, lambda g, out, x: g / (2 * out))

sin: Elementwise = Elementwise("sin", np.sin, lambda g, out, x: g * cos(x))
cos: Elementwise = Elementwise("cos", np.cos, lambda g, out, x: -g * sin(x))
tan = Elementwise("tan", np.tan, lambda g, out, x: g * (1 + out**2))
arcsin = Elementwise("arcsin", np.arcsin, lambda g, out, x: g / sqrt(1 - x**2))
arccos = Elementwise("arccos", np.arccos, lambda g, out, x: -g / sqrt(1 - x**2))
arctan = Elementwise("arctan", np.arctan, lambda g, out, x: g / (1 + x**2))
arctan2 = Elementwise(
    "arctan2", np.arctan2, lambda g, out, y, x: (g * x / (x**2 + y**2), -g * y / (x**2 + y**2))
)
deg2rad = Elementwise("deg2rad", np.deg2rad, lambda g, out, x: g * (math.pi / 180))
rad2deg = Elementwise("rad2deg", np.rad2deg, lambda g, out, x: g * (180 / math.pi))

sinh = Elementwise("sinh", np.sinh, lambda g, out, x: g * cosh(x))
cosh: Elementwise = Elementwise("cosh", np.cosh, lambda g, out, x: g * sinh(x))
arcsinh = Elementwise("arcsinh", np.arcsinh, lambda g, out, x: g / sqrt(x**2 + 1))
arccosh = Elementwise("arccosh", np.arccosh, lambda g, out, x: g / sqrt(x**2 - 1))
arctanh = Elementwise("arctanh", np.arctanh, lambda g, out, x: g / (1 - x**2))
