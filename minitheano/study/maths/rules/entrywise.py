"""How a formula writes arithmetic, functions that work entry by entry, `switch` and `ifelse`.

Some derivative rules take care over single points, such as the slope of relu at 0. A textbook
passes over those points, and so do the rules here. They do so only for a node that `grad` built,
which has `node.origin.backward`. A test that the user wrote always stays in the formula.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from minitheano.control.branches import IfElse
from minitheano.graph.arithmetic import (
    and_,
    eq,
    exp,
    ge,
    gt,
    le,
    lt,
    maximum,
    neq,
    or_,
    sgn,
    switch,
)
from minitheano.graph.node import Apply
from minitheano.graph.probabilities import Softmax
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.nnet.activations import LogSoftmax, sigmoid
from minitheano.ops.reductions.kinds import Max, Min
from minitheano.study.maths.matrices import COLUMN, MATRIX, add_products, counted, eye
from minitheano.study.maths.rules.totals import norm
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.sums import add
from minitheano.study.maths.terms import (
    ONE,
    ZERO,
    Term,
    call,
    is_truth,
    multiply,
    number,
    operands_of,
)

# The ways in which the backward pass restates the condition c of an ifelse. Each row has an op, its
# operands after c, and -1 if the result is the opposite of c.
RESTATEMENTS: list[Any] = [
    (IfElse, (ONE, ZERO), 1),  # ifelse(c, 1, 0)
    (IfElse, (ZERO, ONE), -1),  # ifelse(c, 0, 1)
    (neq, (ZERO,), 1),  # c != 0
    (eq, (ZERO,), -1),  # c == 0
]


def addition(t: Simplification, node: Apply, x: Variable, y: Variable) -> Term:
    a, b = t[x], t[y]
    if node.output.dtype == "bool":  # on booleans, NumPy's + means "or"
        return call(or_, a, b)
    if a.op == b.op == switch and a.parts[0] is b.parts[0]:  # one condition: add branch to branch
        return call(switch, a.parts[0], *map(add, a.parts[1:], b.parts[1:]))
    if node.origin.backward and a.op == sgn and b is ONE and isinstance(y, Constant):
        # The slope of relu is (sgn(z) + 1) / 2. Away from z = 0, that is z > 0.
        (z,) = a.parts
        return number(2) * (call(lt, -z, ZERO) if z.coefficient < 0 else call(gt, z, ZERO))
    # The backward pass meets the last use of a variable first. Put the shares in the user's order.
    are_shares = node.origin.backward and a.value is b.value is None
    return add_products(b, a) if are_shares else add_products(a, b)


def quotient(above: Term, below: Term) -> Term:
    """above / below, except that 1 / (1 + exp(u)) is written as sigmoid(-u)."""
    if above is ONE and ONE in below.summands:
        for u in operands_of(add(below, -ONE), exp):
            return standard_sigmoid(-u)
    return above / below


def standard_sigmoid(z: Term) -> Term:
    """sigmoid(z), written either so or as the equal 1 - sigmoid(-z).

    Terms can cancel only if a formula does not mix sigmoid(a - b) with sigmoid(b - a). Any fixed
    choice will do. Ours gives a plus sign to the summand whose factors were made first.
    """

    def age(part: Term) -> list[Any]:
        return sorted((base.serial, n) for base, n in part.powers.items()) or [(np.inf,)]

    if min(z.summands, key=age).coefficient < 0:
        return add(ONE, -call(sigmoid, -z))
    return call(sigmoid, z)


def raising(t: Simplification, node: Apply, x: Variable, p: Variable) -> Term | None:
    """x ** p for a number p. The square root of a sum of squares is written as a norm."""
    exponent = t[p].value
    if exponent is None:
        return None
    return (exponent == 0.5 and norm(t[x], 2)) or t[x] ** exponent


def exponential(t: Simplification, node: Apply, x: Variable) -> Term | None:
    """exp(logsoftmax(z)) is softmax(z)."""
    for z in operands_of(t[x], LogSoftmax):
        return call(Softmax(t[x].op.axes), z)
    return None


def equality(t: Simplification, node: Apply, x: Variable, y: Variable) -> Term | None:
    """x == y, where that test stands for something simpler, such as an identity matrix."""
    a, b = t[x], t[y]
    if b is ZERO and node.origin.backward and x in t.lengths.radicands:
        return ZERO  # the gradient of a norm asks whether the norm is 0. Assume that it is not
    if a.op in (maximum, minimum) and a.parts[0] is b:  # maximum(b, c) == b says that b >= c
        test, mirrored = (ge, le) if a.op == maximum else (le, ge)
        return call(test, *a.parts) if b.value is None else call(mirrored, *a.parts[::-1])
    if b is ZERO and a.pattern == MATRIX and len(a.summands) == 2:
        across, down = a.parts  # `eye` is built as arange(m) - arange(n)[:, None] == 0
        for numbers in operands_of(-down, COLUMN):
            rows, columns = counted(numbers), counted(across)
            return rows and columns and eye(rows, columns)
    return None


def switching(t: Simplification, node: Apply, *inputs: Variable) -> Term:
    """switch(condition, chosen, other), without the tests that a reader does not need."""
    condition, chosen, other = (t[x] for x in inputs)
    if condition.value is not None:
        return chosen if condition.value else other
    # The derivative of x ** p has switch(x == 0, 1, x) in place of x, to avoid 0 * infinity.
    first_test, *_ = operands_of(condition, and_) or [condition]
    if node.origin.backward and chosen is ONE and operands_of(first_test, eq) == (other, ZERO):
        return other
    # The condition holds inside the chosen branch, so a factor there need not test it again.
    factors = [
        (base.parts[1] if base.op == switch and base.parts[0] is condition else base) ** exponent
        for base, exponent in chosen.powers.items()
        if base is not condition or not is_truth(base)
    ]
    return choice(condition, multiply(number(chosen.coefficient), *factors), other)


def choice(condition: Term, chosen: Term, other: Term) -> Term:
    """A switch, except that switch(x > 0, 3, 0) is 3 * (x > 0).

    The gradient of max(z) is a product too, with z == max(z), so that its shares can cancel.
    """
    is_extreme = any(isinstance((x.meaning or x).op, Max | Min) for x in operands_of(condition, eq))
    if is_truth(condition) and (is_extreme or chosen.value is not None) and other is ZERO:
        return chosen * condition
    return call(switch, condition, chosen, other)


def branching(t: Simplification, node: Apply, *inputs: Variable) -> Term:
    """Write the condition of an `ifelse` as the user did, and not as `grad` restated it."""
    condition, *branches = map(t.whole, inputs)
    for op, constants, step in RESTATEMENTS:
        if operands_of(condition, op)[1:] == constants and (op != eq or node.origin.backward):
            condition, branches = condition.parts[0], branches[::step]
    return t.called(node.output, node, [condition, *branches])


def on_numbers(t: Simplification, node: Apply, *inputs: Variable) -> Term | None:
    """Work out a function of numbers if the result is whole: log(1) is 0, but log(2) stays."""
    if all(t[x].value is not None for x in inputs):
        values = [np.array(t[x].value, x.dtype) for x in inputs]
        with np.errstate(all="ignore"), suppress(ValueError):
            result = float(node.op.compute(*values))
            return number(int(result)) if result.is_integer() else None
    return None


def cast(t: Simplification, node: Apply, x: Variable) -> Term | None:
    """A cast is left out, unless it can change a value, as a cast of 2.5 to an integer does."""
    return t[x] if node.output.type.is_float or np.can_cast(x.dtype, node.output.dtype) else None
