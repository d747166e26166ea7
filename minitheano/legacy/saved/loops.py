"""Translate Theano's `Scan` op into our loop.

The two keep a recurrent value in different ways. Our loop (`control/loops/`) carries *states* from
one step to the next, as a `for` loop carries h in `h = step(h)`. Theano keeps a *buffer*, an array
with one row for each step. A step reads the rows at certain offsets from its own position, which
Theano calls *taps*, and writes others. For example, h[t] = h[t-1] + h[t-2] has the taps -1 and -2,
and writes offset 0. The loop of a gradient may read and write several rows ahead.

In every case the rows that a step can reach form a window, which slides down the buffer. We make
the rows in the window the states of our loop. At each step, one row enters the window. Another
leaves it, and is an output of that step.
"""

from itertools import islice
from typing import Any

from minitheano.compiler.compound import free_copy
from minitheano.control.loops.op import State, build_loop
from minitheano.graph.elementwise import cast
from minitheano.graph.shapes import fill
from minitheano.graph.traverse import substitute
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Variable
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.joining import concatenate
from minitheano.ops.shapes.reshaping import padded_to, shape_padleft


def conformed(x: Variable, type: TensorType) -> Variable:
    """`x` with the dtype and the broadcasting that Theano gave it."""
    return patternbroadcast(cast(padded_to(x, type.ndim), type.dtype), type.broadcastable)


class _Window:
    """The rows of one buffer that a step can reach. The last row has just entered the window."""

    def __init__(self, buffer: Variable, like: Variable, reads: list[int], writes: list[int]):
        self.buffer, self.type = buffer, like.type
        self.offsets = range(min(*reads, *writes), max(*reads, *writes) + 1)
        self.rows = {offset: free_copy(like) for offset in self.offsets}
        self.writes = writes
        self.span = len(self.offsets) - 1
        self.reads_ahead = self.offsets[-1] in reads or self.offsets[-1] not in writes

    def entering(self) -> dict[Variable, Variable]:
        """The rows that enter the window, one for each step. Empty if no step needs them."""
        return {self.rows[self.offsets[-1]]: self.buffer[self.span :]} if self.reads_ahead else {}

    def slide(self, written: list[Variable]) -> tuple[Variable, list[State]]:
        """Take the rows that a step wrote. Give the row that leaves, and the next step's states."""
        after = self.rows | dict(zip(self.writes, written, strict=True))
        leaving, *staying = (conformed(row, self.type) for row in after.values())
        return leaving, [
            State(inner, fill(inner, new), conformed(self.buffer[k], self.type))
            for k, (inner, new) in enumerate(zip(self.rows.values(), staying, strict=False))
        ]

    def whole(self, left: Variable, last: list[Variable], steps: Variable) -> Variable:
        """The final buffer: the rows that `left` the window, its `last` rows, and any beyond."""
        unreached = [self.buffer[steps + self.span :]] if self.reads_ahead else []
        return concatenate([left, *map(shape_padleft, last), *unreached])


def loop(op: Any, steps: Variable, *operands: Variable) -> list[Variable]:
    """The outputs of one of Theano's `Scan` nodes.

    The node's operands (`outer`), its step's inputs (`inner`) and the step's results are flat
    lists. They come in groups, in this order, and the op stores the size of each group:

        sequences        n_seqs           in outer and inner
        buffers          tap_array        in all three
        shared values    n_shared_outs    in all three
        plain outputs    n_nit_sot        in outer as lengths; in the results before shared values
        the rest                          in outer and inner; they are the same at every step
    """
    outer, inner = iter(operands), iter(op.inputs)
    copies = {v: free_copy(v) for v in op.inputs}
    sequences = {copies[next(inner)]: whole for whole in islice(outer, op.n_seqs)}
    windows = []
    for k, reads in enumerate(op.tap_array):
        tapped = list(islice(inner, len(reads)))
        writes = op.mit_mot_out_slices[k] if k < op.n_mit_mot else [0]
        window = _Window(next(outer), tapped[0], reads, writes)
        copies |= {v: window.rows[tap] for v, tap in zip(tapped, reads, strict=True)}
        sequences |= window.entering()
        windows.append(window)
    shared = {copies[next(inner)]: first for first in islice(outer, op.n_shared_outs)}
    rest = islice(outer, op.n_nit_sot, None)
    invariants = {copies[v]: whole for v, whole in zip(inner, rest, strict=True)}

    results = iter(substitute(op.outputs, copies))
    emitted, states = [], []
    for window in windows:
        leaving, staying = window.slide(list(islice(results, len(window.writes))))
        emitted.append(leaving)
        states += staying
    emitted += islice(results, op.n_nit_sot)
    for v, first in shared.items():
        states.append(State(v, conformed(next(results), v.type), conformed(first, v.type)))
    stop = next(results) if op.as_while else None

    steps = cast(steps, "int64")
    ends, stacks = build_loop(
        steps, sequences, states, invariants, emitted, stop, int(op.truncate_gradient)
    )
    last = iter(ends)
    buffers = [
        window.whole(left, list(islice(last, window.span)), steps)
        for window, left in zip(windows, stacks, strict=False)
    ]
    return [*buffers, *stacks[len(windows) :], *last]
