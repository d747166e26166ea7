"""What the compiler may assume about an op, beyond its type and its value.

An op that derives from `Traits` makes these promises itself. The ops of the small library know
nothing of a compiler, so theirs are in the table at the end. Of any other op, such as a user's
own, the compiler assumes the worst: its result may be one of its operands, and it may fail.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from minitheano.graph import indexing
from minitheano.graph.arithmetic import int_div, mod, plus, power, sub, switch, times, true_div
from minitheano.graph.elementwise import Cast, Elementwise
from minitheano.graph.indexing import ARange, IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Op, Refer
from minitheano.graph.probabilities import Softmax
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Argmax, Mean, Sum
from minitheano.graph.shapes import DimShuffle, Fill, Shape
from minitheano.graph.subscripts import SLOT, Pattern, subscript_text
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.messages.faults import index_out_of_bounds
from minitheano.messages.origin import node_from

# NumPy's default integer has 32 bits on some platforms, such as Pyodide. Ours always has 64.
HAS_WIDE_INTEGERS = np.dtype(int) == "int64"

FIRST_INPUT = frozenset({0})  # for the traits below that are sets of positions


class Traits:
    """By deriving from this, an op promises that its result is a new array, but for `view_of`."""

    view_of = frozenset[int]()  # the positions of the inputs whose memory the result may share
    shape_only = frozenset[int]()  # those of the inputs whose shape is read, but not their values
    is_elementwise = False  # each entry of the result depends on the matching entry of each input
    rearranges = False  # each entry of the result is a copy of an entry of the first input
    has_effects = False  # it must run at each call, even on constants: to print, for example
    never_fails = False  # `compute` cannot raise, once the op's `equal_lengths` hold
    takes_sparse = False  # it accepts a sparse matrix as an operand, although it is no sparse op
    takes_ints = False  # its code can take a length as a Python int, and not only as an int64

    def viewed_inputs(self, node: Apply) -> Sequence[Variable]:
        return [node.inputs[k] for k in self.view_of]

    def inputs_behind(self, node: Apply, outputs: Sequence[Variable]) -> Sequence[Variable]:
        """The inputs that these of the node's outputs depend on."""
        return node.inputs

    def can_fail(self, node: Apply) -> bool:
        return not self.never_fails

    def rehearsal(self, node: Apply) -> Apply | None:
        """A cheaper node that fails just when `node` does, for when its value is not needed."""
        return None

    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        """A quicker line of NumPy than the op's own `code`, if there is one for this node."""
        return None

    def overwritable(self, node: Apply) -> Iterable[Variable]:
        """The inputs whose arrays `code_into` could reuse, if they have the result's type."""
        return ()

    def code_into(self, target: str, node: Apply, refer: Refer, *operands: str) -> str:
        """The op's `code`, but with the result written into the array `target`."""
        raise NotImplementedError

    def statement_on(self, position: int, node: Apply, *operands: str) -> str | None:
        """A statement that turns the operand at `position` into the result, such as `z += b`."""
        return None


class TrustedElementwise(Elementwise):
    """Its function, like a NumPy ufunc, returns a new array. `f.source` prints that function."""


def traits(op: Op) -> Traits:
    """The promises that hold for `op`."""
    if isinstance(op, Traits):
        return op
    return _ELEMENTWISE if isinstance(op, Elementwise) else _TABLE.get(type(op), _UNKNOWN)


def is_trusted(op: Op) -> bool:
    """Whether anything has been promised about `op`."""
    if isinstance(op, Elementwise) and not isinstance(op.function, np.ufunc):
        return isinstance(op, TrustedElementwise) or op in (switch, int_div, mod)
    return traits(op) is not _UNKNOWN


def value_inputs(node: Apply) -> Sequence[Variable]:
    """The inputs whose values matter, and not just their shapes."""
    shape_only = traits(node.op).shape_only
    return [v for k, v in enumerate(node.inputs) if k not in shape_only]


def viewed_inputs(node: Apply) -> Sequence[Variable]:
    """The inputs whose memory the outputs of `node` may share."""
    return traits(node.op).viewed_inputs(node) if is_trusted(node.op) else node.inputs


def can_fail(node: Apply) -> bool:
    """Whether computing `node` can raise, although its `equal_lengths` hold."""
    return traits(node.op).can_fail(node)


# The ops of the small library.


class _NeverFails(Traits):
    never_fails = True


