"""The node of the full library, a subclass of the `Apply` in `graph/node.py`.

A node remembers the user's line that built it, and is checked as soon as it is built. So a mistake
in the shapes is reported on that line, and not later, in the middle of a call. `__init__.py`
registers this class in `graph/seams.py`, so every `Apply` that is made is an instance of it.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from minitheano.compiler.names import pass_on_suggestion
from minitheano.extensions.previews import compute_test_values
from minitheano.graph import node as plain
from minitheano.graph.op import Op
from minitheano.graph.variables import Variable
from minitheano.messages.describe import describe_node
from minitheano.messages.faults import check_statically
from minitheano.messages.origin import current_origin, inheriting
from minitheano.messages.purpose import Purpose, collect, purpose
from minitheano.ops.shapes.broadcasting import broadcasting_like
from minitheano.ops.sparse.seams import check_sparsity


class Apply(plain.Apply):
    def __init__(self, op: Op, inputs: Iterable[Variable], types: Any = None) -> None:
        """With `types`, the node is a copy of one that has been checked already."""
        self.origin = current_origin()
        super().__init__(op, inputs, types)
        if types is None:
            check_sparsity(self)
            check_statically(self)
            collect(self)
            compute_test_values(self)

    def rebuilt(self, inputs: Sequence[Variable], types: Any = None) -> plain.Apply:
        """The same op on other inputs. The copy is credited to the line that built this node."""
        if tuple(inputs) == self.inputs:
            return self
        with inheriting(self.origin):
            node = super().rebuilt(inputs, types)
        for old, new in zip(self.outputs, node.outputs, strict=True):
            # Gradients in the graph were built for the old type, so no axis may become
            # broadcastable now.
            new.type = broadcasting_like(new.type, old.type)
            pass_on_suggestion(old, new)
            if "tag" in vars(old):
                _copy_tag(old, new)
        return node

    __repr__: Any = describe_node

    def get_parents(self) -> list[Variable]:
        """The node's inputs."""
        return list(self.inputs)

    @property
    def nin(self) -> int:
        """The number of inputs."""
        return len(self.inputs)

    @property
    def nout(self) -> int:
        """The number of outputs."""
        return len(self.outputs)


def _copy_tag(old: Variable, new: Variable) -> None:
    """Copy the user's notes in `old.tag` to `new`, usually without the test value."""
    notes = dict(vars(old.tag))
    # As in Theano, a copy that `theano.clone` makes keeps the old test value (see previews.py),
    # but only if no new one could be computed.
    if purpose.get() is not Purpose.CLONE or hasattr(new.tag, "test_value"):
        notes.pop("test_value", None)
    vars(new.tag).update(notes)
