"""*Traits*: what the compiler may assume about an op, beyond its type and its value.

To write fast code, the compiler must know things that `Op` does not say. For example, it may
overwrite the result of `exp(x)` in a later step, because that is a new array. It must not overwrite
the result of `x.T`, which is a *view*: an array that shares the memory of `x`.

`traits(op)` gives the answers for any op. They come from one of three places:

- An op of the full library derives from `Traits`, and sets the attributes that apply to it.
- The ops of `graph/` know nothing of a compiler, so their traits are in the table at the end.
- For any other op, such as a user's own, the compiler assumes the worst: its result may be one of
  its operands, and it may fail.
"""

import sys
from collections.abc import Callable, Container, Iterable, Sequence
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
from minitheano.transforms.batching import SameLength
from minitheano.transforms.checkpointing import Checkpoint, Recompute

# NumPy's default integer has 32 bits on some platforms, such as Pyodide (Python in a browser). Ours
# always has 64, so on those platforms the generated code must name the dtype.
HAS_WIDE_INTEGERS = np.dtype(int) == "int64"

WHOLE_AXIS = (None, None, None)  # the `:` of x[:, 0], as it stands in the pattern of a subscript
FIRST_INPUT = frozenset({0})  # for the traits below that are sets of positions


class Traits:
    """An op that derives from this class promises that its result is a new array.

    The only exception is memory shared with the inputs that `view_of` lists.
    """

    view_of = frozenset[int]()  # the positions of the inputs whose memory the result may share
    shape_only: Container[int] = ()  # the positions of inputs of which only the shape is read
    is_elementwise = False  # each entry of the result depends on the matching entry of each input
    rearranges = False  # each entry of the result is a copy of an entry of the first input
    has_effects = False  # it must run at each call, even on constants: to print, for example
    never_fails = False  # `compute` cannot raise, once the op's `equal_lengths` hold
    takes_sparse = False  # it accepts a sparse matrix as an operand, although it is no sparse op
    takes_ints = False  # its code can take a length as a Python int, and not only as an int64

    def viewed_inputs(self, node: Apply) -> Sequence[Variable]:
        """The inputs whose memory the result may share."""
        return [node.inputs[k] for k in self.view_of]

    def inputs_behind(self, node: Apply, outputs: Sequence[Variable]) -> Sequence[Variable]:
        """The inputs that `outputs` depend on. In a loop, an output may need only some inputs."""
        return node.inputs

    def can_fail(self, node: Apply) -> bool:
        """Whether computing `node` can raise an error, even if its `equal_lengths` hold."""
        return not self.never_fails

    def rehearsal(self, node: Apply) -> Apply | None:
        """A cheaper node that fails exactly when `node` would, or None if there is no such node.

        If a rewrite makes the value of `node` needless, the compiler runs this node in its place,
        so that an error such as a bad index is still reported.
        """
        return None

    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        """A quicker line of NumPy than the op's own `code`, if there is one for this node."""
        return None

    def overwritable(self, node: Apply) -> Iterable[Variable]:
        """The inputs into whose arrays `code_into` may write the result, if the types match."""
        return ()

    def code_into(self, target: str, node: Apply, refer: Refer, *operands: str) -> str:
        """The op's `code`, but with the result written into the array `target`."""
        raise NotImplementedError

    def statement_on(self, position: int, node: Apply, *operands: str) -> str | None:
        """A statement that turns the operand at `position` into the result, such as `z += b`."""
        return None


class TrustedElementwise(Elementwise):
    """An elementwise op whose function is written in Python, and always returns a new array.

    The compiler trusts a NumPy ufunc, such as `np.exp`, to do that. This class asks for the same
    trust, and lets `f.source` print the function.
    """


def traits(op: Op) -> Traits:
    """The traits of `op`: its own, those in the table, or the cautious defaults."""
    if isinstance(op, Traits):
        return op
    return _ELEMENTWISE if isinstance(op, Elementwise) else _TABLE.get(type(op), _UNKNOWN)


def is_trusted(op: Op) -> bool:
    """Whether the traits of `op` are known. For a user's own op they usually are not."""
    if isinstance(op, Elementwise) and not isinstance(op.function, np.ufunc):
        return isinstance(op, TrustedElementwise) or op in (switch, int_div, mod)
    return traits(op) is not _UNKNOWN


def made_from(variable: Variable, kind: Any) -> tuple[Variable, ...]:
    """The operands of `variable`, if an op of this class has made it. Otherwise there are none."""
    node = variable.owner
    return node.inputs if node and isinstance(node.op, kind) else ()