class _Elementwise(Traits):
    is_elementwise = True

    def can_fail(self, node: Apply) -> bool:
        """Integers have no infinity or NaN to give for 1 // 0 or 2 ** -1."""
        return not any(x.type.is_float for x in node.inputs) and node.op in (power, int_div, mod)

    def overwritable(self, node: Apply) -> Iterable[Variable]:
        return node.inputs if isinstance(vars(node.op)["function"], np.ufunc) else ()

    def code_into(self, target: str, node: Apply, refer: Refer, *operands: str) -> str:
        ufunc = refer(vars(node.op)["function"], node.op.name)
        return f"{ufunc}({', '.join(operands)}, out={target})"

    def statement_on(self, position: int, node: Apply, *operands: str) -> str | None:
        if node.op in (plus, times) or (node.op in (sub, true_div) and position == 0):
            return f"{operands[position]} {vars(node.op)['symbol']}= {operands[1 - position]}"
        return None


class _Cast(_NeverFails):
    is_elementwise = True
    takes_ints = True

    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        """The op's own code suits a Python int only if the result is a float."""
        is_length = node.inputs[0].dtype == "int64" and node.inputs[0].ndim == 0
        if is_length and not node.output.type.is_float:
            return f"np.int64({operands[0]}).astype(np.{node.output.dtype})"
        return None


class _Shape(_NeverFails):
    takes_sparse = True
    shape_only = FIRST_INPUT

    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        return f"np.array({operands[0]}.shape, np.int64)"


class _Fill(_NeverFails):
    shape_only = FIRST_INPUT
    is_elementwise = True

    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        model, value = node.inputs
        if is_all_zero(value) and model.broadcastable == node.output.broadcastable:
            return f"np.zeros({operands[0]}.shape, np.{value.dtype})"
        return None


def is_all_zero(variable: Variable) -> bool:
    """Whether it is a constant whose entries are all 0, and none of them -0.0."""
    return isinstance(variable, Constant) and not any(variable.data.tobytes())


class _DimShuffle(_NeverFails):
    view_of = FIRST_INPUT
    rearranges = True


def mean_of_vector(x: Array) -> Array:
    """Python adds a few floats sooner than NumPy can start to. Both add in 64 bits."""
    total = sum(x.tolist()) if 0 < len(x) < 50 else np.add.reduce(x, dtype=np.float64)
    return x.dtype.type(total / len(x))


def narrow_sum(x: Array, axis: Any, keepdims: Any = False) -> Array:
    """`sum_of`, for floats of under 64 bits. A small array is quicker to widen beforehand."""
    wide = x.astype(np.float64) if x.size < 10_000 else x
    return np.add.reduce(wide, axis, np.float64, keepdims=keepdims).astype(x.dtype)


class _Sum(_NeverFails):
    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        op, (x,), dtype = node.op, operands, node.inputs[0].dtype
        assert isinstance(op, Sum)
        if "float" not in dtype and not HAS_WIDE_INTEGERS:
            return None
        adder = refer(narrow_sum, op.name) if dtype in ("float16", "float32") else "np.add.reduce"
        return f"{adder}({x}, {op.arguments()})"


class _Mean(_NeverFails):
    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        op, (x,), dtype = node.op, operands, node.inputs[0].dtype
        assert isinstance(op, Mean)
        if "float" in dtype and node.inputs[0].ndim == 1 and node.output.ndim == 0:
            return f"{refer(mean_of_vector, op.name)}({x})"
        if dtype == "float64" and len(op.axes) == 1 and x.isidentifier():
            return f"(np.add.reduce({x}, {op.arguments()}) / {x}.shape[{op.axes[0]}])"
        return None


def take_rows(table: Array, rows: Array) -> Array:
    """`take` is quicker than indexing, unless it would first have to copy the whole table."""
    return table.take(rows, 0) if table.flags.c_contiguous else table[rows]


class _Subtensor(Traits):
    view_of = FIRST_INPUT
    rearranges = True

    def can_fail(self, node: Apply) -> bool:
        if len(node.inputs) == 1 and None not in node.inputs[0].type.shape:
            return index_out_of_bounds(node) is not None
        return not _only_slices(pattern_of(node))

    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        x, *indices = node.inputs
        if isinstance(x, SharedVariable) and picks_rows(x, pattern_of(node), indices):
            return f"{refer(take_rows, node.op.name)}({', '.join(operands)})"
        return None


