"""Write a loop out as a copy of its body for each step, which is how a textbook draws it.

A scan of h = tanh(w * h + x_t) over two entries becomes

    step 1    x_1 = x[0]    h_1 = tanh(w * h0 + x_1)
    step 2    x_2 = x[1]    h_2 = tanh(w * h_1 + x_2)

The copies are ordinary nodes, so the ordinary backward pass goes through them: that is all there
is to backpropagation through time. The number of steps depends on the data, so unrolling needs
values for the inputs.

A *state* is a value that one step hands to the next, as h is. A *stack* is an output of the loop
with a row from each step. A *scope* is the path of the `name_scope` blocks around a node, such as
("encoder", "layer1"), and a picture draws a border around each. A *frame* is a scope that we add
around the nodes of one step. `control/loops/loop.py` names the other parts of a loop.

With `scan(..., truncate_gradient=k)`, the backward pass goes through the last k steps only. The
earlier steps are then *cut off*.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, zip_longest

import numpy as np

from minitheano.autodiff.backward import jumped_over
from minitheano.autodiff.probing import values_of
from minitheano.compiler.mode import mode_for
from minitheano.control.loops.arguments import as_list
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
from minitheano.ops.traits import made_from
from minitheano.study.subject import TooLargeError
from minitheano.study.values import not_computed
from minitheano.transforms.rewriting import with_equal_inputs

Scope = tuple[str, ...]
CUT_OFF = ", cut off by truncate_gradient"


class Stack(Op):
    """Puts the rows that the steps gave into one array. Unlike `T.stack`, it is a single node."""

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

    `jumps` matters for a cost such as log(ps), where each row of the stack ps is sigmoid(z_t). With
    `jumps`, ps is rebuilt as sigmoid(zs), so that the backward pass sees log(sigmoid(zs)) and can
    use a form of it that does not overflow. `grad` does the same: see control/loops/edges.py.
    """

    @building_for(Purpose.OWN)
    def __init__(
        self,
        outputs: Sequence[Variable],
        wrt: Sequence[Variable],
        inputs: Mapping[Variable, Array],
        most_steps: float = 0,
        most_operations: int = 0,
        stabilize: bool = True,
        truncates: bool = True,
        jumps: bool = True,
    ) -> None:
        self._inputs = inputs
        self._mode = mode_for(stabilize)
        self._truncates = truncates
        self._jumps = jumps and stabilize
        self._most_steps = most_steps
        self._most_operations = most_operations
        self.frames: dict[Scope, Scope] = {}  # each frame, and the first frame of its loop
        self.states: dict[str, list[Variable]] = defaultdict(list)  # for "h": h_1, h_2, and so on
        self.cut: set[Variable] = set()  # truncate_gradient lets no adjoint back through these
        self._kept = {*outputs, *wrt}  # these must stay variables of their own, to have adjoints
        self._copies: dict[Variable, Variable] = {}  # what each variable is in the new graph
        self._made: dict[Apply, None] = {}  # the new graph's nodes, in the order of time
        self.rows: dict[tuple[Variable, int], Variable] = {}  # the x[t] that steps have read
        self._stacks: dict[Variable, Sequence[Variable]] = {}  # the rows of each stack
        self._stems: dict[Variable, str] = {}  # the h of h_1, for each state of a loop's body
        self._loops: Counter[Scope] = Counter()  # how many loops each name scope has had so far
        self._length = cache(lambda v: int(self._value(Shape()(v))[0]))

        self.outputs = self._expanded(outputs, "")
        self.wrt = list(map(self.copy_of, wrt))
        needed = set(topological_order(self.outputs))
        self.nodes = [node for node in self._made if node in needed]

    def copy_of(self, variable: Variable) -> Variable:
        """What `variable` has become in the new graph."""
        return self._copies.get(variable, variable)

    def _expanded(self, outputs: Sequence[Variable], suffix: str) -> list[Variable]:
        """Copy `outputs` into the new graph, writing out the loops on the way.

        `suffix` numbers the steps that we are inside: it is "_2" in step 2 of an outer loop.
        """
        nodes = topological_order(outputs, stop=self._copies)
        loops = {node for node in nodes if isinstance(node.op, Loop) and self._most_steps}
        if loops:  # a loop in a branch that ifelse rejects must not run, since it may never end
            loops -= {v.owner for v in not_computed(outputs, self._inputs)}
        jumped = jumped_over(outputs, ()) if loops and self._jumps else ()
        for node in nodes:
            copy = with_equal_inputs(node, list(map(self.copy_of, node.inputs)))
            results: Sequence[Variable] = copy.outputs
            with inheriting(node.origin):
                # A loop's first output is the number of steps that it takes.
                if (
                    node in loops
                    and 0 < (count := int(self._value(results[0]))) <= self._most_steps
                ):
                    results = self._steps(copy, count, suffix, [v in jumped for v in node.outputs])
                elif (row := self._picked_row(copy)) is not None:
                    results = [row]
                for old, new in zip(node.outputs, results, strict=True):
                    if new.owner is not copy and (old.name or old in self._kept):
                        # If last = hs[-1] has become h_3, an identity lets both keep their names.
                        if new not in self._stacks:
                            new = identity(new)
                        new.name = old.name
                    if old in self._kept:
                        self._kept.add(new)
                        self._stacks.pop(new, None)  # so that its rows are read through it
                    self._copies[old] = self._added(new)
        return list(map(self.copy_of, outputs))

    def _added(self, variable: Variable) -> Variable:
        """Add the node of `variable` to the new graph as it is, and return `variable`."""
        if (node := variable.owner) and node not in self._made:
            self._made[node] = None
            self._copies |= {v: v for v in node.outputs}
        if self.frames and len(self._made) > self._most_operations:
            raise TooLargeError(
                f"Written out, the loops have more than {self._most_operations:,} operations. "
                "Give values with fewer steps."
            )
        return variable

    def _value(self, variable: Variable) -> Array:
        return values_of([variable], self._inputs, self._mode)[variable]

    def _steps(self, node: Apply, count: int, suffix: str, jumped: list[bool]) -> list[Variable]:
        """What takes the place of each output of a loop that runs `count` times.

        `jumped` is True for each output that the gradient bypasses, as the gradient of
        log(sigmoid(zs)) goes straight to zs and bypasses the stack of sigmoids.
        """
        loop: Loop = node.op  # type: ignore[assignment]
        sequences, states, invariants = loop.by_role(node.inputs[1:])
        is_truncated = self._truncates and loop.truncate_gradient >= 0
        steps_cut = count - loop.truncate_gradient if is_truncated else 0
        outside = node.origin.scope
        self._loops[outside] += 1
        which = f"loop {n}, " if (n := self._loops[outside]) > 1 else ""
        frames = [
            (*outside, f"{which}step {t + 1}{CUT_OFF * (t < steps_cut)}") for t in range(count)
        ]
        self.frames |= dict.fromkeys(frames, frames[0])

        emitted = []
        for t, frame in enumerate(frames):
            with inheriting(node.origin._replace(scope=frame)):
                operands = [*(self._row(whole, t) for whole in sequences), *states, *invariants]
                results = self._step(node, operands, frame, suffix, t, t < steps_cut)
            states = results[: len(states)]
            emitted.append(results[len(states) :])

        columns = list(zip(*emitted, strict=True))
        stacks = [Stack()(*rows) for rows in columns]
        for k, f, j in loop.forms:  # stack k equals f(stack j), as ps equals sigmoid(zs)
            if jumped[1 + len(states) + k]:
                stacks[k] = f(self._added(stacks[j]))
        self._stacks |= zip(stacks, columns, strict=True)
        return [Constant(np.int64(count)), *states, *stacks]

    def _step(
        self, node: Apply, operands: list[Variable], frame: Scope, suffix: str, t: int, is_cut: bool
    ) -> list[Variable]:
        """Copy the loop's body for step `t`. Returns the new states, and then the stacks' rows."""
        loop: Loop = node.op  # type: ignore[assignment]
        new_states = _new_states(loop)
        inner = [*new_states, *loop.emitted]
        own_suffix = f"{suffix}_{t + 1}"
        copies = dict(zip(loop.inner_inputs, operands, strict=True))
        for old in topological_order(inner):
            opened = [name for name in old.origin.scope if name not in frame]  # the step's scopes
            origin = old.origin._replace(scope=(*frame, *opened))
            inputs = [copies.get(v, v) for v in old.inputs]
            copy = node_from(origin, old.op, inputs, [v.type for v in old.outputs])
            for before, after in zip(old.outputs, copy.outputs, strict=True):
                after.name = _numbered(before.name, own_suffix)
                copies[before] = after

        results, stems, own = [], {}, []  # `own` has the positions of results made in this step
        for position, (value, state) in enumerate(zip_longest(inner, loop.states)):
            result = copies.get(value, value)
            # If a step looks back two steps, it hands h[t-1] on unchanged, to be the next step's
            # h[t-2]. Such a value *waits*.
            waits = state and value in loop.states and value is not state
            # A step may return something that it did not compute, such as a weight. That needs a
            # copy if it is to be named as a state, or if the adjoint must stop at it. The exception
            # is an initial value that is still waiting: `truncate_gradient` lets its adjoint
            # through even the steps that are cut off, so it needs no copy to stop at.
            if is_cut:
                needs_copy = result not in self.cut and not (waits and t + 1 < len(new_states))
            else:
                needs_copy = state is not None and value not in loop.states
            if value.owner or needs_copy:
                own.append(position)
                if not value.owner:
                    result = identity(result)
                if not state:
                    stack = node.outputs[1 + position]
                    result.name = result.name or _numbered(stack.name, own_suffix)
                elif state.type.is_float and not waits:
                    stems[position] = stem = self._stem_of(state, value, node)
                    result.name = stem + own_suffix
            results.append(result)

        results = self._expanded(results, own_suffix)  # the body may have loops of its own
        if is_cut:
            self.cut.update(results[position] for position in own)
        for position, stem in stems.items():
            self.states[stem + suffix].append(results[position])
        return results

    def _stem_of(self, state: Variable, value: Variable, node: Apply) -> str:
        """The h of h_1, for a `state` whose next value is `value`.

        It comes from the name of that value, of the state's first value, or of its stack. A state
        with none of these is called h or s. No two states get the same stem.
        """
        if state not in self._stems:
            loop: Loop = node.op  # type: ignore[assignment]
            stacks = zip(loop.emitted, loop.by_result(node.outputs)[2], strict=True)
            names = [value.owner and value.name, state.name]
            names += [stack.name for row, stack in stacks if row is value]
            stems = [_stem(name) for name in names if name and not name.startswith("state[")]
            taken = set(self._stems.values())
            if not stems:
                taken |= {_stem(v.name) for v in ancestors(list(self._kept)) if v.name}
                stems = ["h", "s"]
            stems += [f"{stems[0]}{k}" for k in range(2, len(taken) + 3)]
            self._stems[state] = next(stem for stem in stems if stem not in taken)
        return self._stems[state]

    def _row(self, whole: Variable, t: int) -> Variable:
        """whole[t], named by its place in the user's sequence.

        With `taps` or `go_backwards`, `whole` is a slice of that sequence. If x has three rows,
        then row 0 of x[::-1] is called x_3.
        """
        if whole not in self._kept and not whole.name and isinstance(span := _index(whole), tuple):
            (source,) = whole.owner.inputs  # type: ignore[union-attr]
            return self._row(source, range(self._length(source))[slice(*span)][t])
        if whole in self._stacks:
            return self._stacks[whole][t]
        if (row := self.rows.get((whole, t))) is None:
            row = self.rows[whole, t] = self._added(whole[t])
            row.name = whole.name and f"{whole.name}_{t + 1}"
        return row

    def _picked_row(self, node: Apply) -> Variable | None:
        """If `node` picks a row of a stack, as hs[-1] does, then the row itself, such as h_3."""
        if isinstance(t := _index(node.outputs[0]), int):
            rows = self._stacks.get(node.inputs[0], ())
            return rows[t] if -len(rows) <= t < len(rows) else None
        return None


