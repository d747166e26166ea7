"""Whole Jacobians and Hessians: a loop that takes the gradient of one entry at each step."""

from collections.abc import Iterable
from typing import Any

from minitheano.autodiff.grad import grad
from minitheano.control.loops.scan import scan
from minitheano.graph.traverse import ancestors
from minitheano.graph.variables import Variable
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import arange
from minitheano.ops.shapes.reshaping import reshape


def jacobian(
    expression: Variable,
    wrt: Any,
    consider_constant: Iterable[Variable] | None = None,
    disconnected_inputs: str = "raise",
) -> Any:
    """The derivative of each entry of `expression` by each of `wrt`, with the axes of both.

    >>> x = T.dvector("x")
    >>> T.jacobian(x**2, x).eval({x: [1, 2]}).tolist()
    [[2.0, 0.0], [0.0, 4.0]]
    """
    if not isinstance(expression, Variable):
        raise TypeError(f"jacobian takes one symbolic variable, not {type(expression).__name__}.")
    if expression.ndim == 0:
        return grad(expression, wrt, consider_constant, disconnected_inputs)
    inputs = list(wrt) if isinstance(wrt, list | tuple) else [wrt]
    entries = expression.flatten()

    def row(k: Variable, *_: Variable) -> list[Variable]:
        return grad(entries[k], inputs, consider_constant, disconnected_inputs)

    # Non-sequences are computed once, before the loop, so every row sees the same random draws.
    forward = [variable for variable in ancestors([entries]) if variable.owner]
    rows, _ = scan(row, arange(entries.shape[0]), non_sequences=forward, return_list=True)
    blocks = [
        reshape(block, lengths_of(expression) + lengths_of(x))
        for block, x in zip(rows, inputs, strict=True)
    ]
    for block, x in zip(blocks, inputs, strict=True):
        block.derivative_of = expression, x
    return type(wrt)(blocks) if isinstance(wrt, list | tuple) else blocks[0]


def hessian(
    cost: Variable,
    wrt: Any,
    consider_constant: Iterable[Variable] | None = None,
    disconnected_inputs: str = "raise",
) -> Any:
    """The second derivatives of `cost` by `wrt`. For a list, one block for each variable.

    >>> x = T.dvector("x")
    >>> T.hessian(x[0] ** 2 * x[1], x).eval({x: [1, 3]}).tolist()
    [[6.0, 2.0], [2.0, 0.0]]
    """
    constants = list(consider_constant or ())
    if isinstance(wrt, list | tuple):
        return type(wrt)(hessian(cost, x, constants, disconnected_inputs) for x in wrt)
    return jacobian(grad(cost, wrt, constants, disconnected_inputs), wrt, constants, "ignore")
