"""Update a few entries of a shared array without copying the rest.

For the update `table: inc_subtensor(table[words], change)`, the generated code does not build the
new table. It returns `change` and `words`, and the call applies that *patch* when it makes its
updates. So a call that fails has written nothing. If anybody else holds the array, the patch goes
to a copy, and theirs stays as it was.
"""

import operator
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from minitheano.compiler.program import Program
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.shapes import fill
from minitheano.graph.subscripts import fill_slots
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.ops.leaves.container import Container
from minitheano.ops.shapes.indexing import SetSubtensor
from minitheano.ops.traits import pattern_of, value_inputs


class Patch(NamedTuple):
    """The `writes`, first to last, that turn the value in `container` into its update."""

    container: Container
    writes: list[Apply]


def split_off_patches(program: Program) -> tuple[Program, list[Patch]]:
    """The program without the updates that are patches. What they write joins its outputs."""
    running = topological_order(program.results, inputs_of=value_inputs)
    reads = Counter(v for node in running for v in value_inputs(node))
    reads.update(program.results)
    containers = Counter(shared.container for shared in program.updates)
    patches, updates, operands, checked = [], {}, [], []
    for shared, new in program.updates.items():
        writes = _writes_into(shared, new, reads)
        if not writes or containers[shared.container] > 1:  # clones share one array
            updates[shared] = new
            continue
        patches.append(Patch(shared.container, writes))
        for write in writes:
            _, change, *indices = write.inputs
            operands += [change, *indices]
            # Reading the same entries raises whatever writing them would, and does so in time.
            checked.append(fill(Subtensor(pattern_of(write))(shared, *indices), change))
    outputs, replaced = [*program.outputs, *operands], [*program.replaced, *checked]
    return replace(program, outputs=outputs, updates=updates, replaced=replaced), patches


def _writes_into(shared: SharedVariable, new: Variable, reads: Counter[Variable]) -> list[Apply]:
    """The writes that make `new` from `shared`, if it is made so and nothing else reads them."""
    writes = []
    while new.owner and isinstance(new.owner.op, IncSubtensor | SetSubtensor) and reads[new] == 1:
        writes.append(new.owner)
        new = new.owner.inputs[0]
    return writes[::-1] if new is shared and shared.ndim > 0 else []


def calls_that_apply(
    patches: Sequence[Patch], operands: Sequence[Array]
) -> Iterator[tuple[Callable[..., Any], tuple[Any, ...]]]:
    """Each write as a function and its arguments. None of these functions runs Python code."""
    remaining = iter(operands)
    for container, writes in patches:
        table = container.value if _is_private(container) else container.value.copy()
        for write in writes:
            change, *indices = islice(remaining, len(write.inputs) - 1)
            where = fill_slots(pattern_of(write), [index[()] for index in indices])
            if isinstance(write.op, SetSubtensor):
                yield operator.setitem, (table, where, change)
            elif isinstance(view := _view(table, where), np.ndarray):
                yield operator.iadd, (view, change)
            else:
                yield np.add.at, (table, where, change)  # which counts a repeated index each time
        yield setattr, (container, "value", table)


def _view(table: Array, where: tuple[Any, ...]) -> Array | None:
    """`table[where]`, unless that is a copy because `where` holds an array of indices."""
    return None if any(isinstance(item, np.ndarray) for item in where) else table[where]


def _references(container: Container) -> int:
    return sys.getrefcount(container.value)


_ONLY_THE_CONTAINER = _references(Container(np.empty(1)))


def _is_private(container: Container) -> bool:
    """Whether only `container` can reach its array. A view would refer to the array too."""
    is_own_memory = container.value.flags.owndata and container.value.flags.writeable
    return is_own_memory and _references(container) == _ONLY_THE_CONTAINER
