"""`checkpoint`: trade time for memory, by computing some values twice.

The rule of tanh reads its result, and the rule of a product reads its factors. So the backward pass
needs the values of all the layers of a network, and they stay in memory from the forward pass on.
With `block = checkpoint(eight_layers)`, only the block's argument stays. The backward pass computes
the block's values again from that argument, just when it needs them, and drops them afterwards.

It takes two steps. `checkpoint` only marks where a block starts and ends, so `grad` works as it
always does. Then `recomputed` gives each block a second copy, which all the nodes outside the block
read in place of the first. For h = tanh(x) and y = tanh(h):

    the gradient as `grad` builds it    g * (1 - y ** 2) * (1 - h ** 2)
    and after `recomputed`              g * (1 - y2 ** 2) * (1 - h2 ** 2)
                                        where h2 = tanh(recompute(x)), and y2 = tanh(h2)

`recompute(x)` has the value of x. Without that node, the compiler would see that h and h2 are the
same expression, and would compute only one of them.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from ..graph.node import Apply
from ..graph.traverse import topological_order
from ..graph.variables import Variable
from .helpers import Marker, for_each, variables_within
from .rewriting import with_equal_inputs

Block: TypeAlias = tuple[Variable, ...]  # a block is known by its arguments


class Checkpoint(Marker):
    """A result of a block. The further operands are the block's arguments."""

    name = "checkpoint"


@dataclass(frozen=True, eq=False, repr=False)
class Recompute(Marker):
    """An argument of the second copy of a block.

    `turn` says when that copy should run. The backward pass meets the last block first, so the last
    block has turn 0, the block before it has turn 1, and so on.
    """

    turn: int
    name = "recompute"


def checkpoint(fn: Callable[..., Any]) -> Callable[..., Any]:
    """`fn`, as a block of which the backward pass keeps only the arguments."""

    def block(*arguments: Any, **named: Any) -> Any:
        return marked(fn(*arguments, **named), variables_within([arguments, named]))

    return block


def marked(results: Any, kept: Sequence[Variable]) -> Any:
    """`results`, marked as the end of a block that starts at the variables `kept`."""
    return for_each(lambda y, _: Checkpoint()(y, *kept) if isinstance(y, Variable) else y, results)


def recomputed(
    outputs: Sequence[Variable], may_repeat: Callable[[Apply], bool] = lambda node: True
) -> list[Variable]:
    """The graph with a second copy of each block. A node is copied only if `may_repeat` says so.

    One walk copies the outermost blocks. The call at the end then does the blocks inside those.
    """
    nodes = topological_order(outputs)
    block_of = outermost_blocks(nodes)
    if not block_of:
        return list(outputs)
    turns = {block: turn for turn, block in enumerate(dict.fromkeys(block_of.values()))}
    first: dict[Variable, Variable] = {}  # what each variable becomes
    second: dict[Variable, Variable] = {}  # and, for a variable inside a block, its second copy

    @cache
    def start_of(block: Block, argument: Variable) -> Variable:
        return Recompute(turns[block])(argument)

    def as_read_by(block: Block | None, x: Variable) -> Variable:
        is_outsider = x in second and block_of[x.owner] != block
        return second[x] if is_outsider else first.get(x, x)

    for node in nodes:
        block = block_of.get(node)
        inputs = [as_read_by(block, x) for x in node.inputs]
        if isinstance(node.op, Checkpoint) and node.inputs[1:] == block:
            first[node.output] = inputs[0]  # the mark has done its job
            continue
        first.update(zip(node.outputs, with_equal_inputs(node, inputs).outputs, strict=True))
        if block and may_repeat(node):
            again = [
                start_of(block, new) if x in block else second.get(x, new)
                for x, new in zip(node.inputs, inputs, strict=True)
            ]
            second.update(zip(node.outputs, with_equal_inputs(node, again).outputs, strict=True))
    return recomputed([first.get(output, output) for output in outputs], may_repeat)


def outermost_blocks(nodes: list[Apply]) -> dict[Any, Block]:
    """Map each node that lies inside a block to its outermost block. The last block comes first."""
    marks: dict[Block, list[Apply]] = defaultdict(list)
    for node in reversed(nodes):
        if isinstance(node.op, Checkpoint):
            marks[node.inputs[1:]].append(node)
    block_of: dict[Apply, Block] = {}
    for block, ends in marks.items():
        if ends[0] not in block_of:
            inside = set(block)
            for node in topological_order([end.output for end in ends], stop=block):
                if node in ends or not inside.isdisjoint(node.inputs):
                    inside.update(node.outputs)
                    block_of.setdefault(node, block)
    return block_of


def in_turn(nodes: list[Apply]) -> list[Apply]:
    """The `nodes` in another topological order, which finishes with one block before the next.

    A node's *stage* is the turn of the latest second copy that it depends on. For a copy inside
    another copy, the stage is a pair of turns, and so on. Sorting by stage keeps each node after
    its inputs.
    """
    if not any(isinstance(node.op, Recompute) for node in nodes):
        return nodes
    stage: dict[Apply | None, tuple[int, ...]] = {}
    for node in nodes:
        latest = max([stage.get(x.owner, ()) for x in node.inputs], default=())
        if isinstance(node.op, Recompute):
            stage[node] = (*latest, node.op.turn)
        elif latest:
            stage[node] = latest
    # A node that depends on no copy has no stage. It runs just before it is first needed.
    staged = sorted(filter(stage.__contains__, nodes), key=stage.__getitem__)
    return topological_order([node.outputs[0] for node in [*staged, *nodes]])
