"""How a formula writes indexing: reading x[...], and writing into it.

The gradient of a read is a write into zeros. Where mathematics has a name for the result, the
formula uses it:

    the read                 its gradient, given g
    x[k]                     g * one_hot(k, len(x))
    the diagonal of A        diag(g)
    p[arange(len(y)), y]     g[:, None] * one_hot(y, number of columns)

An indexing op keeps its subscript as a `pattern`, with a `SLOT` where a variable goes. So x[i, 0]
has the pattern (SLOT, 0), and i is an input of the node. See `graph/subscripts.py`.
"""

from collections.abc import Sequence
from typing import Any

from minitheano.graph.extents import Axis, axes_of
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.subscripts import SLOT
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.traits import WHOLE_AXIS, has_arrays
from minitheano.study.maths.lengths import as_int, sliced_rows, subscript
from minitheano.study.maths.matrices import (
    MATRIX,
    TRANSPOSE,
    VECTOR,
    apart,
    column,
    counted,
    diag,
    eye,
    linear,
    one_hot,
    outer,
)
from minitheano.study.maths.rules.arrays import shuffled
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.sums import add
from minitheano.study.maths.terms import (
    ONE,
    ZERO,
    Bound,
    Term,
    call,
    measure,
    multiply,
    number,
    operands_of,
)

DIAGONAL = (..., SLOT, SLOT)  # the subscript with which `T.diagonal` reads


def length(t: Simplification, node: Apply) -> Term | None:
    """The length of an axis, if that is what the node computes, as x.shape[0] does."""
    axis = extent_of(node.output)
    return t.length(axis) if isinstance(axis, Axis) else None


def read(t: Simplification, node: Any, x: Variable, *indices: Variable) -> Term | None:
    """x[...], if there is a simpler way to write it, such as len(y) for y.shape[0]."""
    places = [t[index] for index in indices]
    if found := length(t, node) or _moved_axes(t[x], x, node.op.pattern):
        return found
    if _is_pairwise(node, x):
        return _diagonal(t.whole(x)) if _is_diagonal(t, x, *places) else None
    if place := _one_place(node, x, places):
        if len(node.op.pattern) == 1:
            return _entry(t.whole(x), place)
        row = shuffled(t.whole(x), 2, [1])
        return call(Subtensor(node.op.pattern[1:]), row, *places, shape=())
    match subscript(node.op, places):
        case [slice() as part]:
            # The gradient of stack([a, b]) gives b the slice g[1:2], which is written as g[1].
            rows = sliced_rows(node.op, t.whole(x), *places)
            if node.origin.backward and x.ndim == 1 and rows and len(rows) == 1:
                parts = t.whole(x), number(rows[0])
                return _entry(*parts) or call(Subtensor((SLOT,)), *parts, shape=())
            is_to_the_end = part.stop in (None, as_int(t.length(Axis(x, 0))))
            if not part.start and is_to_the_end and part.step is None:  # x[0 : len(x)] is x
                return t[x]
    return None


def write(t: Simplification, node: Any, x: Variable, y: Variable, *indices: Variable) -> Any:
    """Zeros, with y set or added at some places."""
    places = [t[index] for index in indices]
    if t[x] is not ZERO:
        return None
    if {*(pattern := node.op.pattern)} <= {None, WHOLE_AXIS}:  # x[:, None] has new axes
        ndim = x.ndim + pattern.count(None)
        return shuffled(t[y], ndim, [k for k in range(ndim) if None not in pattern[k : k + 1]])
    if _is_pairwise(node, x):
        rows, columns = map(t.length, axes_of(x))
        if _is_diagonal(t, x, *places):
            is_square = not t.lengths.differ(*axes_of(x))
            if t[y].is_scalar:
                return t[y] * eye(rows, columns, is_square)
            return diag(t[y], rows) if is_square else None
        return _at_labels(t, y, *indices, columns) if isinstance(node.op, IncSubtensor) else None
    if place := _one_place(node, x, places):
        axis = len(node.op.pattern) - 1
        if x.broadcastable[axis]:  # there is only one place to write to
            return t[y] if y.ndim < x.ndim else None
        unit = one_hot(place, t.length(Axis(x, axis)))
        if x.ndim == axis + 1 and y.ndim == 0:
            return t[y] * unit
        if not axis and y.broadcastable == VECTOR == x.broadcastable[1:]:  # y is one row
            return outer(unit, t.whole(y))
    return None


