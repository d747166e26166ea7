import math

import numpy as np
from hypothesis import strategies as st

import minitheano.tensor as T
from minitheano.gradient import disconnected_grad, zero_grad
from minitheano.ops.elementwise.arithmetic import NormSlope
from minitheano.ops.elementwise.identities import Provided, as_labels
from minitheano.ops.elementwise.probes import PartlyRead
from minitheano.ops.nnet.activations import LogsToWeigh, gap
from tests.ops.cases import Case, elementwise, floats, shapes

ANY, POSITIVE, UNIT, ABOVE_ONE = (-2, 2), (0.3, 3), (-0.9, 0.9), (1.2, 3)

UNARY = {
    "neg": (T.neg, np.negative, ANY),
    "sqr": (T.sqr, np.square, ANY),
    "inv": (T.inv, np.reciprocal, POSITIVE),
    "abs": (T.abs_, np.abs, ANY),
    "sgn": (T.sgn, np.sign, ANY),
    "round_half_to_even": (T.round, np.round, ANY),
    "round_half_away_from_zero": (T.round_half_away_from_zero, np.round, ANY),
    "erf": (T.erf, np.vectorize(math.erf), ANY),
    "erfc": (T.erfc, np.vectorize(math.erfc), ANY),
    "sigmoid": (T.nnet.sigmoid, lambda x: (1 + np.tanh(x / 2)) / 2, ANY),
    "softplus": (T.nnet.softplus, lambda x: np.log(1 + np.exp(x)), ANY),
    "relu": (T.nnet.relu, lambda x: x * (x > 0), ANY),
    "identity": (lambda x: x.copy(), np.copy, ANY),
}
for names, domain in [
    ("exp exp2 expm1 sin cos arctan sinh cosh tanh arcsinh deg2rad rad2deg", ANY),
    ("floor ceil trunc isnan isinf", ANY),
    ("log log2 log10 log1p sqrt", POSITIVE),
    ("tan arcsin arccos arctanh", UNIT),
    ("arccosh", ABOVE_ONE),
]:
    UNARY |= {name: (getattr(T, name), getattr(np, name), domain) for name in names.split()}

BINARY = {
    "add": (T.add, np.add, ANY, ANY),
    "sub": (T.sub, np.subtract, ANY, ANY),
    "mul": (T.mul, np.multiply, ANY, ANY),
    "true_div": (T.true_div, np.divide, ANY, POSITIVE),
    "int_div": (T.int_div, np.floor_divide, ANY, POSITIVE),
    "mod": (T.mod, np.mod, ANY, POSITIVE),
    "pow": (T.pow, np.power, POSITIVE, ANY),
    "arctan2": (T.arctan2, np.arctan2, POSITIVE, ANY),
    "gap": (gap, np.subtract, ANY, ANY),
    "logaddexp": (T.logaddexp, np.logaddexp, ANY, ANY),
    "maximum": (T.maximum, np.maximum, ANY, ANY),
    "minimum": (T.minimum, np.minimum, ANY, ANY),
    "eq": (T.eq, np.equal, ANY, ANY),
    "neq": (T.neq, np.not_equal, ANY, ANY),
    "lt": (T.lt, np.less, ANY, ANY),
    "le": (T.le, np.less_equal, ANY, ANY),
    "gt": (T.gt, np.greater, ANY, ANY),
    "ge": (T.ge, np.greater_equal, ANY, ANY),
    "fill": (T.fill, lambda model, value: np.broadcast_arrays(model, value)[1], ANY, ANY),
}
for name, both in {
    "and": lambda x, y: (x > 0) & (y > 0),
    "or": lambda x, y: (x > 0) | (y > 0),
    "xor": lambda x, y: (x > 0) ^ (y > 0),
    "invert": lambda x, y: ~(x > y),
}.items():
    BINARY[name] = (both, both, ANY, ANY)

CASES = {name: elementwise(*entry) for name, entry in (UNARY | BINARY).items()}
CASES["clip"] = elementwise(T.clip, np.clip, ANY, (-1.5, -0.1), (0.1, 1.5))
CASES["switch"] = elementwise(
    lambda c, x, y: T.switch(c > 0, x, y), lambda c, x, y: np.where(c > 0, x, y), ANY, ANY, ANY
)


def casting(x):
    dtype = "float32" if x.dtype == "float64" else "float64"
    return Case(lambda v: T.cast(v, dtype), lambda a: a.astype(dtype), [x], slope_of=lambda a: a)


def blocking(block):
    return lambda x: Case(lambda v: block(v) + v, lambda a: 2 * a, [x], slope_of=lambda a: a)


CASES["cast"] = shapes().flatmap(floats).map(casting)
CASES["zero_grad"] = shapes().flatmap(floats).map(blocking(zero_grad))
CASES["disconnected_grad"] = shapes().flatmap(floats).map(blocking(disconnected_grad))
CASES["norm_slope"] = elementwise(lambda x: NormSlope()(x, x), lambda x: x, POSITIVE)
CASES["logs_to_weigh"] = elementwise(lambda x: LogsToWeigh()(x, x), lambda x: x, POSITIVE)
CASES["provided"] = elementwise(
    lambda x: x * Provided("no")(np.int64(2), np.True_), lambda x: x * 2, ANY
)
CASES["checked_labels"] = elementwise(
    lambda x: x * as_labels(np.int32(2)), lambda x: x * 2, POSITIVE
)
CASES["partly_read"] = elementwise(lambda x: T.log(PartlyRead(0)(x)), np.log, POSITIVE)
CASES["arange"] = st.builds(
    lambda start, step: Case(
        lambda a, h: T.arange(a, a + 3.5 * h, h), lambda a, h: a + np.arange(4) * h, [start, step]
    ),
    floats(()),
    floats((), 0.5, 2),
)
