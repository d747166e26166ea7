"""`vmap`: write a function for one example, and get the function for a whole batch, with no loop.

A *batch* holds the values of a variable for all the examples, along a new first axis. `vmap` calls
the function once, on symbolic examples. Then it walks the graph that the function has built, and
a *batching rule* for each op builds the node that works on batches. For `tanh(dot(x, W)).sum(0)`:

    for one example                 for the batch
    x        a vector               xs           a matrix, with a row for each example
    dot(x, W)                       dot(xs, W)   W is the same for every example, so it stays
    tanh(...)                       tanh(...)
    sum(..., axis=0)                sum(..., axis=1)

The function may call `grad`, because a gradient is only more nodes. That gives *per-example
gradients*: vmap(lambda x, y: grad(loss(x, y), W))(xs, ys). The rules are in batching_rules.py.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ..graph.extents import Axis, Extent
from ..graph.node import Apply
from ..graph.shapes import dimshuffle, normalise_axis
from ..graph.traverse import topological_order
from ..graph.types import TensorType
from ..graph.variables import Variable, as_variable
from .batching_rules import RULES, is_batch, repeated
from .helpers import Marker, for_each


class NoRule(NotImplementedError):
    """No batching rule can handle some node."""


class Batcher:
    """The walk. `batches` gives the batch for each variable that stands for one example."""

    rules = RULES

    def __init__(self, batches: dict[Variable, Variable]) -> None:
        # What each variable has become: its batch, or one value that serves all the examples.
        self.new = dict(batches)

    def run(self, outputs: Sequence[Variable]) -> list[Variable]:
        """What each of `outputs` becomes."""
        for node in self.nodes_behind(outputs):
            operands = [self.new.get(variable, variable) for variable in node.inputs]
            self.new.update(zip(node.outputs, self.step(node, operands), strict=True))
        return [self.new.get(output, output) for output in outputs]

    def nodes_behind(self, outputs: Sequence[Variable]) -> list[Apply]:
        """The nodes that `outputs` need, and that have not been batched yet."""
        return topological_order(outputs, stop=self.new)

    def step(self, node: Apply, operands: list[Variable]) -> Sequence[Variable]:
        """What the outputs of `node` become, given the `operands` that its inputs have become."""
        if not any(map(is_batch, operands, node.inputs)):
            return node.rebuilt(operands).outputs
        for kind, rule in self.rules.items():
            if isinstance(node.op, kind) and (batch := rule(node, *operands)) is not None:
                return [batch]
        return self.without_a_rule(node, operands)

    def without_a_rule(self, node: Apply, operands: list[Variable]) -> Sequence[Variable]:
        """The full library runs such a node in a loop."""
        raise NoRule(f"vmap has no rule for this use of {node.op.name}: see RULES.")


def vmap(
    fn: Callable[..., Any],
    in_axes: Any = 0,
    out_axes: Any = 0,
    batcher: Callable[[dict[Variable, Variable]], Batcher] = Batcher,
) -> Callable[..., Any]:
    """The function that applies `fn` to each example of its arguments, and stacks the results.

    `in_axes` says along which axis of the arguments the examples lie: one axis for all, or a tuple
    with one for each argument. None means that an argument is the same for every example.
    `out_axes` says likewise where the results have their axis of examples.
    """

    def on_batches(*arguments: Any) -> Any:
        batches: dict[Variable, Variable] = {}

        def one_example(argument: Any, axis: int | None) -> Any:
            if axis is None:
                return argument
            batch = moved(as_variable(argument), axis, 0)
            example = TensorType(batch.dtype, shape=batch.type.shape[1:])(batch.name)
            batches[example] = batch
            return example

        examples = for_each(one_example, arguments, in_axes)
        if not batches:
            raise ValueError("vmap needs an argument that holds examples, and has none.")
        results = fn(*examples)
        all_batches = list(batches.values())
        checked = {example: same_length(batch, all_batches) for example, batch in batches.items()}
        walk, some_batch = batcher(checked), next(iter(checked.values()))

        def all_examples(result: Any, axis: int) -> Variable:
            if result is None or axis is None:
                raise ValueError(f"vmap cannot stack the result {result} along the axis {axis}.")
            result = as_variable(result)
            (new,) = walk.run([result])
            return moved(new if is_batch(new, result) else repeated(new, some_batch), 0, axis)

        return for_each(all_examples, results, out_axes)

    return on_batches


@dataclass(frozen=True, eq=False, repr=False)
class SameLength(Marker):
    """A batch, with the check that it has as many examples as the further operands."""

    axes: tuple[int, ...]  # for each operand, its axis of examples, counted from the end
    name = "vmap"

    def equal_lengths(self, *batches: Variable) -> Iterable[tuple[Extent, Extent]]:
        pairs = zip(batches, self.axes, strict=True)
        first, *others = [Axis(batch, batch.ndim + axis) for batch, axis in pairs]
        return [(first, other) for other in others]


def same_length(batch: Variable, batches: list[Variable]) -> Variable:
    """`batch`, with a check at run time that all the `batches` have the same number of examples.

    The axes are counted from the end, because a `vmap` around this one would add an axis in front.
    """
    operands = [batch, *(other for other in batches if other is not batch)]
    return SameLength(tuple(-x.ndim for x in operands))(*operands) if operands[1:] else batch


def moved(x: Variable, source: int, destination: int) -> Variable:
    """`x`, with its axis `source` moved to the position `destination`."""
    if not all(isinstance(axis, Integral) for axis in (source, destination)):
        raise TypeError(f"An axis of {x} is an integer, but got {source or destination!r}.")
    source, destination = (normalise_axis(axis, x.ndim, x) for axis in (source, destination))
    order = [axis for axis in range(x.ndim) if axis != source]
    order.insert(destination, source)
    return x if source == destination else dimshuffle(x, order)
