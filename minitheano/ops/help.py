"""The text that `help` shows for the elementwise ops, such as `T.tanh`.

`T.tanh` looks like a function, but is an instance of the class `Elementwise`, so `help(T.tanh)`
would describe that class. `document_ops` prevents this by giving each op in the table below its own
`__doc__` and `__signature__`. The tests run every example.
"""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from minitheano.graph import arithmetic as basic
from minitheano.graph.elementwise import Elementwise
from minitheano.ops.elementwise import arithmetic, functions, logic, special
from minitheano.ops.nnet import activations

# For each op: its operands, what it computes, an example, and the value of that example.
_OPS: dict[Elementwise, tuple[str, str, str, float]] = {
    basic.sub: ("x y", "x - y", "sub(5, 3)", 2),
    basic.true_div: ("x y", "x / y", "true_div(7, 2)", 3.5),
    basic.int_div: ("x y", "x // y, the quotient rounded down", "int_div(-7, 2)", -4),
    basic.mod: ("x y", "x % y, the remainder with the sign of y", "mod(-7, 2)", 1),
    basic.power: ("base exponent", "base ** exponent", "power(2, 3)", 8),
    basic.neg: ("x", "-x", "neg(2)", -2),
    basic.sgn: ("x", "the sign of x, which is -1, 0 or 1", "sgn(-5)", -1),
    basic.abs_: ("x", "|x|, whose slope at 0 is taken as 0", "abs_(-5)", 5),
    basic.exp: ("x", "e to the power x, which is its own derivative", "exp(1.0)", 2.7183),
    basic.log: ("x", "the natural logarithm, whose derivative is 1 / x", "log(np.e)", 1.0),
    basic.tanh: ("x", "sinh(x) / cosh(x), which lies between -1 and 1", "tanh(np.log(2))", 0.6),
    basic.eq: ("x y", "whether x equals y, which `==` does not do", "eq(2, 2)", True),
    basic.neq: ("x y", "whether x differs from y, which `!=` does not do", "neq(2, 2)", False),
    basic.lt: ("x y", "x < y", "lt(2, 2)", False),
    basic.le: ("x y", "x <= y", "le(2, 2)", True),
    basic.gt: ("x y", "x > y", "gt(2, 2)", False),
    basic.ge: ("x y", "x >= y", "ge(2, 2)", True),
    basic.and_: ("x y", "x & y, bit by bit", "and_(0b110, 0b011)", 0b010),
    basic.or_: ("x y", "x | y, bit by bit", "or_(0b110, 0b011)", 0b111),
    basic.invert: ("x", "~x, which flips every bit", "invert(np.True_)", False),
    basic.switch: ("c x y", "x where c holds, and y elsewhere", "switch(0, 1, 2)", 2),
    logic.xor: ("x y", "x ^ y, bit by bit", "xor(0b110, 0b011)", 0b101),
    logic.isnan: ("x", "whether x is NaN", "isnan(np.nan)", True),
    logic.isinf: ("x", "whether x is infinite", "isinf(-np.inf)", True),
    basic.maximum: ("x y", "the larger operand, which is x in a tie", "maximum(2, 3)", 3),
    logic.minimum: ("x y", "the smaller operand, which is x in a tie", "minimum(2, 3)", 2),
    logic.clip: ("x low high", "x, moved into the range from low to high", "clip(7, 0, 5)", 5),
    arithmetic.sqr: ("x", "x * x", "sqr(3)", 9),
    arithmetic.inv: ("x", "1 / x", "inv(4)", 0.25),
    arithmetic.floor: ("x", "x rounded down", "floor(-1.5)", -2.0),
    arithmetic.ceil: ("x", "x rounded up", "ceil(1.5)", 2.0),
    arithmetic.trunc: ("x", "x rounded towards zero", "trunc(-1.5)", -1.0),
    arithmetic.round_half_to_even: ("x", "x rounded", "round_half_to_even(2.5)", 2.0),
    arithmetic.round_half_away_from_zero: ("x", "x rounded", "round_half_away_from_zero(2.5)", 3.0),
    functions.exp2: ("x", "2 to the power x", "exp2(3.0)", 8.0),
    functions.expm1: ("x", "exp(x) - 1, accurately for a tiny x too", "expm1(np.log(3))", 2.0),
    functions.log2: ("x", "the logarithm to base 2", "log2(8.0)", 3.0),
    functions.log10: ("x", "the logarithm to base 10", "log10(100.0)", 2.0),
    functions.log1p: ("x", "log(1 + x), accurately for a tiny x too", "log1p(np.e - 1)", 1.0),
    functions.sqrt: ("x", "the square root", "sqrt(9.0)", 3.0),
    functions.sin: ("x", "the sine of x radians", "sin(np.pi / 6)", 0.5),
    functions.cos: ("x", "the cosine of x radians", "cos(np.pi / 3)", 0.5),
    functions.tan: ("x", "the tangent of x radians", "tan(np.pi / 4)", 1.0),
    functions.arcsin: ("x", "the angle from -π/2 to π/2 whose sine is x", "arcsin(1.0)", 1.5708),
    functions.arccos: ("x", "the angle from 0 to π whose cosine is x", "arccos(-1.0)", 3.1416),
    functions.arctan: ("x", "the angle from -π/2 to π/2 with tangent x", "arctan(1.0)", 0.7854),
    functions.arctan2: ("y x", "the angle of the point (x, y)", "arctan2(0.0, -1.0)", 3.1416),
    functions.deg2rad: ("x", "x degrees in radians", "deg2rad(180.0)", 3.1416),
    functions.rad2deg: ("x", "x radians in degrees", "rad2deg(np.pi)", 180.0),
    functions.sinh: ("x", "(exp(x) - exp(-x)) / 2", "sinh(np.log(2))", 0.75),
    functions.cosh: ("x", "(exp(x) + exp(-x)) / 2", "cosh(np.log(2))", 1.25),
    functions.arcsinh: ("x", "the inverse of sinh", "arcsinh(np.sinh(2))", 2.0),
    functions.arccosh: ("x", "the inverse of cosh, for x >= 1", "arccosh(np.cosh(2))", 2.0),
    functions.arctanh: ("x", "the inverse of tanh, for |x| < 1", "arctanh(np.tanh(2))", 2.0),
    special.erf: ("x", "2 / √π times the integral of exp(-t²) from 0 to x", "erf(np.inf)", 1.0),
    special.erfc: ("x", "1 - erf(x), accurately for a large x too", "erfc(0.0)", 1.0),
    special.erfinv: ("x", "the y with erf(y) = x", "erfinv(T.erf(0.5))", 0.5),
    special.erfcinv: ("x", "the y with erfc(y) = x", "erfcinv(T.erfc(9.0))", 9.0),
    special.erfcx: ("x", "exp(x²) erfc(x), which does not underflow", "erfcx(100.0)", 0.0056),
    special.gamma: ("x", "Γ(x), which for a whole number is (x - 1)!", "gamma(5.0)", 24.0),
    special.gammaln: ("x", "log |Γ(x)|, even where Γ(x) overflows", "gammaln(2.0)", 0.0),
    special.xlogx: ("x", "x * log(x), or 0 where x is 0", "xlogx.xlogx(0.0)", 0.0),
    special.xlogy0: ("x y", "x * log(y), or 0 where x is 0", "xlogx.xlogy0(2.0, np.e)", 2.0),
    activations.logaddexp: ("x y", "log(exp(x) + exp(y))", "logaddexp(800.0, 0.0)", 800.0),
    activations.sigmoid: ("x", "1 / (1 + exp(-x))", "nnet.sigmoid(np.log(3))", 0.75),
    activations.softplus: ("x", "log(1 + exp(x)), a smooth relu", "nnet.softplus(800.0)", 800.0),
}


def op_doc(op: Elementwise) -> str:
    """The docstring for an op of the table: one sentence, and an example."""
    operands, meaning, example, value = _OPS[op]
    rounded = ".round(4)" if isinstance(value, float) else ""
    return (
        f"{op.name}({', '.join(operands.split())}) computes, for each entry, {meaning}.\n\n"
        f">>> print(T.{example}.eval(){rounded})\n{value}"
    )


def document_ops() -> None:
    """Give each op of the table its docstring and its signature."""
    for op, (operands, *_) in _OPS.items():
        parameters = [Parameter(name, Parameter.POSITIONAL_ONLY) for name in operands.split()]
        vars(op).update(__doc__=op_doc(op), __signature__=Signature(parameters))


def named(function: Callable[..., Any], name: str, doc: str | None) -> Callable[..., Any]:
    """Set the name and the docstring of a function that was made inside another function."""
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return function
