"""Reverse-mode differentiation.

The *adjoint* of a variable is the derivative of the cost with respect to it. The cost's own
adjoint is 1. Walk the graph backwards: at each node the adjoint of the output is complete, the
op's rule splits it into one share per input, and a variable that is used several times adds
its shares up. That is the chain rule, and all there is to backpropagation.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any, TypeAlias

from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable

Adjoints: TypeAlias = dict[Variable, Any]
StepBack: TypeAlias = Callable[[Apply, Adjoints], Iterable[tuple[Variable, Any]]]


def backpropagate(seeds: Adjoints, step_back: StepBack, stop: Container[Variable] = ()) -> Adjoints:
    """The adjoint of every variable that the `seeds` depend on."""
    adjoints = dict(seeds)
    for node in reversed(topological_order(seeds, stop)):
        for operand, share in step_back(node, adjoints):
            adjoints[operand] = adjoints[operand] + share if operand in adjoints else share
    return adjoints


def checked_shares(node: Apply, returned: Gradients) -> Sequence[Variable | None]:
    """What a rule has returned, as a list. A slip in it must not pass for a gradient of zero."""
    rule = f"The derivative rule of {node.op.name}"
    if returned is None:
        raise TypeError(f"{rule} returned nothing. Is its `return` missing?")
    shares: list[Any] = list(returned) if isinstance(returned, list | tuple) else [returned]
    left_out = node.inputs[len(shares) :]
    if len(shares) > len(node.inputs) or any(operand.type.is_float for operand in left_out):
        raise ValueError(
            f"{rule} must return one share for each of its {len(node.inputs)} operands, "
            f"but returned {len(shares)}. Use None for a share of zero."
        )
    most_axes = max(output.ndim for output in node.outputs)
    for operand, share in zip(node.inputs, shares, strict=False):
        if share is None:
            continue
        if not isinstance(share, Variable):
            raise TypeError(f"{rule} must return variables built from g, but returned {share!r}.")
        if not operand.ndim <= share.ndim <= max(operand.ndim, most_axes):
            raise ValueError(
                f"{rule} gave a {share.ndim}-d share to {operand}, which is {operand.ndim}-d."
            )
    return shares
