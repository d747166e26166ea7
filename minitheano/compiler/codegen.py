"""The code writer of the full library: the plain one, with a cleverer body for each function.

It leaves out work that nobody needs (`schedule.py`), reuses arrays (`buffers.py`), and writes small
steps into the line that uses them (`inlining.py`). A loop or a branch gets a function of its own.
"""

from __future__ import annotations

import itertools
import linecache
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from minitheano.compiler.buffers import BufferPlan
from minitheano.compiler.compound import Compound
from minitheano.compiler.inlining import inlined_variables
from minitheano.compiler.mode import Mode
from minitheano.compiler.names import Names, label, suggestions
from minitheano.compiler.passes import PASSES
from minitheano.compiler.program import Program
from minitheano.compiler.rewrites.engine import Rewrite
from minitheano.compiler.rewrites.match import is_small
from minitheano.compiler.schedule import Check, Hollow, Step, Uses, schedule, uses_in
from minitheano.compiler.speed import sped_up
from minitheano.compiler.watching import Monitor, Profile, Watcher
from minitheano.graph import codegen as plain
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.extents import Extent
from minitheano.graph.names import identifier
from minitheano.graph.node import Apply
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.traits import is_trusted, traits

_serial_numbers = itertools.count(1)


class Writer(plain.Writer):
    """Writes one module: the main function, after one for each loop body or branch in it."""

    names: Names

    def __init__(
        self, mode: Mode, watchers: Sequence[Watcher | Profile] = (), name: str = "function"
    ) -> None:
        super().__init__(name)
        self.file = f"<minitheano {identifier(name)} {next(_serial_numbers)}>"
        # A guard or a monitor must see each operand, by name, as it was. A profile sees no values.
        if not all(isinstance(watcher, Profile) for watcher in watchers):
            mode = mode.excluding("speed", "hoist", "inplace", "inline")
        self.mode = mode
        self.watchers = watchers
        self.names = Names()
        self.rewrites: list[Rewrite] = []

    def rewrite(self, program: Program) -> Program:
        rewritten = program.rewritten(self.mode)
        self.rewrites += rewritten.rewrites
        return rewritten

    def speed_up(self, program: Program) -> Program:
        quicker = sped_up(replace(program, rewrites=()), self.mode)
        self.rewrites += quicker.rewrites
        return quicker

    def compile(self, program: Any, parameters: list[Variable]) -> Callable[..., list[Array]]:
        self._scalars = [parameter for parameter in parameters if parameter.ndim == 0]
        self.names.note_minibatches(program.toposort())
        function = super().compile(program, parameters)
        # Tracebacks and debuggers find the source only for as long as the function lives.
        weakref.finalize(self, linecache.cache.pop, self.file, None)
        return function

    def body(self, program: Any) -> list[str]:
        if not (self.watchers or program.replaced or any(map(self.mode.includes, PASSES))):
            return super().body(program)  # with no pass to make, a line for each node will do
        # Arithmetic on a NumPy scalar is many times faster than on a 0-d array.
        lines = [f"{name} = {name}[()]" for name in map(self.names.of, self._scalars)]
        for shared, new in program.updates.items():
            if shared.name and new.owner:
                suggestions[new] = f"new_{shared.name}"
        steps = schedule(program.results, program.replaced)
        body = _Body(self, steps, program.results, is_main=True)
        return [*lines, *self.watch(None, []), *body.lines()]

    def check(self, first: Extent, second: Extent) -> str:
        """A short message will do, since `Function` replaces it by a full report."""
        differ = f"{self.length(first)} != {self.length(second)}"
        return f"if {differ}: raise ValueError('shapes do not match')"

    def copy(self, result: Variable) -> str:
        return f"{self.names.of(result)}.copy()" if is_sparse(result) else super().copy(result)

    def expression(self, node: Apply, operands: Sequence[str], uses: Uses | None = None) -> str:
        """Without `uses`, every output of a loop or a branch counts as needed in full."""
        if isinstance(node.op, Compound):
            return node.op.call(node, self, uses or uses_in([], node.outputs), operands)
        if not is_trusted(node.op):
            return node.op.code(node, self.names.refer_to_given, *operands)
        tuned = traits(node.op).tuned_code(node, self.names.refer, *operands)
        return tuned or super().expression(node, operands)

    def define_inner(self, hint: str, program: Program) -> str:
        """Write a function for a part of the work. What it returns may be views of its inputs."""
        program = self.speed_up(program)
        steps = schedule(program.results, program.replaced)
        return self.define_steps(hint, program.inputs, steps, program.results)

    def define_steps(
        self,
        hint: str,
        inputs: Sequence[Variable],
        steps: Sequence[Step],
        results: Sequence[Variable],
        donated: Sequence[Variable] = (),
    ) -> str:
        """The same, for a caller that has made the schedule itself."""
        outer, self.names.taken_over = self.names.taken_over, {}
        arguments = [self.names.of(variable) for variable in inputs]
        lines = _Body(self, steps, results, False, donated).lines()
        self.names.taken_over = outer
        return self.define(hint, arguments, lines)

    def announce(self, node: Apply, operands: list[str]) -> list[str]:
        """Lines that show a node's operands to any monitor, before the node runs."""
        refer, values = self.names.refer_to_given, ", ".join(operands)
        monitors = [refer(w, "watch") for w in self.watchers if isinstance(w, Monitor)]
        return [f"{monitor}.before({refer(node, 'node')}, [{values}])" for monitor in monitors]

    def watch(self, node: Apply | None, operands: list[str]) -> list[str]:
        """Lines that show a node's values to the watchers. None marks the start of a call."""
        if not self.watchers:
            return []
        refer, outputs = self.names.refer_to_given, node.outputs if node else ()
        values = f"[{', '.join(operands)}], [{', '.join(map(self.names.of, outputs))}]"
        subject = refer(node, "node") if node else "None"
        return [
            f"{refer(watcher, 'clock')}({subject})"
            if isinstance(watcher, Profile)
            else f"{refer(watcher, 'watch')}({subject}, {values})"
            for watcher in self.watchers
        ]


