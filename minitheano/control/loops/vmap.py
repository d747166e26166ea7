"""`vmap` in the full library. `transforms/batching.py` explains the idea, and `ops/batching.py` has
the rules for the further ops. This file adds the four cases that involve control:

    an op with no rule      runs in a loop over the examples, so every op can be batched
    a random draw           does too, and the generator's state goes from each example to the next
    a loop                  stays one loop, whose step works on batches
    an ifelse               may take another branch for each example

The *batch* of a variable holds its value for every example, along a new first axis. In the code,
`old` is a variable of the graph for one example, and `new` is what it becomes: its batch, or a
variable with no further axis if it is the same for every example.
"""

import copy
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from minitheano.compiler.branches import always_run
from minitheano.compiler.compound import cut_out
from minitheano.compiler.rewrites.guards import decided_guard
from minitheano.control.branches import IfElse, Unchanged
from minitheano.control.loops.last_rows import rows_reached
from minitheano.control.loops.loop import Loop
from minitheano.control.loops.op import Scan, State, build_loop
from minitheano.graph.arithmetic import eq, neq, switch
from minitheano.graph.extents import axes_of
from minitheano.graph.indexing import ARange, Subtensor, arange
from minitheano.graph.node import Apply
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.traverse import ancestors, topological_order
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Variable
from minitheano.messages.purpose import Purpose, building_for, collecting_nodes
from minitheano.ops import batching
from minitheano.ops.elementwise.identities import disconnected_grad, identity
from minitheano.ops.elementwise.probes import GradClip
from minitheano.ops.random.state import is_random_state, next_states
from minitheano.ops.reductions.sorting import Nonzero
from minitheano.ops.shapes.broadcasting import Length, patternbroadcast
from minitheano.ops.shapes.positions import Occurrences
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.traits import WHOLE_AXIS, made_from
from minitheano.settings import config
from minitheano.transforms import batching as plain
from minitheano.transforms.batching import moved
from minitheano.transforms.batching_rules import is_batch, padded, repeated
from minitheano.transforms.helpers import for_each, variables_within


def vmap(fn: Callable[..., Any], in_axes: Any = 0, out_axes: Any = 0) -> Callable[..., Any]:
    """The function that applies `fn` to each example of its arguments, and stacks the results.

    `fn` is called once, on variables that have one axis fewer, and its graph is rewritten to work
    on whole batches. `fn` may read shared variables, call `grad`, and return a list.

    `in_axes` says along which axis of the arguments the examples lie: one axis for all, or a tuple
    with one for each argument. None means that an argument is the same for every example.
    `out_axes` says likewise where the results have their axis of examples.

    A random draw that `fn` makes is made for each example. A draw that was made outside `fn` is the
    same for every example.

    >>> xs, w = T.dvector("xs"), theano.shared(3.0)
    >>> slopes = theano.vmap(lambda x: T.grad((w * x) ** 2, w))(xs)  # 2 w x² for each x
    >>> slopes.eval({xs: [1, 2]})
    array([ 6., 24.])
    """
    if not callable(fn):
        raise TypeError(f"vmap takes a function of one example, as in vmap(fn)(xs), not {fn!r}.")

    def on_batches(*arguments: Any) -> Any:
        _refuse_sparse(_mapped(arguments, in_axes))
        inside: set[Apply] = set()  # the nodes that `fn` builds

        def traced(*examples: Any) -> Any:
            if config.compute_test_value != "off":
                _show_first_examples(examples, arguments, in_axes)
            with building_for(Purpose.STEP), collecting_nodes() as built:
                results = fn(*examples)
            inside.update(built)
            _refuse_sparse(results)
            return results

        return plain.vmap(traced, in_axes, out_axes, partial(Batcher, inside=inside))(*arguments)

    return on_batches


def _refuse_sparse(nest: Any) -> None:
    for variable in filter(is_sparse, variables_within(nest)):
        raise TypeError(f"A batch cannot be sparse, as {variable} is. Use dense_from_sparse.")


