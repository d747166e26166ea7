"""The "sparse_updates" pass: compute the update of a large table only on the rows that change.

If a cost looks up `table[words]`, its gradient is `inc_subtensor(zeros[words], g)`, which means
zeros with g added to the rows `words`. That is as large as the table, and nearly all zeros. So
`table - rate * gradient` goes over the whole table several times, only to leave most of it as it
was.

This pass runs that same arithmetic on a *small table*, which has only the rows that are touched:

    words  = [70, 3, 70]
    rows   = [3, 70]        the touched rows, each listed once
    places = [1, 0, 1]      where each word is in the small table

    small  = table[rows] - rate * inc_subtensor(small_zeros[places], g)
    new    = set_subtensor(table[rows], small)      a copy of the table, with those rows replaced

Nothing is regrouped, so the rows get the very same values. patches.py then writes them in place.

The other rows become `table - rate * 0`. That is no change, unless the rate is infinite or NaN. So
the code works out `rate * 0` too, and if that is not zero, it counts every row as touched.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from minitheano.compiler.codegen import Writer
from minitheano.compiler.rewrites.engine import Rewrite
from minitheano.control.branches import IfElse
from minitheano.graph.arithmetic import neq, plus, sub
from minitheano.graph.elementwise import Cast, Elementwise
from minitheano.graph.extents import axes_of
from minitheano.graph.indexing import arange
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout
from minitheano.graph.shapes import Fill
from minitheano.graph.subscripts import SLOT
from minitheano.graph.traverse import substitute, topological_order
from minitheano.graph.types import Array
from minitheano.graph.values import vector
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.ops.kernels import KernelOp
from minitheano.ops.shapes.indexing import SetSubtensor, Write, under_writes
from minitheano.ops.traits import FIRST_INPUT, pattern_of

LARGE = 50_000  # entries: in a smaller table, finding the rows would cost more than it saves


def touched_rows(table: Array, *indices: Array) -> Array:
    """The rows that the indices name, in order and each once. Row -1 is the last row."""
    numbers = np.concatenate([[], *indices], axis=None, dtype="int64", casting="unsafe")
    np.empty(len(table), [])[numbers]  # an array of no bytes, which raises for a bad number
    if len(numbers) > 1000 + table.size / 50:  # to take every row is quicker than to sort so many
        return np.arange(len(table), dtype="int64")
    numbers %= len(table)
    numbers.sort()  # and then drop the repeats. `np.unique` would take several times as long
    return np.concatenate([numbers[:1], numbers[1:][numbers[1:] > numbers[:-1]]])


def places_among(table: Array, rows: Array, index: Array) -> Array:
    """Where in `rows` each row of `index` is listed."""
    numbers = np.int64(index) % len(table)
    return np.int64(rows.searchsorted(numbers)) if len(rows) < len(table) else numbers


class TouchedRows(KernelOp):
    name = "touched_rows"
    kernel = touched_rows
    shape_only = FIRST_INPUT

    def infer(self, *inputs: Variable) -> Layout:
        return Layout("int64", (None,))


class _PlacesAmong(KernelOp):
    name = "places_among"
    kernel = places_among
    shape_only = FIRST_INPUT

    def infer(self, *inputs: Variable) -> Layout:
        return Layout("int64", axes_of(inputs[2]))


def row_index(node: Apply) -> Variable | None:
    """The integers `i`, if this node reads or writes `x[i]` or `x[i, ...]`."""
    if pattern_of(node)[:1] != (SLOT,):
        return None
    index = node.inputs[1 + isinstance(node.op, Write)]
    return index if index.type.is_integer else None


def on_small(node: Apply, small: Variable, table: Variable, rows: Variable) -> Variable:
    """The read or write of `node`, but made on `small`, which has those `rows` of `table`."""
    inputs, position = [small, *node.inputs[1:]], 1 + isinstance(node.op, Write)
    inputs[position] = _PlacesAmong()(table, rows, inputs[position])
    return node.rebuilt(inputs).output


def is_large(table: Variable) -> bool:
    """Whether `table` is a shared variable that now has enough entries for this pass to pay."""
    value = table.storage if isinstance(table, SharedVariable) else None
    return isinstance(value, np.ndarray) and value.size >= LARGE and not any(table.broadcastable)


def with_sparse_updates(
    results: list[Variable], tables: Mapping[int, Variable], writer: Writer
) -> list[Variable]:
    """`results`, with sparse updates where possible. Result k is the update of `tables[k]`."""
    # Without the pass "inplace", the whole table would be copied anyway, so nothing would be saved.
    if not writer.mode.includes("sparse_updates", "inplace"):
        return results
    for k, table in tables.items():
        # If the update is set_subtensor(a[0], 0), look only at a. patches.py sees to the write.
        new = under_writes(results[k])
        if sparse := _on_touched_rows(table, new):
            writer.rewrites.append(Rewrite("sparse_updates", new, sparse))
            results = substitute(results, {new: sparse})
    return results


def _tables_read(node: Apply) -> Sequence[Variable]:
    """The array inputs of `node`, if their row k affects only row k of the result. Otherwise ().

    Such a node, like a + b, can be run on a few rows alone. Of a write, only the array that it
    writes into counts.
    """
    if isinstance(node.op, IfElse | Elementwise | Cast) and node.output.type.is_float:
        return [v for v in node.inputs if v.ndim]
    return node.inputs[:1] if isinstance(node.op, Write) and row_index(node) else ()


class _Split(NamedTuple):
    """A variable with the shape of the table, in two parts."""

    small: Variable  # its touched rows
    rest: Variable  # what its other rows hold: either one scalar, or the table's own values
    indices: list[Variable]  # the arrays that name the rows which have been touched so far


def _on_touched_rows(table: Variable, new: Variable) -> Variable | None:
    """`new` as one write into `table`, or None if `new` may change rows that no index names.

    The walk splits each variable on the way from `table` to `new`. In `table - rate * gradient`,
    the rest of the gradient is 0, that of the product is `rate * 0`, and that of the difference is
    the table's own.
    """
    rows = vector("rows", "int64")  # a placeholder, until all the indices are known
    splits = {table: _Split(table[rows], table, [])}
    for node in topological_order([new], inputs_of=_tables_read):
        op, read = node.op, _tables_read(node)
        parts = [splits.get(v, _Split(v, v, [])) for v in node.inputs]  # a scalar stays as it is
        smalls, rests, touched = zip(*parts, strict=True)
        indices = [*dict.fromkeys(chain(*touched))]
        if isinstance(op, Fill) and node.inputs[0] is table and node.inputs[1].ndim == 0:
            rest = rests[1]  # zeros_like(table), where a gradient starts
        elif not read or not all(v in splits for v in read):
            return None
        elif isinstance(op, Write):
            small = on_small(node, smalls[0], table, rows)
            splits[node.output] = _Split(small, rests[0], [*touched[0], node.inputs[2]])
            continue
        elif table not in rests:  # such as rate * gradient
            rest = Apply(op, rests).output
        elif isinstance(op, IfElse) and rests[1] is rests[2]:  # both branches keep the other rows
            rest = table
        elif rests.count(table) == 1 and (op is plus or (op is sub and rests[0] is table)):
            rest, change = rests if rests[0] is table else rests[::-1]
            indices.append(arange(table.shape[0] * neq(change, 0)))  # no row, or every row
        else:  # such as 0.99 * table
            return None
        if isinstance(op, IfElse):  # the indices of the other branch must not even be computed
            indices = [op(rests[0], *(TouchedRows()(table, *each) for each in touched[1:]))]
        splits[node.output] = _Split(node.rebuilt(smalls).output, rest, indices)

    if not new.owner or splits[new].rest is not table:
        return None
    sparse = SetSubtensor((SLOT,))(table, splits[new].small, rows)
    return substitute([sparse], {rows: TouchedRows()(table, *splits[new].indices)})[0]
