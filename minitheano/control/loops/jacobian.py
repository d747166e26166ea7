"""Whole Jacobians and Hessians.

`grad` differentiates one scalar. The Jacobian of an array has one row for each entry of that array,
so it is built as a loop whose step k takes the gradient of entry k. A Hessian is the Jacobian of a
gradient.

No step depends on another. So the compiler rewrites the step with `vmap`, to compute as many rows
at once as fit in a few megabytes: see hoisting.py.
"""

from collections.abc import Iterable
from typing import Any

from minitheano.autodiff.grad import grad
from minitheano.compiler.compound import cut_out
from minitheano.control.loops.lowering import variables_in_body
from minitheano.control.loops.op import build_loop
from minitheano.graph.indexing import IncSubtensor
from minitheano.graph.traverse import topological_order
from minitheano.graph.values import lscalar
from minitheano.graph.variables import Variable
from minitheano.messages.purpose import Purpose, building_for, collecting_nodes
from minitheano.ops.arguments import listed
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import arange
from minitheano.ops.shapes.reshaping import reshape


def jacobian(
    expression: Variable,
    wrt: Any,
    consider_constant: Iterable[Variable] | None = None,
    disconnected_inputs: str = "raise",
) -> Any:
    """The derivative of each entry of `expression` by each entry of `wrt`.

    The result has the axes of `expression`, followed by those of `wrt`. If `wrt` is a list, the
    result is a list too.

    >>> x = T.dvector("x")
    >>> T.jacobian(x**2, x).eval({x: [1, 2]}).tolist()
    [[2.0, 0.0], [0.0, 4.0]]
    """
    if not isinstance(expression, Variable):
        raise TypeError(f"jacobian takes one symbolic variable, not {type(expression).__name__}.")
    if expression.ndim == 0:
        return grad(expression, wrt, consider_constant, disconnected_inputs)
    inputs = listed(wrt)
    entries = expression if expression.ndim == 1 else expression.flatten()
    count, k = entries.shape[0], lscalar("x[t]")
    forward = {v for node in topological_order([entries]) for v in node.outputs}
    with building_for(Purpose.STEP), collecting_nodes() as built:
        row = grad(entries[k], inputs, consider_constant, disconnected_inputs)
        # The backward pass starts from zeros with a 1 at k. Those zeros are made in the body, so
        # that the compiler can see that they are zeros. It then replaces the product of that vector
        # and a matrix by row k of the matrix: see `dot_with_one_entry` in compiler/rewrites/.
        starts = [node for node in built if isinstance(node.op, IncSubtensor) and k in node.inputs]
        inside = variables_in_body({k, *(node.inputs[0] for node in starts)}, row, forward, built)
        # Unlike `scan`, this loop has no states: it updates nothing, and so every row sees the same
        # shared values and the same random draws.
        body, outer = cut_out(row, inside)
        _, rows = build_loop(count, {k: arange(count)}, [], {v: u for u, v in outer.items()}, body)
    blocks = []
    for stack, x in zip(rows, inputs, strict=True):
        block = reshape(stack, lengths_of(expression) + lengths_of(x))
        block.derivative_of = expression, x
        blocks.append(block)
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
