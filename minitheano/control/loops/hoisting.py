"""The "hoist" pass: move work out of a loop if it need not wait for the previous step.

One large matrix product is much faster than many small ones. In h = tanh(dot(x[t], U) + dot(h, W)),
the first product does not depend on h, so it can be computed for many steps at once, before those
steps run. The gradient of U is a sum of one product for each step. That sum can be computed as a
single product, after the steps have run.

Doing this for all steps at once could take too much memory. So the loop runs in *batches* of steps,
each as long as fits in `BATCH_BYTES`.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from minitheano.compiler.catalog import CATALOG
from minitheano.compiler.compound import free_copy, ops_within
from minitheano.compiler.program import Program
from minitheano.control.loops.loop import Loop
from minitheano.graph.arithmetic import plus
from minitheano.graph.elementwise import Cast, Elementwise
from minitheano.graph.extents import Axis, Extent, axes_of
from minitheano.graph.indexing import Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.products import Dot
from minitheano.graph.shapes import DimShuffle, dimshuffle
from minitheano.graph.traverse import ancestors, leaves, substitute, topological_order
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.origin import inheriting
from minitheano.ops.elementwise.arithmetic import add
from minitheano.ops.traits import can_fail, pattern_of, traits, value_inputs

BATCH_BYTES = 2**22


def next_batch_size(bytes_per_step: int) -> int:
    """As many steps as fit in the budget."""
    return max(1, BATCH_BYTES // (1 + bytes_per_step))


@dataclass
class Plan:
    """A loop's work in three parts: `before` a batch of steps, at each `step`, and `after` them.

    The *batch* of a variable holds its values at those steps, along a new first axis.
    """

    step: Program  # gives the new `states`, the rows, the stop condition, and then the `terms`
    entries: Sequence[Variable]  # the inputs of `step` that change with t
    states: Sequence[Variable]
    windows: dict[Variable, Variable] = field(default_factory=dict)  # the batch of each sequence
    batches: dict[Variable, Variable] = field(default_factory=dict)  # the batch for each entry
    before: Program | None = None
    prepared: list[Variable] = field(default_factory=list)  # the batches that `before` gives
    terms: list[Variable] = field(default_factory=list)  # the batches that `step` fills
    after: Program | None = None
    totals: list[Variable] = field(default_factory=list)  # the states that `after` adds to

    @property
    def is_batched(self) -> bool:
        return self.before is not None or self.after is not None

    def bytes_per_step(self) -> Counter[tuple[Extent, ...]]:
        """The memory that each step of a batch adds to the hoisted work.

        Lengths are not known until the code runs. So the result maps each shape of a row to a
        number of bytes, which is to be multiplied by the number of entries in that shape.
        Intermediate results count, and so do the slices of the sequences, because a product may
        copy them.
        """
        results = [v for part in (self.before, self.after) if part for v in part.results]
        step_axes = {Axis(batch, 0) for batch in [*self.windows.values(), *self.terms]}
        sizes = Counter[tuple[Extent, ...]]()
        for v in ancestors(results):
            shape = tuple(map(_at_most, axes_of(v)))
            is_view = v.owner and traits(v.owner.op).view_of
            if shape and shape[0] in step_axes and not is_view:
                sizes[shape[1:]] += np.dtype(v.dtype).itemsize
        return sizes


def _at_most(length: Extent) -> Extent:
    """An upper bound for `length`, in terms of the inputs. A slice counts as its whole axis."""
    while isinstance(length, Axis) and (node := length.variable.owner):
        source = node.layouts[length.variable.index].shape[length.number]
        length = Axis(node.inputs[0], length.number) if source is None else source
    return length


def split_off_unchanging(loop: Loop, body: Program) -> tuple[dict[Variable, Variable], Program]:
    """Find the costly results that are the same at every step, so as to compute them only once.

    Such work is in the body only for the sake of its gradient. For example, dot(grad_clip(W, -1,
    1), v) must clip its gradient at each step, but its value never changes.

    Returns a dict from each new input to the result that it stands for, and `body` changed to read
    those inputs.
    """
    fixed, costly = set(loop.invariants), set[Variable]()
    for node in body.toposort():
        is_fixed = all(v in fixed or isinstance(v, Constant) for v in node.inputs)
        if is_fixed and not any(traits(op).has_effects for op in ops_within(node.op)):
            fixed.update(node.outputs)
            if isinstance(node.op, Dot) or node.op.name not in CATALOG:  # a loop, or a user's op
                costly.update(node.outputs)
    inputs = {v: free_copy(v) for v in ancestors(body.results, stop=costly) if v in costly}
    return {new: v for v, new in inputs.items()}, _with_inputs(body, inputs)


def _with_inputs(step: Program, inputs: dict[Variable, Variable]) -> Program:
    """`step`, changed to read the new input `inputs[v]` in place of computing each key v."""
    count = len(step.outputs)
    new = substitute([*step.outputs, *step.replaced], inputs)
    return Program([*step.inputs, *inputs.values()], new[:count], {}, replaced=new[count:])


def hoisted(loop: Loop, body: Program) -> Plan:
    """Split the work of `body` into what runs before, during and after a batch of steps."""
    windows = {entry: _batch_for(entry) for entry in loop.entries}
    plan = Plan(body, loop.entries, loop.states, windows, dict(windows))
    _sum_products_after(plan, loop)
    _prepare_before(plan, loop)
    return plan


def _batch_for(variable: Variable) -> Variable:
    return TensorType(variable.dtype, (False, *variable.broadcastable))("batch")


def _program(outputs: list[Variable]) -> Program:
    return Program([v for v in leaves(outputs) if not isinstance(v, Constant)], outputs, {})


def _batched_values(plan: Plan, loop: Loop) -> dict[Variable, Variable]:
    """Map each variable of the step to its batch, if it can be computed for many steps at once."""
    batches = dict(plan.windows)
    fixed = set(loop.invariants)
    for node in topological_order(plan.step.results):
        is_ready = [v in batches or v in fixed or isinstance(v, Constant) for v in node.inputs]
        if all(is_ready) and not batches.keys().isdisjoint(node.inputs):
            with inheriting(node.origin):
                batch = _for_all_steps(node, batches)
            if batch is not None:
                batches[node.output] = batch
    return batches


def _for_all_steps(node: Apply, batches: dict[Variable, Variable]) -> Variable | None:
    """The batch of the output of `node`, from the `batches` of its inputs. None if we cannot."""
    op = node.op
    if isinstance(op, DimShuffle):
        return _shuffled(batches[node.inputs[0]], op.order)
    is_fixed_index = isinstance(op, Subtensor) and len(node.inputs) == 1 and not can_fail(node)
    if is_fixed_index and all(isinstance(entry, tuple) for entry in pattern_of(node)):
        every_step = (None, None, None)  # and the same slices of each, such as an LSTM's gates
        return Subtensor((every_step, *pattern_of(node)))(batches[node.inputs[0]])
    if isinstance(op, Dot) and op.depth == 1:
        a, b = node.inputs
        if b not in batches:
            return op(batches[a], b)
        if a not in batches and b.ndim == 1 and a.ndim <= 2:
            return op(batches[b], a.T)
    if isinstance(op, Elementwise | Cast) and not can_fail(node):
        ndim = node.output.ndim
        aligned = [
            _shuffled(batches[v], ["x"] * (ndim - v.ndim) + [*range(v.ndim)]) if v in batches else v
            for v in node.inputs
        ]
        return Apply(op, aligned).output
    return None


def _shuffled(batch: Variable, order: Sequence[Any]) -> Variable:
    """`batch`, with the axes of each step's value put in `order`."""
    return dimshuffle(batch, [0, *(axis if axis == "x" else axis + 1 for axis in order)])