def results_of_a_step(loop: Loop) -> list[Variable]:
    """What the user's step function returns, without what the loop adds for its own purposes."""
    rows = loop.emitted[len(loop.states) : len(loop.emitted) - len(loop.forms)]
    results = [*_new_states(loop), *rows, *as_list(loop.stop)]
    return [v for v in results if v not in loop.states] or results


def enclosing(scope: Scope) -> Iterator[Scope]:
    """`scope` and the scopes around it, outermost first: ("a", "b") gives ("a",), ("a", "b")."""
    return accumulate(zip(scope, strict=False))


def _index(variable: Variable) -> object:
    """If `variable` is x[k] for a constant k, then k: an int, or a slice as (start, stop, step)."""
    node = variable.owner
    if node and isinstance(node.op, Subtensor) and len(node.inputs) == len(node.op.pattern) == 1:
        return node.op.pattern[0]
    return None


def _new_states(loop: Loop) -> list[Variable]:
    """The next value of each state, without the `fill` by which the loop checks its shape."""

    def unfilled(state: Variable, new: Variable) -> Variable:
        match made_from(new, Fill):
            case [model, value] if model is state:
                return value if value.broadcastable == new.broadcastable else new
        return new

    return list(map(unfilled, loop.states, loop.new_states))


def _stem(name: str) -> str:
    """A name without its time: h, for any of h0, h_0, h_t, h_init and h0[t-1]."""
    return re.sub(r"(?<=\D)(_?0|_t|_init)?(\[t(-\d+)?\])*$", "", str(name), count=1)


def _numbered(name: str | None, suffix: str) -> str | None:
    """h_2, for the name h_t and the suffix _2."""
    return name and _stem(name) + suffix
