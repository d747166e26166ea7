"""Write a loop as a Python `for`, around one function for its body."""

from __future__ import annotations

from typing import TYPE_CHECKING

from minitheano.backend.program import Program
from minitheano.backend.schedule import Step, Uses
from minitheano.graph.node import Apply
from minitheano.graph.variables import Variable
from minitheano.loops.hoisting import Plan, hoisted, next_batch_size
from minitheano.loops.loop import Loop, OperandAxis, count_steps, stack_rows
from minitheano.ops.indexing import Subtensor

if TYPE_CHECKING:
    from minitheano.backend.codegen import Writer


def write_loop(loop: Loop, node: Apply, writer: Writer, uses: Uses) -> str:
    """Define the function that runs `node`, and give its name."""
    return _LoopWriter(loop, node, writer, uses).define()


def _owned_states(plan: Plan) -> list[Variable]:
    """The states that a step may overwrite: the last step gave their arrays to no one else.

    That is what keeps a step that changes one row of a large state from copying all of it.
    """
    results = plan.step.results
    viewed = {v for node in plan.step.toposort() for v in node.op.viewed_inputs(node)}
    return [
        state
        for state, new in zip(plan.states, results, strict=False)
        if new.owner and not new.owner.op.viewed_inputs(new.owner) and new.ndim > 0
        if new not in viewed and results.count(new) == 1
    ]


class _LoopWriter:
    def __init__(self, loop: Loop, node: Apply, writer: Writer, uses: Uses) -> None:
        self.loop, self.writer, self.uses, self.names = loop, writer, uses, writer.names
        _, self.last, self.stacks = loop.by_result(node.outputs)
        fresh, of = self.names.fresh, self.names.of
        self.steps, self.taken = fresh("steps"), fresh("taken")
        self.wholes = {entry: fresh(f"all {of(entry)}") for entry in loop.entries}
        self.operands = [self.wholes.get(v) or of(v) for v in loop.inner_inputs]

        # Only a stack that somebody reads is built. The other rows still raise their errors.
        rows = dict(zip(self.stacks, loop.emitted, strict=True))
        self.rows = {stack: row for stack, row in rows.items() if uses[stack]}
        self.lists = {stack: fresh("rows") for stack in self.rows}
        outputs = [
            *loop.new_states,
            *self.rows.values(),
            *([] if loop.stop is None else [loop.stop]),
        ]
        body = writer.rewrite(Program(loop.inner_inputs, outputs, {}, replaced=loop.emitted))
        may_hoist = writer.mode.includes("hoist") and loop.stop is None
        self.plan = hoisted(loop, body) if may_hoist else Plan(body, loop.entries, loop.states)
        self.owned = _owned_states(self.plan)

    def define(self) -> str:
        counting = self.names.refer(count_steps, "count_steps")
        lines = [
            f"{self.steps} = {counting}({', '.join([self.steps, *self.wholes.values()])})",
            f"{self.taken} = 0",
            *(f"{name} = {name}.copy()" for name in map(self.names.of, self.owned)),
            *(f"{rows} = []" for rows in self.lists.values()),
            *(self._in_batches() if self.plan.is_batched else self._for(self.steps, self.wholes)),
            f"return [{', '.join(self._results())}]",
        ]
        return self.writer.define("scan", [self.steps, *self.operands], lines)

    def _for(self, count: str, sources: dict[Variable, str]) -> list[str]:
        """The loop itself, over the first `count` entries of the sequences in `sources`."""
        plan, of, t = self.plan, self.names.of, self.names.fresh("t")
        arguments = [f"{sources[v]}[{t}]" if v in plan.entries else of(v) for v in plan.step.inputs]
        rows = {stack: self.names.fresh("row") for stack in self.rows}
        terms = {term: self.names.fresh("term") for term in plan.terms}
        stop = [] if self.loop.stop is None else [self.names.fresh("stop")]
        targets = [*map(of, plan.states), *rows.values(), *stop, *terms.values()]

        step = self.writer.define_inner("step", plan.step, self.owned)
        body = [f"[{', '.join(targets)}] = {step}({', '.join(arguments)})"]
        for stack, row in rows.items():
            keep = " = [{}]" if self._only_last_is_read(stack) else ".append({})"
            body.append(self.lists[stack] + keep.format(row))
        body += [f"{of(term)}.append({name})" for term, name in terms.items()]
        body += [f"{self.taken} += 1", *(f"if {name}: break" for name in stop)]
        return [f"for {t} in range({count}):", *(f"    {line}" for line in body)]

    def _in_batches(self) -> list[str]:
        """The loop, a batch of steps at a time, between the work that was hoisted out of it."""
        plan, of, size = self.plan, self.names.of, self.names.fresh("size")
        window = f"[{self.taken}:{self.taken} + {size}]"
        body = [f"{size} = min({size}, {self.steps} - {self.taken})"]
        body += [
            f"{of(batch)} = {self.wholes[entry]}{window}" for entry, batch in plan.windows.items()
        ]
        body += self._call("before_steps", plan.before, plan.prepared)
        body += [f"{of(term)} = []" for term in plan.terms]
        body += self._for(size, {entry: of(batch) for entry, batch in plan.batches.items()})
        body += [f"{of(term)} = np.array({of(term)})" for term in plan.terms]
        body += self._call("after_steps", plan.after, plan.totals)
        sizing = self.names.refer(next_batch_size, "next_batch_size")
        body.append(
            f"{size} = {sizing}({', '.join([size, *map(of, [*plan.prepared, *plan.terms])])})"
        )
        return [f"{size} = 1", f"while {self.taken} < {self.steps}:", *(f"    {b}" for b in body)]

    def _call(self, hint: str, program: Program | None, targets: list[Variable]) -> list[str]:
        if program is None:
            return []
        function = self.writer.define_inner(hint, self.writer.rewrite(program))
        names = [
            ", ".join(map(self.names.of, variables)) for variables in (targets, program.inputs)
        ]
        return [f"[{names[0]}] = {function}({names[1]})"]

    def _results(self) -> list[str]:
        results = [f"np.int64({self.taken})"]
        for state, last in zip(self.loop.states, self.last, strict=True):
            results.append(f"np.array({self.names.of(state)})" if self.uses[last] else "None")
        for stack in self.stacks:
            results.append(self._stacked(stack) if stack in self.rows else "None")
        return results

    def _stacked(self, stack: Variable) -> str:
        shape = [
            f"{self.operands[n.position]}.shape[{n.number}]"
            if isinstance(n, OperandAxis)
            else str(n or 0)
            for n in self.loop.known_shape(self.rows[stack])
        ]
        stacking = self.names.refer(stack_rows, "stack_rows")
        return f"{stacking}({self.lists[stack]}, {stack.dtype!r}, [{', '.join(shape)}])"

    def _only_last_is_read(self, stack: Variable) -> bool:
        """If every use is `stack[-1]`, one row will do, and memory does not grow with the steps."""

        def reads_last(step: Step | None) -> bool:
            is_index = isinstance(step, Apply) and isinstance(step.op, Subtensor)
            return is_index and step.op.pattern == (-1,)  # type: ignore[union-attr]

        rows_agree = None not in self.loop.known_shape(self.rows[stack])
        is_allowed = self.writer.mode.includes("hoist")
        return is_allowed and rows_agree and all(map(reads_last, self.uses[stack]))