def _mapped(nest: Any, axes: Any) -> Any:
    """The nested lists `nest`, with None for each item that is the same for every example."""
    return for_each(lambda item, axis: None if axis is None else item, nest, axes)


def _show_first_examples(examples: Any, arguments: Any, axes: Any) -> None:
    """Give each example the test value of the first entry of its batch."""

    def first(argument: Any, axis: int | None) -> Variable | None:
        return None if axis is None else moved(identity(argument), axis, 0)[0]

    firsts = variables_within(for_each(first, arguments, axes))
    for example, entry in zip(variables_within(_mapped(examples, axes)), firsts, strict=True):
        example.tag = entry.tag


class Batcher(batching.Batcher):
    """The walk that turns the graph for one example into the graph for a batch.

    `inside` has the nodes that the user's function has built. From the base classes come `new`,
    which maps each variable visited so far to what it has become, and `ragged`, the axes whose
    length may differ by example.
    """

    def __init__(self, batches: dict[Variable, Variable], inside: Collection[Apply] = ()) -> None:
        super().__init__(batches)
        self.given, self.inside = batches, inside
        self.some_batch = next(iter(batches.values()))
        # For each node that draws, the states of its generators and what they are afterwards.
        self.draws = {node: after for node in inside if (after := _states_after(node))}
        # The values of x[x > 0] cannot be stacked, since their length differs by example. Nor can
        # sparse matrices. So the loop of a node that reads such a variable computes it again.
        self.unstackable: set[Variable] = set()

    def nodes_behind(self, outputs: Sequence[Variable]) -> list[Apply]:
        """The nodes to batch. Those that only a branch of an ifelse needs are left to `_branch`."""
        nodes = super().nodes_behind(outputs)
        if not any(isinstance(node.op, IfElse) for node in nodes):
            return nodes
        certain = always_run(nodes, outputs)
        return [node for node in nodes if node in certain]

    def step(self, node: Apply, operands: list[Variable]) -> Sequence[Variable]:
        """What the outputs of `node` become, given the `operands` that its inputs have become."""
        if node in self.draws or not self.unstackable.isdisjoint(node.inputs):
            return self._in_a_loop(node, operands)
        if isinstance(node.op, IfElse):
            return [self.fitted(self._choice(node, operands[0]), node.output)]
        if isinstance(node.op, Unchanged) and operands != list(node.inputs):
            # This node asks whether `function(givens=...)` has replaced a variable. `givens` cannot
            # reach a variable that exists only inside `fn`, so the answer is known already.
            return [decided_guard(node)]
        if isinstance(node.op, GradClip) and node in self.inside:  # each example's share is clipped
            operands = [self._as_batch(operands[0], node.inputs[0])]
        if rows_reached(node) and (last := _last_steps(node, operands[0])) is not None:
            return [self.fitted(last, node.output)]
        return super().step(node, operands)

    def _as_batch(self, new: Variable, old: Variable) -> Variable:
        return new if is_batch(new, old) else repeated(new, self.some_batch)

    def without_a_rule(self, node: Apply, operands: list[Variable]) -> Sequence[Variable]:
        outputs = _batched_loop(node.op, node, operands) if isinstance(node.op, Loop) else None
        return outputs or self._in_a_loop(node, operands)

    def _in_a_loop(self, node: Apply, operands: list[Variable]) -> list[Variable]:
        """Run `node` once for each example."""
        ready = self.new.keys() - self.unstackable
        body = topological_order(node.outputs, stop=ready)
        after = {state: new for n in body for state, new in self.draws.get(n, {}).items()}
        results = [*node.outputs, *after.values()]
        copies, inner = cut_out(results, {v for n in body for v in n.outputs})
        once = dict(zip(results, copies, strict=True))
        sequences: dict[Variable, Variable] = {}
        invariants: dict[Variable, Variable] = {}
        states = []
        for old, variable in inner.items():
            new = self.new.get(old, old)
            if old in after:
                states.append(State(variable, once[after[old]], old))
            else:
                (sequences if is_batch(new, old) else invariants)[variable] = new
        dense = [old for old in node.outputs if not is_sparse(old)]
        count, rows = Length(0)(self.some_batch), [once[old] for old in dense]
        last, stacks = build_loop(count, sequences, states, invariants, rows)
        for state, after_all in zip(states, last, strict=True):
            state.first.default_update = after_all
        self._note_unstackable(node, operands)
        batches = dict(zip(dense, map(self.fitted, stacks, dense), strict=True))
        return [batches.get(old, old) for old in node.outputs]

    def _note_unstackable(self, node: Apply, operands: list[Variable]) -> None:
        """Record the outputs of `node` that are sparse, or whose shape may differ by example.

        A length may differ if only running can tell it, and a value decides it. That value may be
        an integer, a mask, or an operand of `nonzero`, `arange` or `unique`. In a loop, it is the
        number of steps or the stop condition.
        """
        may_differ = isinstance(node.op, Nonzero | ARange | Occurrences)
        if isinstance(node.op, Loop):
            may_differ, operands = node.op.may_not_end, operands[:1]
        may_differ |= not self.unstackable.isdisjoint(node.inputs) or any(
            is_batch(new, old) and not old.type.is_float
            for new, old in zip(operands, node.inputs, strict=False)
        )
        for output, layout in zip(node.outputs, node.layouts, strict=True):
            for axis, length in zip(axes_of(output), layout.shape, strict=True):
                if length in self.ragged or (length is None and may_differ):
                    self.ragged.add(axis)
            if is_sparse(output) or not self.ragged.isdisjoint(axes_of(output)):
                self.unstackable.add(output)

    def _choice(self, node: Apply, condition: Variable) -> Variable:
        """The batch for an ifelse. A branch that no example takes is still not computed."""
        branches = node.inputs[1:]
        if not is_batch(condition, node.inputs[0]):
            chosen = [self.run([branch])[0] for branch in branches]
            if not any(map(is_batch, chosen, branches)):
                return node.rebuilt([condition, *chosen]).output
            batches = map(self._as_batch, chosen, branches)
            return IfElse()(condition, *map(_with_free_first_axis, batches))
        holds = neq(condition, 0)
        of_condition, of_a, of_b = map(self._recent_batches, node.inputs)
        a = self._branch(branches[0], holds, of_condition - of_b)
        b = self._branch(branches[1], ~holds, of_condition - of_a)
        mixed = switch(padded(holds, node.output.ndim), a, b)
        a, b, mixed = map(_with_free_first_axis, (a, b, mixed))
        return IfElse()(holds.all(), a, IfElse()(holds.any(), mixed, b))

    def _recent_batches(self, result: Variable) -> set[Variable]:
        """The batched variables that `result` is computed from, back to the last ifelse or draw.

        `_choice` uses these to find what a branch may have to compute `again`: see `_branch`.
        """

        def inputs_of(node: Apply) -> Sequence[Variable]:
            return () if node in self.draws or isinstance(node.op, IfElse) else node.inputs

        nodes = filter(inputs_of, topological_order([result], self.given, inputs_of))
        return {v for node in nodes for v in node.outputs if is_batch(self.new.get(v, v), v)}

    def _branch(self, branch: Variable, takes_it: Variable, again: set[Variable]) -> Variable:
        """The batch of one branch, which is right for the examples that take that branch.

        For the other examples the branch could fail, or spoil the gradient with a NaN, as sqrt(-1)
        would. So they are given the values of the first example that does take it, and no gradient.

        The variables in `again` were computed for the condition, and may be NaN for those other
        examples. The branch computes them a second time, so that its gradient passes them by.
        """
        # A random draw in the branch is made for every example, even one that takes the other
        # branch. The draw's operands are thus computed from each example's own values, and may be
        # NaN. The rest of the branch must not reuse them, so a scratch copy of the walk makes them.
        drawn = [v for v in ancestors([branch], stop=self.new) if v.owner in self.draws]
        scratch = copy.copy(self)
        scratch.new = dict(self.new)
        self.new.update(zip(drawn, scratch.run(drawn), strict=True))

        first = eq(takes_it.cumsum(), 0).sum()
        source = switch(takes_it, arange(takes_it.shape[0]), first)
        safe = {takes_it: takes_it}  # so that the walk has a batch, even if the branch reads none
        ready = self.new.keys() - self.unstackable - again
        for old in filter(ready.__contains__, ancestors([branch], stop=ready)):
            safe[old] = new = self.new[old]
            if is_batch(new, old):
                borrowed = disconnected_grad(new[source])
                safe[old] = self.fitted(switch(padded(takes_it, old.ndim), new, borrowed), old)
        walk = Batcher(safe, self.inside)
        return walk._as_batch(walk.run([branch])[0], branch)


