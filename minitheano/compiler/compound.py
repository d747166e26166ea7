"""`Compound`, the base class of the ops that hold graphs of their own.

A loop holds the graph of its body, and a compiled `ifelse` holds a graph for each branch. These are
the op's *inner graphs*. An inner graph is closed: it does not point into the graph around it, but
has inputs of its own, which the op feeds from its operands. `cut_out` makes such a graph.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from minitheano.compiler.schedule import Uses
from minitheano.graph.elementwise import cast
from minitheano.graph.extents import static_length
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.traverse import ancestors, substitute, topological_order
from minitheano.graph.types import Array, TensorType
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.traits import Traits


class Compound(Op, Traits):
    """What the compiler and the study tools need to ask of an op with inner graphs."""

    takes_sparse = True  # it only hands such an operand on to an inner graph

    @property
    def inner_graphs(self) -> Sequence[Sequence[Variable]]:
        """The outputs of each graph that the op holds, such as a loop's body."""
        raise NotImplementedError

    def with_inner_graph(self, change: Callable[..., Any]) -> Compound:
        """A copy of the op, whose inner inputs and outputs are `change(inputs, outputs)`."""
        return self

    def equal_form(self, output: Variable) -> Variable | None:
        """An expression that equals `output`, and is built from the op's other outputs.

        If a loop's step ends in sigmoid(z), this lets a rewrite outside the loop see the sigmoid.
        See `control/loops/edges.py`.
        """
        return None

    @property
    def may_not_end(self) -> bool:
        """Whether the op is a loop that runs until a condition holds, and so might run for ever."""
        return False

    def compute_for(self, node: Apply, uses: Uses, *operands: Array) -> Array:
        """`compute`, but free to leave out the parts of its outputs that none of `uses` reads."""
        return self.compute(*operands)

    def call(self, node: Apply, writer: Any, uses: Uses, operands: Sequence[str]) -> str:
        """The code for `node`: a call of functions that this method first defines with `writer`."""
        raise NotImplementedError


def inner_graphs(op: Op) -> Sequence[Sequence[Variable]]:
    """The outputs of each graph inside `op`. Most ops have none."""
    return op.inner_graphs if isinstance(op, Compound) else ()


def ops_within(op: Op) -> Iterator[Op]:
    """`op`, and every op of its inner graphs, at any depth."""
    yield op
    for graph in inner_graphs(op):
        for node in topological_order(graph):
            yield from ops_within(node.op)


def free_copy(variable: Variable) -> Variable:
    """A new input with the dtype and the broadcastable axes of `variable`, but of any lengths."""
    if is_sparse(variable):
        return variable.type(variable.name)
    return TensorType(variable.dtype, variable.broadcastable)(variable.name)


def cut_out(
    outputs: Sequence[Variable], inside: set[Variable]
) -> tuple[list[Variable], dict[Variable, Variable]]:
    """Copy the part of a graph that is `inside`, with a new input for whatever else it reads.

    Gives the copied outputs, and a dict from each outer variable to its new input. For exp(a + b)
    with only the exp inside, the copy is exp(u), and the dict is {a + b: u}.
    """
    read = ancestors(outputs, stop=_Complement(inside))
    outer = [v for v in read if v not in inside and not isinstance(v, Constant)]
    # A length that is known to be 1 must stay known: it may be what makes an axis broadcastable.
    ones = {v: cast(1, v.dtype) for v in outer if v.owner and static_length(extent_of(v)) == 1}
    inputs = {v: free_copy(v) for v in outer if v not in ones}
    return substitute(outputs, inputs | ones), inputs


@dataclass
class _Complement:
    """All the variables that are not among `members`."""

    members: set[Variable]

    def __contains__(self, variable: object) -> bool:
        return variable not in self.members
