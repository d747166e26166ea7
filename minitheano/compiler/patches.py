"""Update a few entries of a shared array without copying the rest.

`inc_subtensor(table[words], change)` is a copy of `table` with `change` added to the rows `words`.
As the update of a large table, such as one of word vectors, that copy would take most of the time.

So the generated code does not build the new table. It returns `change` and `words`, and the call
applies that *patch* at the end, with its other updates. A call that fails has thus written nothing.
If anybody else holds the array, as after `get_value(borrow=True)`, the patch is applied to a copy,
and their array stays as it was. A shared variable keeps its array in an object of its own, its
*container*, which several shared variables may have in common.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from operator import iadd, setitem
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from minitheano.compiler.program import Program
from minitheano.compiler.rewrites.engine import Rewriter
from minitheano.compiler.rewrites.match import Matcher
from minitheano.compiler.speed.indexing import as_wide_index
from minitheano.compiler.tables import TouchedRows, on_small, row_index
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.shapes import fill
from minitheano.graph.subscripts import fill_slots
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.ops.leaves.container import Container
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.indexing import SetSubtensor, Write, under_writes
from minitheano.ops.traits import (
    are_distinct,
    entry_by_entry,
    has_arrays,
    pattern_of,
    picks_rows,
    value_inputs,
)

Call: TypeAlias = tuple[Any, ...]  # a function and then its arguments, such as (print, 1, 2)


class Patch(NamedTuple):
    """The `writes`, first to last, that turn the value of `shared` into its update.

    For each write, the generated code returns the change and the indices. If all that a patch does
    is `table[rows] += change`, it `adds_to_rows`, and the code returns `table[rows]` as well. The
    cost has usually looked those rows up already, and so they are read only once.
    """

    shared: SharedVariable
    writes: list[Apply]
    adds_to_rows: bool


def split_off_patches(program: Program) -> tuple[Program, list[Patch]]:
    """The program without the updates that can be patches, and those patches.

    The values and indices that the patches write become further outputs. An update cannot be a
    patch if something else reads the new array, which would then have to be built anyway. Nor can
    it if another update writes to the same container.
    """
    program = _without_reading_back(program)
    running = topological_order(program.results, inputs_of=value_inputs)
    reads = Counter(v for node in running for v in value_inputs(node))
    reads.update(program.results)
    containers = Counter(shared.container for shared in program.updates)
    patches, updates, operands, checked = [], {}, [], []
    for shared, new in program.updates.items():
        writes = _writes_into(shared, new)
        is_read = any(reads[write.output] > 1 for write in writes)
        if not writes or is_read or containers[shared.container] > 1:
            updates[shared] = new
            continue
        only_adds = len(writes) == 1 and isinstance(writes[0].op, IncSubtensor)
        to_rows = picks_rows(shared, pattern_of(writes[0]), writes[0].inputs[2:])
        patches.append(patch := Patch(shared, writes, only_adds and to_rows))
        for write in writes:
            _, change, *indices = write.inputs
            operands += [change, *map(as_wide_index, indices)]
            # A bad index must raise its error before any update is made. So the generated code
            # checks that the same entries can be read, and that the change has their shape. It
            # checks the variables in `program.replaced` without computing them: see program.py.
            part = Subtensor(pattern_of(write))(shared, *indices)
            checked.append(patternbroadcast(fill(part, change), part.broadcastable))
        if patch.adds_to_rows:
            operands.append(part)
    outputs, replaced = [*program.outputs, *operands], [*program.replaced, *checked]
    return replace(program, outputs=outputs, updates=updates, replaced=replaced), patches


def with_patches(program: Program, patches: Sequence[Patch], written: Program) -> Program:
    """Undo `split_off_patches`, for a picture. `written` is the program as the user wrote it."""
    count = len(written.outputs)
    operands, updates = iter(program.outputs[count:]), dict(program.updates)
    for shared, writes, adds_to_rows in patches:
        new: Variable = shared
        for write in writes:
            new = write.rebuilt([new, *islice(operands, len(write.inputs) - 1)]).output
        if adds_to_rows:
            next(operands)  # the old rows
        updates[shared] = new
    return Program(program.inputs, program.outputs[:count], {**written.updates, **updates})


def _writes_into(shared: SharedVariable, new: Variable) -> list[Apply]:
    """The chain of `inc_subtensor`s and `set_subtensor`s from `shared` to `new`, or else []."""
    writes = []
    while new.owner and isinstance(new.owner.op, Write):
        writes.append(new.owner)
        new = new.owner.inputs[0]
    return writes[::-1] if new is shared and shared.ndim > 0 else []


def _without_reading_back(program: Program) -> Program:
    """If the program reads back the entries that it has just written, compute those entries alone.

    The optimiser Adagrad does that. The read would otherwise need the whole new table.

    inc_subtensor(table[i], change)[i] -> table[i] + change
    """
    tables = {shared for shared, new in program.updates.items() if _writes_into(shared, new)}

    def read_back(node: Apply, match: Matcher) -> Variable | None:
        write = node.inputs[0].owner if isinstance(node.op, Subtensor) else None
        if write is None or under_writes(node.inputs[0]) not in tables:
            return None
        before, change, *indices = write.inputs
        is_same_part = (pattern_of(write), *indices) == (pattern_of(node), *node.inputs[1:])
        if is_same_part and not has_arrays(indices):
            part = node.op(before, *indices)
            return part + change if isinstance(write.op, IncSubtensor) else fill(part, change)
        written, read = row_index(write), row_index(node)
        if not (written and read and (is_same_part or match.made_by(written, TouchedRows))):
            return None
        # A row may be listed twice. So the write is made on a small table: see tables.py.
        rows = TouchedRows()(before, written, read)
        return on_small(node, on_small(write, before[rows], before, rows), before, rows)

    rewriter = Rewriter({"read_back": read_back}, merge=False)
    return program.through(rewriter, []) if tables else program


def calls_that_apply(patches: Sequence[Patch], operands: Iterator[Array]) -> list[Call]:
    """The calls that make all the writes. Each is a function in C, so Ctrl-C cannot split them."""
    calls: list[Call] = []
    for shared, writes, adds_to_rows in patches:
        container = shared.container
        if _is_private(container):
            table = container.value
        else:
            table = container.value.copy()
            calls.append((setattr, container, "value", table))
        if adds_to_rows:
            change, rows, part = next(operands), next(operands), next(operands)
            if are_distinct(rows):
                # part += change, and then table[rows] = part. Changing `part` harms nobody, since
                # the generated code gives each of its results an array of its own.
                calls += [(iadd, part, change), (setitem, table, rows, part)]
            else:
                calls.append((np.add.at, *entry_by_entry(table, rows, change)))
        else:
            for write in writes:
                calls.append(_call_for(write, table, operands))
    return calls


def _call_for(write: Apply, table: Array, operands: Iterator[Array]) -> Call:
    change, *indices = islice(operands, len(write.inputs) - 1)
    where = fill_slots(pattern_of(write), [index[()] for index in indices])
    if isinstance(write.op, SetSubtensor):
        return setitem, table, where, change
    is_a_view = not has_arrays(indices) and np.ndim(table[where]) > 0
    if is_a_view:
        return iadd, table[where], change
    return np.add.at, table, where, change  # which counts a repeated index each time


def _references(container: Container) -> int:
    return sys.getrefcount(container.value)


# What the count is if nobody else holds the array. It depends on the version of Python.
_ONLY_THE_CONTAINER = _references(Container(np.empty(1)))


def _is_private(container: Container) -> bool:
    """Whether only `container` can reach its array. A view would refer to the array too."""
    is_own_memory = container.value.flags.owndata and container.value.flags.writeable
    return is_own_memory and _references(container) == _ONLY_THE_CONTAINER
