"""The "hoist" pass: move work out of a loop if it need not wait for the previous step.

One large NumPy call is much faster than many small ones. In h = tanh(dot(x[t], U) + dot(h, W)), the
first product does not depend on h, so it can be computed for many steps at once, before those steps
run. That is `vmap`, with the steps as the examples. The gradient of U is a sum of one product for
each step. That sum can be computed as a single product, after the steps have run.

Doing this for all steps at once could take too much memory. So the loop runs in *chunks* of steps.
The *batch* of a variable is the array of its values at the steps of one chunk, along a new first
axis. A chunk has as many steps as lets its batches fit in `BATCH_BYTES`.

This file decides what moves, and code.py writes the code. loop.py defines the words body, entry,
state, invariant and row.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from minitheano.compiler.catalog import CATALOG
from minitheano.compiler.compound import Compound, free_copy
from minitheano.compiler.program import Program, has_no_effects
from minitheano.control.loops.loop import Loop
from minitheano.graph.arithmetic import plus
from minitheano.graph.elementwise import cast
from minitheano.graph.node import Apply
from minitheano.graph.products import Dot
from minitheano.graph.shapes import DimShuffle, Fill
from minitheano.graph.traverse import ancestors, leaves, substitute, topological_order
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.origin import inheriting
from minitheano.ops.batching import Batcher
from minitheano.ops.elementwise.arithmetic import add
from minitheano.ops.shapes.axes import moveaxis
from minitheano.ops.shapes.broadcasting import are_alike, lengths_of
from minitheano.ops.traits import made_from, traits, value_inputs
from minitheano.transforms.batching import NoRule
from minitheano.transforms.batching_rules import is_batch, shuffle

BATCH_BYTES = 2**22


def next_batch_size(bytes_per_step: int) -> int:
    """The number of steps in the next chunk, which is the length of its batches."""
    return max(1, BATCH_BYTES // (1 + int(bytes_per_step)))


@dataclass
class Plan:
    """A loop's work in three parts: `before` a chunk of steps, at each `step`, and `after` them.

    Take a body with the entry x, and the states h and total:

        h = tanh(dot(x, U) + dot(h, W))
        total = total + outer(x, h)

    Its plan runs each chunk like this, where xs is the batch of x:

        ps = dot(xs, U)                     before
        for p in ps:
            h = tanh(p + dot(h, W))         step, which also saves h as a row of hs
        total = total + dot(xs.T, hs)       after

    So p has become a further entry, and the fields are

        entries = [x, p]        windows = {x: xs}           prepared = [ps]     terms = [hs]
        states = [h, total]     batches = {x: xs, p: ps}    totals = [total]

    The last output of `before`, and of `after`, is the number of bytes that its batches take for
    each step. That decides the length of the next chunk.
    """

    step: Program  # gives the new `states`, the rows, the stop condition, and a row of each term
    entries: Sequence[Variable]  # the inputs of `step` that change with t
    states: Sequence[Variable]
    windows: dict[Variable, Variable] = field(default_factory=dict)  # a slice of each sequence
    batches: dict[Variable, Variable] = field(default_factory=dict)  # the batch for each entry
    before: Program | None = None
    prepared: list[Variable] = field(default_factory=list)  # the batches that `before` gives
    terms: list[Variable] = field(default_factory=list)  # the batches saved for `after`
    after: Program | None = None
    totals: list[Variable] = field(default_factory=list)  # the states that `after` adds to

    @property
    def is_chunked(self) -> bool:
        return self.before is not None or self.after is not None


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
        if is_fixed and has_no_effects(node):
            fixed.update(node.outputs)
            if isinstance(node.op, Dot) or node.op.name not in CATALOG:  # a loop, or a user's op
                costly.update(node.outputs)
    inputs = {v: free_copy(v) for v in ancestors(body.results, stop=costly) if v in costly}
    return {new: v for v, new in inputs.items()}, _with_inputs(body, inputs)


def _with_inputs(step: Program, inputs: dict[Variable, Variable]) -> Program:
    """`step`, changed to read the new input `inputs[v]` in place of computing each key v.

    The same goes for `step.replaced`, the variables that are only checked: see compiler/program.py.
    """
    count = len(step.outputs)
    new = substitute([*step.outputs, *step.replaced], inputs)
    return Program([*step.inputs, *inputs.values()], new[:count], {}, replaced=new[count:])


def hoisted(loop: Loop, body: Program) -> Plan:
    """Split the work of `body` into what runs before, during and after a chunk of steps."""
    windows = {entry: _batch_for(entry) for entry in loop.entries}
    plan = Plan(body, loop.entries, loop.states, windows, dict(windows))
    batches = _batched_values(plan, loop)
    _sum_products_after(plan, loop, batches)
    _prepare_before(plan, batches)
    return plan


def _batch_for(variable: Variable) -> Variable:
    """A new input that stands for the batch of `variable`."""
    return TensorType(variable.dtype, (False, *variable.broadcastable))(
        f"batch {variable.name or ''}"
    )


def _program(outputs: list[Variable], batches: Collection[Variable]) -> Program:
    """The program that gives `outputs`, and then the bytes that each step adds to its `batches`.

    Views count too, because the batch of a view may be a copy. For example, table[i] is a view for
    one number i, but a copy for many.
    """
    # The batches z, exp(z) and 1 + exp(z) have one shape. So z serves as the model for all three,
    # and only its lengths are multiplied out.
    model: dict[Variable, Variable] = {}
    bytes_per_entry = Counter[Variable]()
    for v in ancestors(outputs):
        if v in batches:
            operands = v.owner.inputs if v.owner and traits(v.owner.op).is_elementwise else ()
            model[v] = next((model[u] for u in operands if u in model and are_alike(u, v)), v)
            bytes_per_entry[model[v]] += np.dtype(v.dtype).itemsize
    sizes = [
        math.prod(lengths_of(v)[1:], start=cast(count, "int64"))
        for v, count in bytes_per_entry.items()
    ]
    inputs = [v for v in leaves(outputs) if not isinstance(v, Constant)]
    return Program(inputs, [*outputs, add(*sizes)], {})


def _batched_values(plan: Plan, loop: Loop) -> dict[Variable, Variable]:
    """Map each variable of the step to its batch, if it can be computed for many steps at once."""
    walk = Batcher(plan.windows | {v: v for v in loop.invariants})
    for node in topological_order(plan.step.results):
        is_ready = all(v in walk.new or isinstance(v, Constant) for v in node.inputs)
        if is_ready and not isinstance(node.op, Compound) and has_no_effects(node):
            with suppress(NoRule):  # such a node stays in the step
                walk.run(node.outputs)
    return {old: new for old, new in walk.new.items() if is_batch(new, old)}


def _prepare_before(plan: Plan, batches: dict[Variable, Variable]) -> None:
    """Move to `plan.before` what can be computed in batches without knowing the states."""
    step = plan.step
    # Views, such as slices, stay in the step. Taking a view is cheap, and a hoisted view would keep
    # the whole array behind it in memory. Zeros stay too, since the step can write into its own.
    made = {
        v for v in batches if v.owner and not (traits(v.owner.op).view_of or made_from(v, Fill))
    }
    remaining = topological_order(step.results, stop=made)
    read = dict.fromkeys([*step.results, *(v for node in remaining for v in value_inputs(node))])
    ready = [v for v in read if v in made]
    if not ready:
        return
    entries = {v: v.type(v.name or f"{v.owner.op.name} t") for v in ready if v.owner}
    plan.before = _program([batches[v] for v in ready], set(batches.values()))
    plan.prepared = [_batch_for(v) for v in entries.values()]
    plan.batches |= dict(zip(entries.values(), plan.prepared, strict=True))
    plan.entries = [*plan.entries, *entries.values()]
    plan.step = _with_inputs(step, entries)


def _sum_products_after(plan: Plan, loop: Loop, batches: dict[Variable, Variable]) -> None:
    """Move to `plan.after` the products that are only added up over the steps.

    These are in a state whose new value is `total + dot(a, b) + ...`, and which nothing else reads.
    Each step then only saves a and b.
    """
    step = plan.step
    reads = Counter(v for node in topological_order(step.results) for v in node.inputs)
    reads.update(step.results)
    factors: dict[Variable, Variable] = {}  # what the steps must save, and the batch for it

    def batch_of(factor: Variable) -> Variable:
        node = factor.owner
        if factor in batches:
            return batches[factor]
        if node and isinstance(node.op, DimShuffle):  # cheaper on the batch than at each step
            return shuffle(node, batch_of(node.inputs[0]))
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
        plan.after = _program(list(sums.values()), {*batches.values(), *plan.terms})


def _can_wait(node: Apply, loop: Loop) -> bool:
    """Whether `node` is a product whose factors can be stacked: their shapes never change."""
    return isinstance(node.op, Dot) and all(None not in loop.known_shape(v) for v in node.inputs)


def _addends(total: Variable, reads: Counter[Variable]) -> list[Variable]:
    """Split a sum into its terms. A partial sum stays whole if it is also used elsewhere."""
    found, pending = [], [total]
    while pending:
        term = pending.pop()
        parts = term.owner.inputs if term.owner and term.owner.op is plus else ()
        if parts and reads[term] == 1 and all(are_alike(v, total) and reads[v] == 1 for v in parts):
            pending += parts
        else:
            found.append(term)
    return found


def _over_steps(product: Apply, a: Variable, b: Variable) -> Variable:
    """The sum over t of dot(a[t], b[t]): the axis of steps is one more axis to sum over."""
    assert isinstance(product.op, Dot)
    depth = product.op.depth
    with inheriting(product.origin):
        return Dot(depth + 1)(moveaxis(a, 0, -1 - depth), b)