def _only_slices(pattern: Pattern) -> bool:
    """A slice is never out of bounds. It fails only if its step is 0."""
    parts = [entry for entry in pattern if entry not in (None, Ellipsis)]
    return all(isinstance(part, tuple) and part[2] not in (0, SLOT) for part in parts)


def pattern_of(node: Apply) -> Pattern:
    """The pattern of a node that reads or writes `x[...]`."""
    return vars(node.op)["pattern"]


def add_at(x: Array, where: Any, y: Array) -> Array:
    x[where] += y
    return x


def are_distinct(rows: Array) -> bool:
    """Whether these row numbers surely differ. A negative one might stand for any other."""
    numbers = rows.ravel().tolist()
    return len(set(numbers)) == len(numbers) and min(numbers, default=0) >= 0


def add_to_rows(x: Array, rows: Array, y: Array) -> Array:
    """`+=` is several times faster than `np.add.at`, but counts a repeated row only once."""
    if are_distinct(rows):
        x[rows] += y
    else:
        np.add.at(x, rows, y)
    return x


def picks_rows(x: Variable, pattern: Pattern, indices: Sequence[Variable]) -> bool:
    """Whether all that stands in the brackets of `x[...]` is one array of row numbers."""
    is_one_array = pattern == (SLOT,) and indices[0].ndim > 0
    return is_one_array and indices[0].dtype.startswith("int") and x.ndim > 1


class WriteTraits(Traits):
    """For an op whose result is its first input x, with `x[...]` changed by its second."""

    assignment = "+="  # the Python statement that makes the change

    def writer(self, node: Apply) -> Callable[[Array, Any, Array], Array]:
        """The function that makes the change in place. Only an array can repeat an index."""
        if picks_rows(node.inputs[0], pattern_of(node), node.inputs[2:]):
            return add_to_rows
        return indexing.add_at_each if any(index.ndim for index in node.inputs[2:]) else add_at

    def can_fail(self, node: Apply) -> bool:
        return not _only_slices(pattern_of(node))

    def rehearsal(self, node: Apply) -> Apply | None:
        x, _, *indices = node.inputs
        return node_from(node.origin, Subtensor(pattern_of(node)), [x, *indices])

    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        return self.code_into(f"np.array({operands[0]})", node, refer, *operands)

    def overwritable(self, node: Apply) -> Iterable[Variable]:
        return node.inputs[:1]

    def code_into(self, target: str, node: Apply, refer: Refer, *operands: str) -> str:
        _, y, *indices = operands
        where = subscript_code(pattern_of(node), indices)
        return f"{refer(self.writer(node), node.op.name)}({target}, {where}, {y})"

    def statement_on(self, position: int, node: Apply, *operands: str) -> str | None:
        x, y, *indices = operands
        if self.writer(node) in (add_to_rows, indexing.add_at_each):  # an index may repeat
            return None
        return f"{x}[{subscript_text(pattern_of(node), indices)}] {self.assignment} {y}"


def subscript_code(pattern: Pattern, fillers: Sequence[str]) -> str:
    """An expression for the subscript, which is valid outside brackets too."""
    text = subscript_text(pattern, fillers)
    return f"np.s_[{text}]" if any(isinstance(entry, tuple) for entry in pattern) else f"({text})"


class _Argmax(Traits):
    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        assert isinstance(node.op, Argmax)
        is_direct = len(node.op.axes) == 1 and HAS_WIDE_INTEGERS
        return f"{operands[0]}.argmax({node.op.arguments()})" if is_direct else None


class _ARange(Traits):
    takes_ints = True

    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        start, stop, step = node.inputs
        counts_up = is_all_zero(start) and isinstance(step, Constant) and step.data == 1
        is_default = node.output.dtype == stop.dtype == "int64" and HAS_WIDE_INTEGERS
        if counts_up and is_default:
            return f"np.arange({operands[1]})"
        bounds = ", ".join(f"np.array({bound}).item()" for bound in operands)
        return f"np.arange({bounds}, np.{node.output.dtype})"


_UNKNOWN, _ELEMENTWISE = Traits(), _Elementwise()
_TABLE: dict[type[Op], Traits] = {
    Cast: _Cast(),
    Shape: _Shape(),
    Fill: _Fill(),
    DimShuffle: _DimShuffle(),
    Sum: _Sum(),
    Mean: _Mean(),
    Argmax: _Argmax(),  # it fails on an empty axis
    Dot: _NeverFails(),
    Softmax: _NeverFails(),
    Subtensor: _Subtensor(),
    IncSubtensor: WriteTraits(),
    ARange: _ARange(),
}