class _Body:
    """The statements of one function."""

    def __init__(
        self,
        writer: Writer,
        steps: Sequence[Step],
        results: Sequence[Variable],
        is_main: bool,
        donated: Sequence[Variable] = (),
    ) -> None:
        self.writer, self.names, self.is_main = writer, writer.names, is_main
        self.steps, self.results = steps, results
        self.uses = uses_in(self.steps, self.results)
        self.buffers = BufferPlan(
            self.steps, self.results, writer.mode.includes("inplace"), donated
        )
        self.inlined: set[Variable] = set()
        if writer.mode.includes("inline"):
            self.inlined = inlined_variables(self.steps, self.uses)
        self.pending: dict[Variable, str] = {}  # the text of each inlined variable

    def lines(self) -> list[str]:
        lines: list[str] = []
        dead: list[Variable] = []
        for time, step in enumerate(self.steps):
            if dead and not self.pending and self._allocates(step):
                lines.append(f"del {', '.join(dict.fromkeys(map(self.names.of, dead)))}")
                dead = []
            lines += self._statements(step)
            dead += [v for v in self.buffers.released[time] if v not in self.inlined]
        for variable, readers in self.uses.items():
            if isinstance(variable, Constant) and all(map(_is_on_arrays, readers)):
                self.names.objects[self.names.of(variable)] = variable.data
        results = map(self._as_result, self.results, self.buffers.copied)
        return [*lines, f"return [{', '.join(results)}]"]

    def _allocates(self, step: Step) -> bool:
        """Whether a step may need much new memory. Dead arrays are let go of only before these."""
        if not isinstance(step, Apply) or step in self.buffers.overwritten:
            return False
        return not traits(step.op).view_of and not all(map(is_small, step.outputs))

    def _statements(self, step: Step) -> list[str]:
        if isinstance(step, Check):
            return [self.writer.check(step.first, step.second)]
        if isinstance(step, Hollow):
            shape = ", ".join(map(self.writer.length, step.shape))
            return [
                f"{self.names.of(step.variable)} = np.empty([{shape}], [])  # a shape, no values"
            ]

        operands = [self.pending.pop(v, "") or self.names.of(v) for v in step.inputs]
        if line := self._change_in_place(step, operands):
            return [line, *self.writer.watch(step, operands)]
        expression = self._expression(step, operands)
        if step.outputs[0] in self.inlined:
            is_infix = isinstance(step.op, Elementwise) and step.op.symbol
            self.pending[step.output] = f"({expression})" if is_infix else expression
            return []
        assignment = self.writer.assignment(step, expression)
        return [
            *self.writer.announce(step, operands),
            assignment,
            *self.writer.watch(step, operands),
        ]

    def _change_in_place(self, node: Apply, operands: list[str]) -> str | None:
        """`z += b` or `z[2:] = b`, if the result can take over an operand's array and its name."""
        target = self.buffers.overwritten.get(node)
        if target is None or target.name or label(node.output):
            return None
        line = traits(node.op).statement_on(node.inputs.index(target), node, *operands)
        if line:
            self.names.taken_over[node.output] = self.names.of(target)
        return line

    def _expression(self, node: Apply, operands: list[str]) -> str:
        op, refer = node.op, self.names.refer
        may_be_int = isinstance(op, Length) and self.writer.mode.includes("inline")
        if may_be_int and all(map(_takes_ints, self.uses[node.output])):
            return f"{operands[0]}.shape[{vars(op)['axis']}]"
        if node in self.buffers.overwritten:
            target = self.names.of(self.buffers.overwritten[node])
            return traits(op).code_into(target, node, refer, *operands)
        return self.writer.expression(node, operands, self.uses)

    def _as_result(self, result: Variable, copy: bool) -> str:
        if not self.is_main:
            copy = self.buffers.may_be_constant(result)
        if copy or (self.is_main and result.ndim == 0):  # Theano gives a scalar as a 0-d array
            return self.writer.copy(result)
        return self.names.of(result)


def _is_on_arrays(step: Step | None) -> bool:
    """Beside an array, a constant is quicker as a 0-d array. Beside a scalar it is slower."""
    return isinstance(step, Apply) and traits(step.op).is_elementwise and step.output.ndim > 0


def _takes_ints(step: Step | None) -> bool:
    return isinstance(step, Apply) and traits(step.op).takes_ints
