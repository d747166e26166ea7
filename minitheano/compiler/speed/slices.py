"""Rewrite rules that speed up work on adjacent slices, such as z[:, :n] and z[:, n:2*n]."""

import math
from typing import NamedTuple

from minitheano.compiler.rewrites.match import Matcher
from minitheano.graph.arithmetic import tanh
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.subscripts import SLOT
from minitheano.graph.variables import Variable
from minitheano.ops.nnet.activations import sigmoid
from minitheano.ops.shapes.indexing import SetSubtensor
from minitheano.ops.traits import WHOLE_AXIS, pattern_of

MOST_SLICES = 16  # of one array that a rule looks at, so that compiling stays linear in the graph


class Band(NamedTuple):
    """A fixed range along one axis: `x[:, 2:5]` is Band(1, 2, 5), and `x[2:]` ends at infinity."""

    axis: int
    start: int
    stop: float

    def of(self, x: Variable) -> Variable:
        stop = None if self.stop == math.inf else int(self.stop)
        return Subtensor((WHOLE_AXIS,) * self.axis + ((self.start, stop, None),))(x)

    def is_apart_from(self, other: "Band") -> bool:
        return self.axis == other.axis and (self.stop <= other.start or other.stop <= self.start)


def _band(node: Apply) -> Band | None:
    """The part of `x` that a node reads or writes, if that is a band."""
    cuts = [(axis, cut) for axis, cut in enumerate(pattern_of(node)) if cut != WHOLE_AXIS]
    if len(cuts) != 1 or not isinstance(cuts[0][1], tuple) or SLOT in cuts[0][1]:
        return None
    axis, (start, stop, step) = cuts[0]
    band = Band(axis, start or 0, math.inf if stop is None else stop)
    return band if step is None and 0 <= band.start < band.stop else None


def write_over_zeros(node: Apply, match: Matcher) -> Variable | None:
    """d[:, a:b] += g -> d[:, a:b] = g in a gradient, if that part of d still holds its zeros."""
    band = _band(node) if isinstance(node.op, IncSubtensor) and match.in_gradient(node) else None
    if band is None:
        return None
    before = node.inputs[0]
    for _ in range(MOST_SLICES):
        if match.is_zeros(before):
            return SetSubtensor(pattern_of(node))(*node.inputs)
        earlier = match.made_by(before, SetSubtensor)
        written = None if earlier is None else _band(earlier)
        if earlier is None or written is None or not written.is_apart_from(band):
            break
        before = earlier.inputs[0]
    return None


def gates_together(node: Apply, match: Matcher) -> Variable | None:
    """sigmoid(z[:, :n]) and sigmoid(z[:, n:2*n]) -> the halves of one sigmoid(z[:, :2*n])."""
    slicing = match.made_by(node.inputs[0], Subtensor) if node.op in (sigmoid, tanh) else None
    if slicing is None:
        return None
    z, band = slicing.inputs[0], _band(slicing)
    gates = _gates(z, node.op, match)
    if band is None or band not in gates:
        return None
    whole = _joined(band, gates)
    if whole == band:
        return None
    within_whole = Band(band.axis, band.start - whole.start, band.stop - whole.start)
    return within_whole.of(node.op(whole.of(z)))


def _gates(z: Variable, op: Op, match: Matcher) -> list[Band]:
    """The bands of z that `op` is applied to.

    A *gate* is such a sigmoid or tanh of one band, as in an LSTM. A gate that is a result of the
    graph is left out, because as a slice of a larger array it would be slower for its readers.
    """
    readers, gates = match.readers(z), []
    for slicing in readers if len(readers) <= MOST_SLICES else ():
        if slicing and isinstance(slicing.op, Subtensor) and (band := _band(slicing)):
            for node in match.readers(slicing.output):
                if node and node.op is op and None not in match.readers(node.output):
                    gates.append(band)
    return gates


def _joined(band: Band, others: list[Band]) -> Band:
    """`band`, grown for as long as one of the others starts where it stops, or the reverse."""
    for other in others:
        if other.axis == band.axis and (other.start == band.stop or other.stop == band.start):
            grown = Band(band.axis, min(band.start, other.start), max(band.stop, other.stop))
            return _joined(grown, others)
    return band
