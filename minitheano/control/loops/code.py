"""Write the Python code of a loop: one function for the step, and a `for` that calls it.

For a running total, the code is roughly this:

    def scan(steps, all_x, total):
        rows = []
        for t in range(steps):
            [total, row] = step(all_x[t], total)
            rows.append(row)
        return [steps, total, stack_rows(rows)]

The compiler's ordinary `Writer` writes `step`, as it would any other graph. If hoisting.py has
moved work out of the step, the `for` is wrapped in a `while` that takes a chunk of steps at a time.
Print `f.source` of a function with a `scan` to see the real thing.

loop.py defines the words entry, state, invariant, row and stack. The class `Step` is not a step of
the loop, but one action in the generated code: see `compiler/schedule.py`. The class `Plan`, in
hoisting.py, shows by an example what its windows, batches, terms and totals are.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from minitheano.compiler.codegen import Writer
from minitheano.compiler.mode import Mode
from minitheano.compiler.program import Program
from minitheano.compiler.schedule import Hollow, Step, Uses, axes_read, schedule, uses_in
from minitheano.compiler.tables import is_large, with_sparse_updates
from minitheano.control.loops.arguments import as_list
from minitheano.control.loops.hoisting import Plan, hoisted, next_batch_size, split_off_unchanging
from minitheano.control.loops.last_rows import rows_needed
from minitheano.control.loops.loop import Loop, OperandAxis, check_shapes, count_steps, stack_rows
from minitheano.control.loops.no_steps import trial_lengths, tried_shape
from minitheano.graph.elementwise import Cast
from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.values import scalar
from minitheano.graph.variables import Variable
from minitheano.ops.shapes.indexing import under_writes
from minitheano.ops.traits import viewed_inputs


def _in_mode(outer: Writer, mode: Mode) -> Writer:
    """A writer that adds to the same module as `outer`, with the passes and NaN guard of `mode`."""
    inner = Writer(mode, [*outer.watchers, *([mode.guard] if mode.guard else [])])
    inner.names, inner.definitions, inner.rewrites = outer.names, outer.definitions, outer.rewrites
    return inner


class LoopWriter:
    """Writes the code of one loop node. `uses` tells what reads each of the node's outputs."""

    def __init__(self, loop: Loop, node: Apply, writer: Writer, uses: Uses) -> None:
        writer = writer if loop.mode is None else _in_mode(writer, loop.mode)
        self.loop, self.writer, self.uses, self.names = loop, writer, uses, writer.names
        _, self.last, self.stacks = loop.by_result(node.outputs)
        fresh, of = self.names.fresh, self.names.of
        self.steps, self.taken = fresh("steps"), fresh("taken")
        self.sequences = {entry: fresh(f"all {of(entry)}") for entry in loop.entries}
        self.operands = [self.sequences.get(v) or of(v) for v in loop.inner_inputs]

        # A stack is built only if something reads it. The rows of the other stacks are not
        # computed, but a wrong shape or index in them still raises its error.
        rows = dict(zip(self.stacks, loop.emitted, strict=True))
        self.rows = {stack: row for stack, row in rows.items() if uses[stack]}
        self.lists = {stack: fresh("rows") for stack in self.rows}
        outputs = [*loop.new_states, *self.rows.values(), *as_list(loop.stop)]
        written = loop.emitted[: len(loop.emitted) - len(loop.forms)]
        _, firsts, _ = loop.by_role(node.inputs[1:])  # a state may be a large table: see tables.py
        tables = {k: state for k, state in enumerate(loop.states) if is_large(firsts[k])}
        both, count = with_sparse_updates([*outputs, *written], tables, writer), len(outputs)
        body = writer.rewrite(Program(loop.inner_inputs, both[:count], {}, replaced=both[count:]))

        # The "hoist" pass moves work out of the step: see hoisting.py.
        self.unchanging: dict[Variable, Variable] = {}
        if writer.mode.includes("hoist"):
            self.unchanging, body = split_off_unchanging(loop, body)
            loop = replace(loop, invariants=(*loop.invariants, *self.unchanging))
        may_hoist = writer.mode.includes("hoist") and loop.stop is None
        self.plan = hoisted(loop, body) if may_hoist else Plan(body, loop.entries, loop.states)
        # The speed pass (`compiler/speed/`) may merge two results into one array, so it must run
        # before what follows.
        self.plan.step = writer.speed_up(self.plan.step)
        # The states that a step changes with `inc_subtensor` or `set_subtensor`.
        pairs = zip(self.plan.states, self.plan.step.results, strict=False)
        self.tables = [state for state, new in pairs if new.owner and under_writes(new) is state]
        self.plan.step = replace(self.plan.step, outputs=list(self._results_to_keep()))
        self.overwritable = self._overwritable_states()

    def _results_to_keep(self) -> Iterator[Variable]:
        """The results of the step, with a copy in place of each view that would do harm.

        A *view* shares another array's memory, as big[0] does. To store that view would keep all of
        `big` in memory. And a table cannot be written in place while a result is a view of it.
        """
        for position, v in enumerate(self.plan.step.results):
            is_stored = position >= len(self.plan.states) and v.ndim > 0
            is_harmful = v.owner and viewed_inputs(v.owner) and (is_stored or self.tables)
            yield Cast(v.dtype)(v) if is_harmful else v  # a cast always makes a new array

    def _overwritable_states(self) -> list[Variable]:
        """The states whose arrays a step may overwrite, because nothing else holds those arrays.

        Thanks to this, a step that changes one row of a large state need not copy the whole state.
        """
        results, states = self.plan.step.results, self.plan.states
        views = topological_order(results, inputs_of=viewed_inputs)
        held = [*results, *(v for node in views for v in viewed_inputs(node))]
        for stack, row in zip(self.rows, results[len(states) :], strict=False):
            if rows_needed(stack, self.uses) == 1:  # so the next step may overwrite this row
                held.remove(row)
        return [
            state
            for state, new in zip(states, results, strict=False)
            if new.owner and not viewed_inputs(new.owner) and new.ndim > 0 and held.count(new) == 1
        ]

    def define(self) -> str:
        """Define the Python function that runs the loop, and return its name."""
        counting = self.names.refer(count_steps, "count_steps")
        lines = [
            f"{self.steps} = {counting}({', '.join([self.steps, *self.sequences.values()])})",
            f"{self.taken} = 0",
            *(f"{name} = {name}.copy()" for name in map(self.names.of, self.overwritable)),
            *(f"{rows} = []" for rows in self.lists.values()),
            *(f"if {self.steps}: {line}" for line in self._unchanging_work()),
            *(self._in_chunks() if self.plan.is_chunked else self._for(self.steps, self.sequences)),
            f"return [{', '.join(self._results())}]",
        ]
        return self.writer.define("scan", [self.steps, *self.operands], lines)

    def _unchanging_work(self) -> list[str]:
        """The line that computes what is the same at every step, if there is any such work."""
        work = Program(self.loop.invariants, list(self.unchanging.values()), {})
        return self._call("once", work if self.unchanging else None, list(self.unchanging))

    def _for(self, count: str, sources: dict[Variable, str]) -> list[str]:
        """The lines of the `for`, which takes `count` steps. `sources` names each entry's array."""
        plan, of, t = self.plan, self.names.of, self.names.fresh("t")
        rows = {stack: self.names.fresh("row") for stack in self.rows}
        terms = {term: self.names.fresh("term") for term in plan.terms}
        stop = [] if self.loop.stop is None else [self.names.fresh("stop")]
        targets = [*map(of, plan.states), *rows.values(), *stop, *terms.values()]

        checks: list[Step] = []
        work: list[Step] = []
        for step in schedule(plan.step.results, plan.step.replaced, self.tables):
            (checks if self._is_steady(step) else work).append(step)
        shapes = [step.variable for step in checks if isinstance(step, Hollow)]
        before = []
        if checks:
            call = self._call_at("0", sources, "check_step", checks, [], shapes)
            before = [f"if {count}: [{', '.join(map(of, shapes))}] = {call}"]
        call = self._call_at(t, sources, "step", work, shapes, plan.step.results)
        body = [f"[{', '.join(targets)}] = {call}"]
        for stack, row in rows.items():
            body.append(f"{self.lists[stack]}.append({row})")
            body += self._drop_old_rows(stack)
        body += [f"{of(term)}.append({name})" for term, name in terms.items()]
        body += [f"{self.taken} += 1", *(f"if {name}: break" for name in stop)]
        return [*before, f"for {t} in range({count}):", *(f"    {line}" for line in body)]

    def _is_steady(self, step: Step) -> bool:
        """Whether `step` reads only lengths that never change, so that it need run only once.

        Such a step compares two lengths, or makes a hollow array: see compiler/schedule.py.
        """
        if isinstance(step, Apply) or not self.writer.mode.includes("hoist"):
            return False
        axes = axes_read(step)
        return all(a.variable in self.plan.step.inputs and self.loop.is_steady(a) for a in axes)

    def _call_at(
        self,
        t: str,
        sources: dict[Variable, str],
        hint: str,
        steps: list[Step],
        shapes: list[Variable],
        results: list[Variable],
    ) -> str:
        """Define a function that runs `steps`, and return the code that calls it at step `t`.

        Besides the inputs of the step, the function may read the hollow arrays `shapes`.
        """
        plan, of, uses = self.plan, self.names.of, uses_in(steps, results)
        inputs = [v for v in [*plan.step.inputs, *shapes] if uses[v]]
        function = self.writer.define_steps(hint, inputs, steps, results, self.overwritable)
        arguments = [f"{sources[v]}[{t}]" if v in plan.entries else of(v) for v in inputs]
        return f"{function}({', '.join(arguments)})"

    def _in_chunks(self) -> list[str]:
        """The lines of a `while` that runs a chunk of steps, with hoisted work before and after."""
        plan, of, size = self.plan, self.names.of, self.names.fresh("size")
        window = f"[{self.taken}:{self.taken} + {size}]"
        body = [f"{size} = min({size}, {self.steps} - {self.taken})"]
        body += [
            f"{of(batch)} = {self.sequences[entry]}{window}"
            for entry, batch in plan.windows.items()
        ]
        before, after = scalar("bytes before", "int64"), scalar("bytes after", "int64")
        body += self._call("before_steps", plan.before, [*plan.prepared, before])
        body += [f"{of(term)} = []" for term in plan.terms]
        body += self._for(size, {entry: of(batch) for entry, batch in plan.batches.items()})
        body += [f"{of(term)} = np.array({of(term)})" for term in plan.terms]
        body += self._call("after_steps", plan.after, [*plan.totals, after])
        sizing = self.names.refer(next_batch_size, "next_batch_size")
        sizes = [of(v) for v, part in [(before, plan.before), (after, plan.after)] if part]
        body.append(f"{size} = {sizing}({' + '.join(sizes)})")
        return [f"{size} = 1", f"while {self.taken} < {self.steps}:", *(f"    {b}" for b in body)]

    def _call(self, hint: str, program: Program | None, targets: list[Variable]) -> list[str]:
        """Define a function for `program`, and return a line that calls it to set `targets`."""
        if program is None:
            return []
        function = self.writer.define_inner(hint, program.inputs, program.results)
        names = [
            ", ".join(map(self.names.of, variables)) for variables in (targets, program.inputs)
        ]
        return [f"[{names[0]}] = {function}({names[1]})"]

    def _results(self) -> list[str]:
        """Code for each output of the loop. An output that nothing reads is None."""
        results = [f"np.int64({self.taken})"]
        for state, last in zip(self.loop.states, self.last, strict=True):
            name = self.names.of(state)  # an overwritable state has been copied already
            code = name if state in self.overwritable else f"np.array({name})"
            results.append(code if self.uses[last] else "None")
        for stack in self.stacks:
            results.append(self._stacked(stack) if stack in self.rows else "None")
        return results

    def _stacked(self, stack: Variable) -> str:
        rows, stacking = self.lists[stack], self.names.refer(stack_rows, "stack_rows")
        return f"{stacking}({rows}, {stack.dtype!r}) if {rows} else {self._no_rows(stack)}"

    def _no_rows(self, stack: Variable) -> str:
        """Code for the empty stack that a loop of no steps gives. See no_steps.py."""
        loop, row = self.loop, self.rows[stack]
        known = loop.known_shape(row)
        shape = ", ".join(
            f"{self.operands[n.position]}.shape[{n.number}]"
            if isinstance(n, OperandAxis)
            else str(n or 0)
            for n in known
        )
        if None in known:
            trial = self.writer.define_inner("row_shape", loop.inner_inputs, trial_lengths(row))
            inputs = [
                f"np.zeros({name}.shape[1:], {name}.dtype)" for name in self.sequences.values()
            ]
            inputs += self.operands[len(inputs) :]
            arguments = [trial, f"[{shape}]", *inputs]
            shape = f"*{self.names.refer(tried_shape, 'tried_shape')}({', '.join(arguments)})"
        return f"np.zeros([0, {shape}], {stack.dtype!r})"

    def _drop_old_rows(self, stack: Variable) -> list[str]:
        """Lines that drop the older rows of `stack`, if only its last rows are ever read."""
        needed = rows_needed(stack, self.uses)
        if needed is None or not self.writer.mode.includes("hoist"):
            return []
        rows, lines = self.lists[stack], []
        if None in self.loop.known_shape(self.rows[stack]):
            lines.append(f"{self.names.refer(check_shapes, 'check_shapes')}({rows}[-2:])")
        return [*lines, f"del {rows}[:-{needed}]"]
