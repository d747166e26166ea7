"""Reverse-mode differentiation, which is also called backpropagation.

The *adjoint* of a variable is the derivative of the cost by that variable. The cost's own adjoint
is 1. Walk the graph backwards. When we reach a node, everything that uses its output has been
visited, so the adjoint of that output is complete. The op's rule turns it into one *share* for each
input, and a variable that is used several times adds its shares up. That is the chain rule.

For cost = x * y + x:

    the cost gets 1
    the sum passes that on to both of its inputs:   x * y gets 1, and x gets 1
    the product multiplies it by the other factor:  x gets y more, and y gets x

Nothing is computed here. An adjoint is one more expression in the graph, which is why a gradient
can be compiled like any other variable, or differentiated again.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, TypeAlias

from .elementwise import cast
from .node import Apply
from .op import Gradients
from .reductions import Sum
from .shapes import fill
from .traverse import ancestors, topological_order
from .types import dtype_name
from .variables import Variable, variables_in

Adjoints: TypeAlias = dict[Variable, Any]  # the values are variables, or anything else that adds
StepBack: TypeAlias = Callable[[Apply, Adjoints], Iterable[tuple[Variable, Any]]]


def grad(cost: Variable, wrt: Variable | Iterable[Variable]) -> Any:
    """The derivative of the scalar `cost` by `wrt`: one variable, or a list for a list."""
    targets = [wrt] if isinstance(wrt, Variable) else variables_in(wrt, "wrt")
    adjoints = backpropagate({cost: first_adjoint(cost)}, apply_rule)
    if unused := set(targets) - set(ancestors([cost])):
        raise ValueError(f"The cost does not depend on {unused}.")
    if whole := [target for target in targets if not target.type.is_float]:
        raise TypeError(f"{whole[0]} is not a float, so it has no slope. Write 3.0 in place of 3.")
    # A target gets no share if the cost depends on it only through steps such as x > 0.
    # Its gradient is then zeros in its own shape, which is what `fill` makes.
    gradients = [adjoints[v] if v in adjoints else fill(v, cast(0, v.dtype)) for v in targets]
    return gradients[0] if isinstance(wrt, Variable) else gradients


def backpropagate(seeds: Adjoints, step_back: StepBack, stop: Container[Variable] = ()) -> Adjoints:
    """The adjoint of each variable that the `seeds` depend on, given the adjoints of the seeds.

    A *seed* is a variable at which the walk starts, such as the cost. In *topological order* each
    node comes after the nodes that compute its inputs, so in reverse it comes after all its users.
    """
    adjoints = dict(seeds)
    for node in reversed(topological_order(seeds, stop)):
        for operand, share in step_back(node, adjoints):
            adjoints[operand] = adjoints[operand] + share if operand in adjoints else share
    return adjoints


def apply_rule(node: Apply, adjoints: Adjoints) -> Iterator[tuple[Variable, Variable]]:
    """One step back: from the adjoint of the output of `node`, the share of each of its inputs."""
    # An integer result is a step function of its inputs, so it has no slope to pass back.
    if node.output in adjoints and node.output.type.is_float:
        shares = node.op.grad(adjoints[node.output], node.output, *node.inputs)
        for operand, share in zip(node.inputs, checked_shares(node, shares), strict=False):
            if share is not None:
                yield operand, cast(undo_broadcasting(share, operand), adjoint_dtype(operand))


def undo_broadcasting(share: Variable, operand: Variable) -> Variable:
    """In matrix + bias, each entry of the bias is used once for every row. So sum over the rows.

    Broadcasting adds axes in front of an operand, and stretches its axes of length 1.
    """
    if added := list(range(share.ndim - operand.ndim)):
        share = Sum.over(share, added)
    pairs = enumerate(zip(operand.broadcastable, share.broadcastable, strict=True))
    if stretched := [axis for axis, (was_one, is_one) in pairs if was_one and not is_one]:
        share = Sum.over(share, stretched, keepdims=True)
    return share


def first_adjoint(cost: Variable) -> Variable:
    """dcost/dcost, which is 1."""
    if not isinstance(cost, Variable):
        raise TypeError(
            f"The cost must be a symbolic variable, not {type(cost).__name__}. Pass the "
            "expression itself, and not a compiled function or a value."
        )
    if cost.ndim != 0:
        raise TypeError(
            f"The cost must be a scalar, but {cost} is {cost.type}. "
            "Reduce it with .sum() or .mean()."
        )
    return fill(cost, cast(1, adjoint_dtype(cost)))


def adjoint_dtype(variable: Variable) -> str:
    """An adjoint holds floats, even that of an integer."""
    return variable.dtype if variable.type.is_float else dtype_name(None)


def checked_shares(node: Apply, returned: Gradients) -> list[Variable | None]:
    """What a rule has returned, as a list. A slip in it must not pass for a gradient of zero."""
    rule = f"The derivative rule of {node.op.name}"
    if returned is None:
        raise TypeError(f"{rule} returned nothing. Is its `return` missing?")
    shares: list[Any] = list(returned) if isinstance(returned, list | tuple) else [returned]
    if len(shares) > len(node.inputs) or any(v.type.is_float for v in node.inputs[len(shares) :]):
        raise ValueError(
            f"{rule} must return one share for each of its {len(node.inputs)} operands, "
            f"but returned {len(shares)}. Use None for a share of zero."
        )
    for operand, share in zip(node.inputs, shares, strict=False):
        if share is None:
            continue
        if not isinstance(share, Variable):
            raise TypeError(f"{rule} must return variables built from g, but returned {share!r}.")
        if not operand.ndim <= share.ndim <= max(v.ndim for v in [operand, *node.outputs]):
            raise ValueError(
                f"{rule} gave a {share.ndim}-d share to {operand}, which is {operand.ndim}-d."
            )
    return shares