def _prepare_before(plan: Plan, loop: Loop) -> None:
    """Move to `plan.before` what can be computed in batches without knowing the states."""
    batches = _batched_values(plan, loop)
    step = plan.step
    # Views, such as slices, stay in the step. Taking a view is cheap, and a hoisted view would keep
    # the whole array behind it in memory.
    made = {v for v in batches if v.owner and not traits(v.owner.op).view_of}
    remaining = topological_order(step.results, stop=made)
    read = dict.fromkeys([*step.results, *(v for node in remaining for v in value_inputs(node))])
    ready = [v for v in read if v in made]
    if not ready:
        return
    entries = {v: v.type(v.name or f"{v.owner.op.name} t") for v in ready if v.owner}
    plan.before = _program([batches[v] for v in ready])
    plan.prepared = [_batch_for(v) for v in ready]
    plan.batches |= dict(zip(entries.values(), plan.prepared, strict=True))
    plan.entries = [*plan.entries, *entries.values()]
    plan.step = _with_inputs(step, entries)


def _sum_products_after(plan: Plan, loop: Loop) -> None:
    """Move to `plan.after` the products that are only added up over the steps.

    These are in a state whose new value is `total + dot(a, b) + ...`, and which nothing else reads.
    Each step then only saves a and b.
    """
    step, batches = plan.step, _batched_values(plan, loop)
    reads = Counter(v for node in topological_order(step.results) for v in node.inputs)
    reads.update(step.results)
    factors: dict[Variable, Variable] = {}  # what the steps must save, and the batch for it

    def batch_of(factor: Variable) -> Variable:
        node = factor.owner
        if factor in batches:
            return batches[factor]
        if node and isinstance(node.op, DimShuffle):  # cheaper on the batch than at each step
            return _shuffled(batch_of(node.inputs[0]), node.op.order)
        return factors.setdefault(factor, _batch_for(factor))

    outputs, sums = list(step.outputs), {}
    for position, total in enumerate(plan.states):
        addends = _addends(outputs[position], reads)
        products = {v: v.owner for v in addends if v.owner and _can_wait(v.owner, loop)}
        if products and total in addends and reads[total] == 1:
            outputs[position] = add(*(v for v in addends if v not in products))
            summed = [_over_steps(p, *map(batch_of, p.inputs)) for p in products.values()]
            sums[total] = add(total, *summed)
    if sums:
        replaced = [*step.replaced, *step.outputs]
        plan.step = Program(step.inputs, [*outputs, *factors], {}, replaced=replaced)
        plan.terms, plan.totals = list(factors.values()), list(sums)
        plan.after = _program(list(sums.values()))