def value_inputs(node: Apply) -> Sequence[Variable]:
    """The inputs whose values matter, and not just their shapes."""
    shape_only = traits(node.op).shape_only
    return [v for k, v in enumerate(node.inputs) if k not in shape_only]


def viewed_inputs(node: Apply) -> Sequence[Variable]:
    """The inputs whose memory the outputs of `node` may share."""
    return traits(node.op).viewed_inputs(node) if is_trusted(node.op) else node.inputs


def can_fail(node: Apply) -> bool:
    """Whether computing `node` can raise an error, even if its `equal_lengths` hold."""
    return traits(node.op).can_fail(node)


# The traits of the ops in `graph/`. Each class below describes the op whose name it bears, and the
# functions between them are helpers that the generated code calls.


class _NeverFails(Traits):
    never_fails = True


class _Elementwise(Traits):
    is_elementwise = True

    def can_fail(self, node: Apply) -> bool:
        """Only ops on integers can fail, as 1 // 0 and 2 ** -1 do. Floats always give a value."""
        return not any(x.type.is_float for x in node.inputs) and node.op in (power, int_div, mod)

    def overwritable(self, node: Any) -> Iterable[Variable]:
        return node.inputs if isinstance(node.op.function, np.ufunc) else ()

    def code_into(self, target: str, node: Any, refer: Refer, *operands: str) -> str:
        ufunc = refer(node.op.function, node.op.name)
        return f"{ufunc}({', '.join(operands)}, out={target})"

    def statement_on(self, position: int, node: Any, *operands: str) -> str | None:
        if node.op in (plus, times) or (node.op in (sub, true_div) and position == 0):
            return f"{operands[position]} {node.op.symbol}= {operands[1 - position]}"
        return None


class _Cast(_NeverFails):
    is_elementwise = True
    takes_ints = True

    def tuned_code(self, node: Apply, refer: Refer, *operands: str) -> str | None:
        """A length may arrive as a Python int, which has no `astype`, so wrap it in np.int64."""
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
    """Whether `variable` is a constant whose entries are all 0. An entry of -0.0 does not count."""
    return isinstance(variable, Constant) and not any(variable.data.tobytes())


class _DimShuffle(_NeverFails):
    view_of = FIRST_INPUT
    rearranges = True


def mean_of_vector(x: Array) -> Array:
    """For a short vector, Python's `sum` is quicker than a call of NumPy. Both add in 64 bits."""
    total = sum(x.tolist()) if 0 < len(x) < 50 else np.add.reduce(x, dtype=np.float64)
    return x.dtype.type(total / len(x))


def narrow_sum(x: Array, axis: Any, keepdims: Any = False) -> Array:
    """Sum float16 or float32 entries in float64, and round only the total.

    For a small array it is quicker to convert first than to let NumPy convert as it adds.
    """
    wide = x.astype(np.float64) if x.size < 10_000 else x
    return np.add.reduce(wide, axis, np.float64, keepdims=keepdims).astype(x.dtype)


class _Sum(_NeverFails):
    def tuned_code(self, node: Any, refer: Refer, *operands: str) -> str | None:
        op, (x,), dtype = node.op, operands, node.inputs[0].dtype
        if "float" not in dtype and not HAS_WIDE_INTEGERS:
            return None
        adder = refer(narrow_sum, op.name) if dtype in ("float16", "float32") else "np.add.reduce"
        return f"{adder}({x}, {op.arguments()})"


class _Mean(_NeverFails):
    def tuned_code(self, node: Any, refer: Refer, *operands: str) -> str | None:
        op, (x,), dtype = node.op, operands, node.inputs[0].dtype
        if "float" in dtype and node.inputs[0].ndim == 1 and node.output.ndim == 0:
            return f"{refer(mean_of_vector, op.name)}({x})"
        if dtype == "float64" and len(op.axes) == 1 and x.isidentifier():
            return f"(np.add.reduce({x}, {op.arguments()}) / {x}.shape[{op.axes[0]}])"
        return None


def take_rows(table: Array, rows: Array) -> Array:
    """`table[rows]`. NumPy's `take` is quicker, but would first copy a non-contiguous table."""
    return table.take(rows, 0) if table.flags.c_contiguous else table[rows]