def _states_after(node: Apply) -> dict[Variable, Variable]:
    """Map each random state that `node` advances to the output that holds its next value."""
    if not isinstance(node.op, Loop):
        return next_states([node])
    _, firsts, _ = node.op.by_role(node.inputs[1:])
    pairs = zip(firsts, node.outputs[1:], strict=False)
    return {first: last for first, last in pairs if is_random_state(first)}


def _last_steps(reading: Any, batch: Variable) -> Variable | None:
    """The batch for h[-1] or h[-3:], if h comes from a loop that runs all the examples at once.

    `batch` is that loop's stack with its first two axes swapped. Indexing the stack itself lets the
    compiler see that the earlier steps need not be kept: see last_rows.py.
    """
    unswapped = made_from(batch, DimShuffle)
    if unswapped and made_from(reading.inputs[0], Scan) and len(reading.inputs) == 1:
        steps, *others = reading.op.pattern
        part = Subtensor((steps, WHOLE_AXIS, *others))(*unswapped)
        return part if isinstance(steps, int) else moved(part, 1, 0)
    return None


def _with_free_first_axis(batch: Variable) -> Variable:
    """`batch`, with its axis of examples marked as not broadcastable.

    The branches of an ifelse must agree in which axes broadcast, even if there is just one example.
    """
    return patternbroadcast(batch, (False, *batch.broadcastable[1:]))


