"""Write a loop out as a copy of its body for each step, which is how a textbook draws it.

The copies are ordinary nodes, so the ordinary backward pass goes through them: that is all there
is to backpropagation through time. Only the values can tell how many steps a loop takes.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from minitheano.autodiff.backward import jumped_over
from minitheano.control.loops.loop import Loop
from minitheano.graph.extents import axes_of
from minitheano.graph.indexing import Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op
from minitheano.graph.shapes import Fill, Shape
from minitheano.graph.traverse import ancestors, topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.origin import inheriting, node_from
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.elementwise.identities import identity
from minitheano.study.subject import TooLargeError
from minitheano.study.values import not_computed, values_of
from minitheano.transforms.rewriting import with_equal_inputs

Scope = tuple[str, ...]
CUT_OFF = ", cut off by truncate_gradient"


class Stack(Op):
    """The rows that the steps gave, as one array."""

    name = "stack"

    def infer(self, *rows: Variable) -> Layout:
        return Layout(rows[0].dtype, (None, *axes_of(rows[0])))

    def compute(self, *rows: Array) -> Array:
        return np.stack(rows)

    def grad(self, g: Variable, out: Variable, *rows: Variable) -> Gradients:
        return [g[t] for t in range(len(rows))]


class Unrolled:
    """The graph of `outputs` and `wrt`, with each loop of at most `most_steps` steps written out.

    `truncates` says whether `truncate_gradient` applies. In forward mode it does not.
    `jumps` lets a stable form reach into the steps, past their results, as it does in `grad`.
    """

    @building_for(Purpose.OWN)
    def __init__(
        self,
        outputs: Sequence[Variable],
        wrt: Sequence[Variable] = (),
        inputs: Mapping[Variable, Array] | None = None,
        most_steps: float = 0,
        most_operations: float = np.inf,
        stabilize: bool = True,
        truncates: bool = True,
        jumps: bool = True,
    ) -> None:
        self.inputs, self.stabilize, self.truncates = inputs, stabilize, truncates
        self.jumps = jumps and stabilize
        self.most_steps, self.most_operations = most_steps, most_operations
        self.frames: dict[Scope, list[Scope]] = {}  # each step's scope, and all those of its loop
        self.states: dict[str, list[Variable]] = {}  # for "h": h_1, h_2, and so on
        self.cut: set[Variable] = set()  # truncate_gradient lets no adjoint back through these
        self._kept = {*outputs, *wrt}  # these must stay variables of their own, to have adjoints
        self.new: dict[Variable, Variable] = {}  # what each variable has become
        self._made: dict[Apply, None] = {}  # the new graph's nodes, in the order of time
        self._rows: dict[Variable, dict[int, Variable]] = {}  # of each sequence, as they are read
        self._stacks: dict[Variable, Sequence[Variable]] = {}  # the rows of each stack
        self._lengths: dict[Variable, int] = {}
        self._stems: dict[Variable, str] = {}
        self._loops: list[Scope] = []  # the scope around each loop that has been written out

        self.outputs = self._expanded(outputs, "")
        self.wrt = [self.new.get(v, v) for v in wrt]
        needed = set(topological_order(self.outputs))
        self.nodes = [node for node in self._made if node in needed]

    def _expanded(self, outputs: Sequence[Variable], suffix: str) -> list[Variable]:
        """`outputs` in the new graph. Inside step 2 of another loop, `suffix` is "_2"."""
        nodes = topological_order(outputs, stop=self.new)
        loops = {node for node in nodes if isinstance(node.op, Loop) and self.most_steps}
        if loops and self.inputs is not None:  # one in a branch that is not taken may never end
            loops -= {v.owner for v in not_computed(outputs, self.inputs)}
        jumped = jumped_over(outputs, ()) if loops and self.jumps else set()
        for node in nodes:
            copy = with_equal_inputs(node, [self.new.get(v, v) for v in node.inputs])
            results: Sequence[Variable] = copy.outputs
            with inheriting(node.origin):
                if node in loops and 0 < (count := int(self._value(results[0]))) <= self.most_steps:
                    results = self._steps(
                        copy, count, suffix, {v.index for v in jumped if v.owner is node}
                    )
                elif self.frames and (row := self._picked_row(copy)):
                    results = [row]
                for old, new in zip(node.outputs, results, strict=True):
                    if new.owner is not copy and (old.name or old in self._kept):
                        if new not in self._stacks:
                            new = identity(new)
                        new.name = old.name
                    if old in self._kept:
                        self._kept.add(new)
                    self.new[old] = self._settle(new)
        return [self.new.get(v, v) for v in outputs]

    def _settle(self, variable: Variable) -> Variable:
        """Take `variable` into the new graph as it is."""
        if variable.owner and variable.owner not in self._made:
            self._made[variable.owner] = None
            self.new.update({v: v for v in variable.owner.outputs})
        if self.frames and len(self._made) > self.most_operations:
            raise TooLargeError(
                f"Written out, the loops have more than {self.most_operations:,} operations. "
                "Give values with fewer steps."
            )
        return variable

    def _value(self, variable: Variable) -> Array:
        return values_of([variable], self.inputs or {}, self.stabilize)[variable]

    def _steps(self, node: Apply, count: int, suffix: str, jumped: set[int]) -> list[Variable]:
        """What takes the place of each output of a loop that runs `count` times.

        `jumped` has the positions of the outputs that a stable form jumps over.
        """
        loop = node.op
        assert isinstance(loop, Loop)
        sequences, states, invariants = loop.by_role(node.inputs[1:])
        is_truncated = self.truncates and loop.truncate_gradient >= 0
        steps_cut = count - loop.truncate_gradient if is_truncated else 0
        self._loops.append(outside := node.origin.scope)
        which = f"loop {n}, " if (n := self._loops.count(outside)) > 1 else ""
        titles = [f"{which}step {t + 1}{CUT_OFF * (t < steps_cut)}" for t in range(count)]
        frames = [(*outside, title) for title in titles]
        self.frames.update(dict.fromkeys(frames, frames))

        emitted = []
        for t, frame in enumerate(frames):
            with inheriting(node.origin._replace(scope=frame)):
                operands = [*(self._row(whole, t) for whole in sequences), *states, *invariants]
                results = self._step(node, operands, frame, suffix, t, t < steps_cut)
            states = results[: len(states)]
            emitted.append(results[len(states) :])

        stacks = [Stack()(*rows) for rows in zip(*emitted, strict=True)]
        # For log(ps), `grad` reads ps as sigmoid(zs): see control/loops/edges.py.
        for k, f, j in loop.forms:
            if 1 + len(states) + k in jumped:
                stacks[k] = f(self._settle(stacks[j]))
        self._stacks.update(zip(stacks, zip(*emitted, strict=True), strict=True))
        return [Constant(np.int64(count)), *states, *stacks]

    def _step(
        self, node: Apply, operands: list[Variable], frame: Scope, suffix: str, t: int, is_cut: bool
    ) -> list[Variable]:
        """One copy of the body: the new states, and then the rows that it emits."""
        loop = node.op
        assert isinstance(loop, Loop)
        values = list(map(_unfilled, loop.states, loop.new_states))
        inner, own_suffix = [*values, *loop.emitted], f"{suffix}_{t + 1}"
        copies = dict(zip(loop.inner_inputs, operands, strict=True))
        for old in topological_order(inner):
            origin = old.origin._replace(scope=frame + _within(old.origin.scope, frame))
            inputs = [copies.get(v, v) for v in old.inputs]
            copy = node_from(origin, old.op, inputs, [v.type for v in old.outputs])
            for before, after in zip(old.outputs, copy.outputs, strict=True):
                after.name = before.name and _stem(before.name) + own_suffix
                copies[before] = after

        # With taps, a value waits in one state after another. It stays the same variable, and if
        # it is a first value, even steps that are cut off hand its adjoint back.
        results, named = [], {}
        for position, value in enumerate(inner):
            state = loop.states[position] if position < len(values) else None
            result = copies.get(value, value)
            waits = state is not None and value in loop.states and value is not state
            if is_cut:
                needs_a_copy = result not in self.cut and not (waits and t + 1 < len(values))
            else:
                needs_a_copy = state is not None and value not in loop.states
            if value.owner is None and needs_a_copy:
                result = identity(result)
            is_own = value.owner is not None or needs_a_copy
            if is_own and state is not None and state.type.is_float and not waits:
                named[position] = self._stem_of(state, value, node)
                result.name = named[position] + own_suffix
            elif is_own and state is None and not result.name:
                stack = node.outputs[1 + position]
                result.name = stack.name and _stem(stack.name) + own_suffix
            results.append((result, is_own))

        final = self._expanded([result for result, _ in results], own_suffix)
        self.cut.update(v for v, (_, own) in zip(final, results, strict=True) if own and is_cut)
        for position, stem in named.items():
            self.states.setdefault(stem + suffix, []).append(final[position])
        return final

    def _stem_of(self, state: Variable, value: Variable, node: Apply) -> str:
        """The h of h_1: from the name of the step's result, the first value or the stack."""
        if state not in self._stems:
            assert isinstance(loop := node.op, Loop)
            stacks = zip(loop.emitted, loop.by_result(node.outputs)[2], strict=True)
            names = [value.name if value.owner else None, state.name]
            names += [stack.name for row, stack in stacks if row is value]
            stems = [_stem(name) for name in names if name and not name.startswith("state[")]
            taken = set(self._stems.values())
            if not stems:
                taken |= {_stem(v.name) for v in ancestors(list(self._kept)) if v.name}
            stems = stems or ["h", "s"]
            stems += [f"{stems[0]}{k}" for k in range(2, len(taken) + 3)]
            self._stems[state] = next(stem for stem in stems if stem not in taken)
        return self._stems[state]

    def _row(self, whole: Variable, t: int) -> Variable:
        """whole[t]. Taps and go_backwards read slices: the first row of x[::-1] may be x_3."""
        if whole not in self._kept and not whole.name and isinstance(span := _index(whole), tuple):
            assert whole.owner is not None
            (source,) = whole.owner.inputs
            if source not in self._lengths:
                self._lengths[source] = int(self._value(Shape()(source))[0])
            return self._row(source, range(self._lengths[source])[slice(*span)][t])
        if whole in self._stacks and whole not in self._kept:
            return self._stacks[whole][t]
        rows = self._rows.setdefault(whole, {})
        if t not in rows:
            rows[t] = self._settle(whole[t])
            rows[t].name = whole.name and f"{whole.name}_{t + 1}"
        return rows[t]

    def _picked_row(self, node: Apply) -> Variable | None:
        """For hs[-1], the last state itself."""
        if isinstance(t := _index(node.outputs[0]), int):
            rows = () if node.inputs[0] in self._kept else self._stacks.get(node.inputs[0], ())
            return rows[t] if -len(rows) <= t < len(rows) else None
        return None