class _Subtensor(Traits):
    view_of = FIRST_INPUT
    rearranges = True

    def viewed_inputs(self, node: Apply) -> Sequence[Variable]:
        """x[2:5] is a view of x. With an array as an index, as in x[[2, 5]], NumPy copies."""
        return () if has_arrays(node.inputs[1:]) else node.inputs[:1]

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
    """Whether the subscript has only slices whose step is surely not 0. Those can never fail.

    A `pattern` is what stands in the brackets, with a slice written as (start, stop, step), and
    SLOT in place of each variable. See `graph/subscripts.py`.
    """
    parts = [entry for entry in pattern if entry not in (None, Ellipsis)]
    return all(isinstance(part, tuple) and part[2] not in (0, SLOT) for part in parts)


def has_arrays(indices: Iterable[Array]) -> bool:
    """Whether any of these indices is an array. Then NumPy copies, and an entry may repeat."""
    return any(index.ndim for index in indices)


def pattern_of(node: Apply) -> Pattern:
    """What stands in the brackets, for a node that reads or writes `x[...]`."""
    return vars(node.op)["pattern"]


def add_at(x: Array, where: Any, y: Array) -> Array:
    x[where] += y
    return x


def are_distinct(rows: Array) -> bool:
    """Whether the numbers surely name different rows.

    A negative number makes that uncertain: in a table of five rows, -1 and 4 are the same row.
    """
    numbers = rows.flatten()
    numbers.sort()  # which puts a repeated number next to its twin
    return rows.size < 2 or (numbers[0] >= 0 and not np.count_nonzero(numbers[1:] == numbers[:-1]))


def add_to_rows(x: Array, rows: Array, y: Array) -> Array:
    """Add `y` to `x[rows]` in place.

    `+=` is several times faster than `np.add.at`, but would count a repeated row only once.
    """
    if are_distinct(rows):
        x[rows] += y
    else:
        np.add.at(*entry_by_entry(x, rows, y))
    return x


def entry_by_entry(x: Array, rows: Array, y: Array) -> tuple[Array, Array, Array]:
    """Arguments for `np.add.at` that add `y` to `x[rows]`, with all three flattened if possible.

    `add.at` is much quicker on one axis than on two. In a table of width 3, row 2 is the entries
    6, 7 and 8 of the flattened table.
    """
    if not (x.flags.c_contiguous and x.size):
        return x, rows, y
    width = x[0].size
    entries = rows.astype(np.intp)[..., None] * width + np.arange(width)
    changes = x.take(rows, 0)  # only for its shape, and to raise if there is no such row
    changes[...] = y
    return x.ravel(), entries.ravel(), changes.ravel()


def picks_rows(x: Variable, pattern: Pattern, indices: Sequence[Variable]) -> bool:
    """Whether all that stands in the brackets of `x[...]` is one array of row numbers."""
    is_one_array = pattern == (SLOT,) and indices[0].ndim > 0
    return is_one_array and indices[0].dtype.startswith("int") and x.ndim > 1


class WriteTraits(Traits):
    """The traits of `inc_subtensor` and `set_subtensor`, whose inputs are x, y and any indices.

    The result is a copy of x, with y added to or stored in `x[...]`. If no later step needs x, the
    copy is skipped, and x itself is changed.
    """

    assignment = "+="  # the Python statement that makes the change

    def writer(self, node: Apply) -> Callable[[Array, Any, Array], Array]:
        """The function that changes x in place. An index array needs care: it may hold repeats."""
        if picks_rows(node.inputs[0], pattern_of(node), node.inputs[2:]):
            return add_to_rows
        return indexing.add_at_each if has_arrays(node.inputs[2:]) else add_at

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
    """The subscript as an expression that can be passed to a function.

    Python allows `1:3` only in brackets, so a subscript with a slice is written `np.s_[1:3]`.
    """
    text = subscript_text(pattern, fillers)
    return f"np.s_[{text}]" if any(isinstance(entry, tuple) for entry in pattern) else f"({text})"


class _Argmax(Traits):
    def tuned_code(self, node: Any, refer: Refer, *operands: str) -> str | None:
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


class _Marker(_DimShuffle):
    """An op that returns its first operand, and needs only the shapes of the others."""

    shape_only = range(1, sys.maxsize)  # all the operands but the first


class _Checkpoint(_Marker):
    # The gradient ignores the entries that a `switch` rejects, but only back through elementwise
    # ops: see autodiff/masks.py. The end of a checkpointed block must not stop that.
    is_elementwise = True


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
    SameLength: _Marker(),
    Recompute: _Marker(),
    Checkpoint: _Checkpoint(),
}
