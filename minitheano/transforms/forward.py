"""Forward mode: how the outputs move when the inputs move in one direction.

Let J be the Jacobian, the matrix of the derivatives of each output by each input. A backward pass
that starts from the adjoint u gives the product uᵀ J, without ever building J. That is `Lop`,
because u stands on the left. Forward mode, `Rop`, gives J v for a *direction* v on the right.

`Rop` needs no rules of its own. uᵀ J is linear in u, so a second backward pass, from uᵀ J back to u
with the adjoint v, gives J v whatever the value of u. For y = x ** 2:

    the first pass builds     u * 2x
    the second pass builds    v * 2x,    which is the derivative of u * 2x by u, times v

The gradient is a graph like any other, so `Rop([grad(cost, x)], [x], [v])` is the Hessian times v.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from ..graph.elementwise import cast
from ..graph.gradient import adjoint_dtype, apply_rule, backpropagate
from ..graph.shapes import fill
from ..graph.variables import Variable

Variables: TypeAlias = Sequence[Variable]


def Lop(outputs: Variables, inputs: Variables, adjoints: Variables) -> list[Variable]:
    """uᵀ J: the adjoint of each of the `inputs`, given one adjoint for each of the `outputs`."""
    seeds: dict[Variable, Variable] = {}
    for output, adjoint in zip(outputs, adjoints, strict=True):
        seeds[output] = seeds[output] + adjoint if output in seeds else adjoint
    found = backpropagate(seeds, apply_rule)
    return [found[x] if x in found else zero_adjoint(x) for x in inputs]


def Rop(
    outputs: Variables,
    inputs: Variables,
    directions: Variables,
    backward: Callable[[Variables, Variables, Variables], list[Variable]] = Lop,
) -> list[Variable]:
    """J v: how fast each of the `outputs` moves, given one direction for each of the `inputs`."""
    u = [zero_adjoint(output) for output in outputs]  # any value would do
    u_times_jacobian = backward(outputs, inputs, u)
    return backward(u_times_jacobian, u, directions)


def zero_adjoint(variable: Variable) -> Variable:
    return fill(variable, cast(0, adjoint_dtype(variable)))