def results_of_a_step(loop: Loop) -> list[Variable]:
    """What the user's step returns, without what the loop adds for its own purposes."""
    rows = loop.emitted[len(loop.states) : len(loop.emitted) - len(loop.forms)]
    states = map(_unfilled, loop.states, loop.new_states)
    results = [*states, *rows, *([] if loop.stop is None else [loop.stop])]
    return [v for v in results if v not in loop.states] or results


def _index(variable: Variable) -> object:
    """The k of x[k], if it is written out: an int, or a slice as a triple."""
    node = variable.owner
    if node and isinstance(node.op, Subtensor) and len(node.inputs) == len(node.op.pattern) == 1:
        return node.op.pattern[0]
    return None


def _unfilled(state: Variable, new: Variable) -> Variable:
    """A state's new value, without the `fill` by which the loop checks its shape."""
    if new.owner and isinstance(new.owner.op, Fill) and new.owner.inputs[0] is state:
        value = new.owner.inputs[1]
        return value if value.broadcastable == new.broadcastable else new
    return new


def _within(scope: Scope, frame: Scope) -> Scope:
    """The name scopes that the step itself opened: those that are not around the loop already."""
    return tuple(name for name in scope if name not in frame)


def _stem(name: str) -> str:
    """h, for any of h0, h_0, h_t, h_init and h0[t-1]."""
    return re.sub(r"(?<=\D)(_?0|_t|_init)?(\[t(-\d+)?\])*$", "", str(name), count=1)