def _can_wait(node: Apply, loop: Loop) -> bool:
    """Whether `node` is a product whose factors can be stacked: their shapes never change."""
    return isinstance(node.op, Dot) and all(None not in loop.known_shape(v) for v in node.inputs)


def _addends(total: Variable, reads: Counter[Variable]) -> list[Variable]:
    """Split a sum into its terms. A partial sum stays whole if it is also used elsewhere."""
    found, pending = [], [total]
    while pending:
        term = pending.pop()
        parts = term.owner.inputs if term.owner and term.owner.op is plus else ()
        if parts and reads[term] == 1 and all(_alike(v, total) and reads[v] == 1 for v in parts):
            pending += parts
        else:
            found.append(term)
    return found


def _alike(first: Variable, second: Variable) -> bool:
    return (first.dtype, first.broadcastable) == (second.dtype, second.broadcastable)


def _over_steps(product: Apply, a: Variable, b: Variable) -> Variable:
    """The sum over t of dot(a[t], b[t]): the axis of steps is one more axis to sum over."""
    assert isinstance(product.op, Dot)
    depth = product.op.depth
    free = range(1, a.ndim - depth)
    with inheriting(product.origin):
        return Dot(depth + 1)(dimshuffle(a, [*free, 0, *range(a.ndim - depth, a.ndim)]), b)
