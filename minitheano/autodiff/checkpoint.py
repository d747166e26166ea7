"""`checkpoint` in the full library. `transforms/checkpointing.py` explains the idea.

A *block* is the piece of graph that a checkpointed function builds, and that the backward pass
computes a second time. Here a block starts at every variable that the function reads from outside,
and not only at its arguments. So the backward pass also recomputes the values that depend only on
weights, or on the state of a random generator.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Constant
from minitheano.messages.purpose import collecting_nodes
from minitheano.ops.sparse.types import is_sparse
from minitheano.transforms.checkpointing import marked
from minitheano.transforms.helpers import variables_within


def checkpoint(fn: Callable[..., Any]) -> Callable[..., Any]:
    """`fn`, with the same values and gradients, but with less memory for the backward pass.

    Only what goes into `fn` is kept from the forward pass. The backward pass computes the values
    inside `fn` a second time, with the same random draws, just when it needs them.

    >>> block = theano.checkpoint(lambda h: T.tanh(2 * T.tanh(h)))
    >>> x = T.dscalar("x")
    >>> T.grad(block(block(x)), x).eval({x: 0})
    array(4.)
    """
    if not callable(fn):
        raise TypeError(f"checkpoint takes a function, as in checkpoint(layer)(x), not {fn!r}.")

    @wraps(fn)
    def block(*arguments: Any, **named: Any) -> Any:
        with collecting_nodes() as built:
            results = fn(*arguments, **named)
        outer = {v for node in built for v in node.inputs if v.owner not in built}
        nodes = topological_order(variables_within(results), stop=outer)
        read = [v for node in nodes if node in built for v in node.inputs if v in outer]
        # `kept` becomes operands of the op that marks the block's end, which cannot take a sparse
        # matrix. The first and the second computation of the block read such a matrix directly.
        kept = [v for v in dict.fromkeys(read) if not (isinstance(v, Constant) or is_sparse(v))]
        return marked(results, kept)

    return block