def surviving_writes(t: Simplification, node: Any, x: Variable, *indices: Variable) -> Term | None:
    """The gradient of a write has a mask, which is 0 for the entries that a later one overwrites.

    A write to a diagonal writes no entry twice, so there the mask is 1.
    """
    return ONE if node.op.pattern == DIAGONAL and any(counted(t[k]) for k in indices) else None


def _moved_axes(term: Term, x: Variable, pattern: Sequence[Any]) -> Term | None:
    """The term for a subscript that only adds or drops axes of length 1, such as x[:, None]."""
    axes, order = iter(range(x.ndim)), list[int | str]()
    for item in pattern:
        if item in (None, WHOLE_AXIS):
            order.append(next(axes) if item else "x")
        elif not (item in (0, -1) and x.broadcastable[next(axes)]):
            return None
    return shuffled(term, x.ndim, [*order, *axes])


def _one_place(node: Any, x: Variable, places: Sequence[Term]) -> Term | None:
    """The scalar k, if the subscript is x[k], or x[0, k] for a matrix of one row."""
    items = subscript(node.op, places)
    is_row = x.broadcastable == (True, False) and node.op.pattern[:-1] == (0,)
    if has_arrays(node.inputs[len(node.inputs) - len(places) :]):
        return None
    match items[is_row:]:
        case [int(k)]:
            return number(k)
        case [Term() as k]:
            return k
    return None


def _entry(array: Term, place: Term) -> Term | None:
    """array[place], if it can be worked out."""
    scale, array = apart(array)
    if counted(array) and isinstance(place, Bound) and not place.counter:  # arange(n)[i] is i
        return scale * place
    if array.is_identity:
        return scale * one_hot(place, measure(array, 1))
    amounts = []
    for amount, unit in map(apart, array.summands):  # (a * one_hot(0) + b * one_hot(1))[1] is b
        if unit.op != "one_hot" or unit.pattern != VECTOR:
            return None
        if any(k.value is None or k.value < 0 for k in (place, unit.parts[0])):
            return None
        amounts += [amount] if unit.parts[0] is place else []
    return scale * add(*amounts)


def _is_pairwise(node: Any, x: Variable) -> bool:
    """Whether the subscript is x[rows, columns] of a matrix."""
    return node.op.pattern in ((SLOT, SLOT), DIAGONAL) and x.broadcastable == MATRIX


def _is_diagonal(t: Simplification, x: Variable, rows: Term, columns: Term) -> bool:
    """Whether both indices are arange(n), where n is the length of the shorter side of x."""
    count = counted(rows) if rows is columns else None
    sides = set(map(t.length, axes_of(x)))
    return count is not None and sides == set(operands_of(count, minimum) or [count])


@linear
def _diagonal(a: Term) -> Term:
    (a,) = operands_of(a, TRANSPOSE) or [a]
    rows, columns = measure(a, 0), measure(a, 1)
    return call("diagonal", a, shape=[rows if rows is columns else call(minimum, rows, columns)])


def _at_labels(t: Simplification, g: Variable, *where: Any) -> Term | None:
    """Zeros, with g added at [arange(len(y)), y]. This assumes one label for each row."""
    rows, labels, classes = where
    if labels.ndim != 1 or not labels.type.is_integer:
        return None
    count = t.length(Axis(labels, 0))
    if counted(t[rows]) is not count or count.value is not None:
        return None
    scale, varying = apart(t[g])
    return multiply(scale, column(varying), one_hot(t.whole(labels), classes))