def _batched_loop(loop: Loop, node: Apply, operands: list[Variable]) -> list[Variable] | None:
    """The outputs of one loop that runs all the examples. None if their step counts may differ."""
    steps, *rest = operands
    if is_batch(steps, node.inputs[0]):
        return None
    outer = dict(zip(loop.inner_inputs, rest, strict=True))
    pairs = zip(loop.inner_inputs, node.inputs[1:], strict=True)
    batched = [inner for inner, old in pairs if is_batch(outer[inner], old)]
    # A sequence keeps its steps along its first axis, so its examples go along the second.
    some_batch = outer[batched[0]]
    for entry in set(batched).intersection(loop.entries):
        outer[entry] = moved(outer[entry], 0, 1)

    # A state that starts the same for all examples may come to differ, and may then make other
    # states differ too. So repeat until no further state becomes a batch.
    while True:
        inputs = {v: TensorType(v.dtype, (False, *v.broadcastable))(v.name) for v in batched}
        walk = Batcher(inputs, set(topological_order(loop.inner_outputs)))
        outputs = walk.run(loop.inner_outputs)
        now = zip(loop.states, outputs, strict=False)
        more = [state for state, new in now if is_batch(new, state) and state not in inputs]
        if not more:
            break
        batched += more
        outer |= {state: repeated(outer[state], some_batch) for state in more}
    if loop.stop is not None and is_batch(outputs[-1], loop.stop):
        return None
    for position, state in enumerate(loop.states):
        if state in inputs:
            outputs[position] = walk._as_batch(outputs[position], state)

    op = loop.with_inner_graph(lambda old, _: ([inputs.get(v, v) for v in old], outputs))
    taken, last, stacks = op.by_result(Apply(op, [steps, *outer.values()]).outputs)
    rows = zip(stacks, op.emitted, loop.emitted, strict=True)
    return [taken, *last, *(moved(s, 1, 0) if is_batch(new, old) else s for s, new, old in rows)]
