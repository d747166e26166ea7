"""Write a program as the source of a Python function, with a line of NumPy for each step.

The function is pure. It takes the inputs and the current shared values, and returns the outputs
and the new shared values. Constants and helper functions reach it by name, never as text.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from minitheano.backend.buffers import BufferPlan, keep_freed_memory
from minitheano.backend.compound import Compound
from minitheano.backend.inlining import inlined_variables
from minitheano.backend.mode import Mode
from minitheano.backend.module import Module
from minitheano.backend.names import Names
from minitheano.backend.program import Program
from minitheano.backend.schedule import Check, Hollow, KnownLength, Step, schedule, uses_in
from minitheano.backend.speed import sped_up
from minitheano.backend.watching import Watcher
from minitheano.graph.extents import Axis
from minitheano.graph.node import Apply
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise import Elementwise
from minitheano.rewrite.engine import Rewrite


class Writer:
    """Writes one module: the main function, after one for each loop body or branch in it."""

    def __init__(self, mode: Mode, watchers: Sequence[Watcher] = ()) -> None:
        # A watcher must see each operand, by name, as it was.
        self.mode = mode.excluding("speed", "hoist", "inplace", "inline") if watchers else mode
        self.watchers = watchers
        self.names = Names()
        self.definitions: list[str] = []
        self.rewrites: list[Rewrite] = []

    def rewrite(self, program: Program) -> Program:
        rewritten = program.rewritten(self.mode)
        self.rewrites += rewritten.rewrites
        return rewritten

    def module(self, program: Program, parameters: Sequence[Variable], name: str) -> Module:
        if self.mode.includes("keep_memory"):
            keep_freed_memory()
        arguments = [self.names.of(parameter) for parameter in parameters]
        # Arithmetic on a NumPy scalar is many times faster than on a 0-d array.
        body = [f"{a} = {a}[()]" for a, v in zip(arguments, parameters, strict=True) if v.ndim == 0]
        body += self.watch(None, [], [])
        name = self.define(name, arguments, body + _Body(self, program, is_main=True).lines())
        return Module("\n".join(self.definitions), name, self.names.objects)

    def define_inner(self, hint: str, program: Program, donated: Sequence[Variable] = ()) -> str:
        """Write a function for a part of the work. What it returns may be views of its inputs."""
        arguments = [self.names.of(variable) for variable in program.inputs]
        return self.define(hint, arguments, _Body(self, program, False, donated).lines())

    def define(self, hint: str, arguments: Sequence[str], body: Sequence[str]) -> str:
        name = self.names.fresh(hint)
        lines = [f"def {name}({', '.join(arguments)}):", *(f"    {line}" for line in body)]
        self.definitions.append("".join(f"{line}\n" for line in lines))
        return name

    def watch(self, node: Apply | None, operands: list[str], outputs: list[str]) -> list[str]:
        values = f"[{', '.join(operands)}], [{', '.join(outputs)}]"
        return [
            f"{self.names.refer(watcher, 'watch')}({self.names.refer(node, 'node')}, {values})"
            for watcher in self.watchers
        ]


class _Body:
    """The statements of one function."""

    def __init__(
        self, writer: Writer, program: Program, is_main: bool, donated: Sequence[Variable] = ()
    ) -> None:
        self.writer, self.names, self.is_main = writer, writer.names, is_main
        program = sped_up(replace(program, rewrites=()), writer.mode)
        writer.rewrites += program.rewrites
        self.results = program.results
        self.steps = schedule(self.results, program.replaced)
        self.uses = uses_in(self.steps, self.results)
        self.buffers = BufferPlan(
            self.steps, self.results, writer.mode.includes("inplace"), donated
        )
        self.inlined: set[Variable] = set()
        if writer.mode.includes("inline"):
            self.inlined = inlined_variables(self.steps, self.uses)
        self.pending: dict[Variable, str] = {}  # the text of each inlined variable

    def lines(self) -> list[str]:
        lines, dead = [], []
        for time, step in enumerate(self.steps):
            lines += self._statements(step)
            dead += [v for v in self.buffers.released[time] if v not in self.inlined]
            if dead and not self.pending:
                lines.append(f"del {', '.join(map(self.names.of, dead))}")
                dead = []
        results = map(self._as_result, self.results, self.buffers.copied)
        return [*lines, f"return [{', '.join(results)}]"]

    def _statements(self, step: Step) -> list[str]:
        if isinstance(step, Check):
            first, second = self._length(step.first), self._length(step.second)
            return [f"if {first} != {second}: raise ValueError('shapes do not match')"]
        if isinstance(step, Hollow):
            shape = ", ".join(map(self._length, step.shape))
            return [
                f"{self.names.of(step.variable)} = np.empty([{shape}], [])  # a shape, no values"
            ]

        operands = [self.pending.pop(v, "") or self.names.of(v) for v in step.inputs]
        if step.op.is_elementwise and step.output.ndim > 0:
            self.names.prefer_arrays(step.inputs)
        expression = self._expression(step, operands)
        if step.outputs[0] in self.inlined:
            is_infix = isinstance(step.op, Elementwise) and step.op.symbol
            self.pending[step.output] = f"({expression})" if is_infix else expression
            return []
        outputs = [self.names.of(output) for output in step.outputs]
        return [f"{', '.join(outputs)} = {expression}", *self.writer.watch(step, operands, outputs)]

    def _expression(self, node: Apply, operands: list[str]) -> str:
        op, refer = node.op, self.names.refer
        if isinstance(op, Compound):
            return op.call(node, self.writer, self.uses, operands)
        if node in self.buffers.overwritten:
            target = self.names.of(self.buffers.overwritten[node])
            return op.code_into(target, node, refer, *operands)
        return op.code(node, refer, *operands)

    def _length(self, length: KnownLength) -> str:
        if isinstance(length, Axis):
            return f"{self.names.of(length.variable)}.shape[{length.number}]"
        return str(length)

    def _as_result(self, result: Variable, copy: bool) -> str:
        if not self.is_main:
            copy = self.buffers.may_be_constant(result)
        if copy or (self.is_main and result.ndim == 0):  # Theano gives a scalar as a 0-d array
            return f"np.array({self.names.of(result)})"
        return self.names.of(result)
