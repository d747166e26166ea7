"""The code writer of the full library: that of `graph/codegen.py`, with a cleverer body.

The plain writer gives each node one line, and each result a new array. This one also

- leaves out work that nobody needs, as `schedule.py` decides;
- overwrites and frees arrays that will not be read again, as `buffers.py` decides;
- *inlines* a scalar or a view, which means that it is written inside the line that uses it. (A
  *view* shares the memory of another array.) In `d_w = x.T.dot(d_z)`, the view `x.T` is inlined;
- writes a function of its own for each loop body and each branch.
"""

from __future__ import annotations

import itertools
import linecache
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from minitheano.compiler.buffers import BufferPlan
from minitheano.compiler.compound import Compound
from minitheano.compiler.mode import Mode
from minitheano.compiler.names import Names, label, suggestions
from minitheano.compiler.passes import PASSES
from minitheano.compiler.program import Program
from minitheano.compiler.rewrites.engine import Rewrite
from minitheano.compiler.rewrites.match import is_small
from minitheano.compiler.schedule import Check, Hollow, Step, Uses, schedule, uses_in
from minitheano.compiler.watching import Monitor, Profile, Watcher
from minitheano.graph import codegen as plain
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.extents import Extent
from minitheano.graph.names import identifier
from minitheano.graph.node import Apply
from minitheano.graph.subscripts import subscript_text
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.traits import is_trusted, pattern_of, traits, viewed_inputs

MOST_OPERATIONS = 4  # inlining puts at most this many operations into one line

_serial_numbers = itertools.count(1)


class Writer(plain.Writer):
    """Writes one module: a function for each loop body and branch, and then the main function."""

    names: Names

    def __init__(
        self, mode: Mode, watchers: Sequence[Watcher] = (), name: str = "function"
    ) -> None:
        super().__init__(name)
        self.file = f"<minitheano {identifier(name)} {next(_serial_numbers)}>"
        # A watcher is told of each operation as it runs: see watching.py.
        self.mode = mode.excluding(*[name for watcher in watchers for name in watcher.excludes])
        self.watchers = watchers
        self.names = Names()
        self.rewrites: list[Rewrite] = []

    def rewrite(self, program: Program) -> Program:
        return program.rewritten(self.mode, self.rewrites)

    def speed_up(self, program: Program) -> Program:
        return program.sped_up(self.mode, self.rewrites)

    def compile(self, program: Any, parameters: list[Variable]) -> Callable[..., list[Array]]:
        self._scalars = [parameter for parameter in parameters if parameter.ndim == 0]
        self.names.note_minibatches(program.toposort())
        function = super().compile(program, parameters)
        # Tracebacks and debuggers find the source only for as long as the function lives.
        weakref.finalize(self, linecache.cache.pop, self.file, None)
        return function

    def body(self, program: Any) -> list[str]:
        if not (program.replaced or any(map(self.mode.includes, PASSES))):
            return super().body(program)  # with no pass to make, a line for each node will do
        # Arithmetic on a NumPy scalar is many times faster than on a 0-d array.
        lines = [f"{name} = {name}[()]" for name in map(self.names.of, self._scalars)]
        for shared, new in program.updates.items():
            if shared.name and new.owner:
                suggestions[new] = f"new_{shared.name}"
        steps = schedule(program.results, program.replaced)
        return lines + _Body(self, steps, program.results, is_main=True).lines()

    def check(self, first: Extent, second: Extent) -> str:
        """A line that raises an error if two lengths differ.

        A short message will do, since `Function` replaces it by a full report.
        """
        differ = f"{self.length(first)} != {self.length(second)}"
        return f"if {differ}: raise ValueError('shapes do not match')"

    def copy(self, result: Variable) -> str:
        return f"{self.names.of(result)}.copy()" if is_sparse(result) else super().copy(result)

    def expression(self, node: Apply, operands: Sequence[str], uses: Uses | None = None) -> str:
        """`uses` tells a loop which of its outputs are read. By default, all of them are."""
        if isinstance(node.op, Compound):
            return node.op.call(node, self, uses or uses_in([], node.outputs), operands)
        if not is_trusted(node.op):
            return node.op.code(node, self.names.refer_to_given, *operands)
        tuned = traits(node.op).tuned_code(node, self.names.refer, *operands)
        return tuned or super().expression(node, operands)

    def define_inner(
        self, hint: str, inputs: Sequence[Variable], outputs: Sequence[Variable]
    ) -> str:
        """Write a function for a loop's body or a branch, and return the function's name.

        The name is made from `hint`. The function's results may be views of its inputs.
        """
        program = self.speed_up(self.rewrite(Program(inputs, outputs, {})))
        steps = schedule(program.results, program.replaced)
        return self.define_steps(hint, inputs, steps, program.results)

    def define_steps(
        self,
        hint: str,
        inputs: Sequence[Variable],
        steps: Sequence[Step],
        results: Sequence[Variable],
        donated: Sequence[Variable] = (),
    ) -> str:
        """Like `define_inner`, from scheduled `steps`. They may overwrite the `donated` inputs."""
        outer, self.names.taken_over = self.names.taken_over, {}
        arguments = [self.names.of(variable) for variable in inputs]
        lines = _Body(self, steps, results, False, donated).lines()
        self.names.taken_over = outer
        return self.define(hint, arguments, lines)

    def assignment(self, node: Apply, expression: str) -> str:
        return self.watched(node, super().assignment(node, expression))

    def watched(self, node: Apply, line: str) -> str:
        """The `line` that computes `node`, with the calls that show the node to each watcher."""
        refer, of = self.names.refer_to_given, self.names.of
        for watcher in self.watchers:
            name, subject = refer(watcher, "watch"), refer(node, "node")
            if type(watcher) is Profile:  # any other watcher needs the values too
                line += f"; {name}.clock({subject})"
                continue
            subject += f", [{', '.join(map(of, node.inputs))}]"
            line += f"; {name}.after({subject}, [{', '.join(map(of, node.outputs))}])"
            if isinstance(watcher, Monitor):
                line = f"{name}.before({subject}); {line}"
        return line


class _Body:
    """Writes the statements of one function: the main one, or that of a loop body or a branch."""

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
        self.uses = uses_in(steps, results)
        may_overwrite = writer.mode.includes("inplace")
        self.buffers = BufferPlan(steps, results, self.uses, may_overwrite, donated)
        self.may_inline = writer.mode.includes("inline")
        self.inlined = _inlined_variables(steps, self.uses) if self.may_inline else set()
        self.pending: dict[Variable, str] = {}  # inlined code that still waits for its line

    def lines(self) -> list[str]:
        lines: list[str] = []
        dead: list[Variable] = []  # the arrays that no later step needs
        dying: list[Variable] = []  # and those that an inlined expression has yet to read
        for time, step in enumerate(self.steps):
            if dead and self._allocates(step):
                lines.append(f"del {', '.join(dict.fromkeys(map(self.names.of, dead)))}")
                dead = []
            lines += self._statements(step)
            dying += [v for v in self.buffers.released[time] if v not in self.inlined]
            if not self.pending:
                dead += dying
                dying = []
        for variable, readers in self.uses.items():
            if isinstance(variable, Constant) and all(map(_is_on_arrays, readers)):
                self.names.objects[self.names.of(variable)] = variable.data
        results = map(self._as_result, self.results, self.buffers.copied)
        return [*lines, f"return [{', '.join(results)}]"]

    def _allocates(self, step: Step) -> bool:
        """Whether a step may need much new memory. Only then is a `del` before it worth a line."""
        if not isinstance(step, Apply) or step in self.buffers.overwritten:
            return False
        return not _is_view(step) and not all(map(is_small, step.outputs))

    def _statements(self, step: Step) -> list[str]:
        if isinstance(step, Check):
            return [self.writer.check(step.first, step.second)]
        if isinstance(step, Hollow):
            shape = ", ".join(map(self.writer.length, step.shape))
            return [
                f"{self.names.of(step.variable)} = np.empty([{shape}], [])  # a shape, no values"
            ]

        operands = [self.pending.pop(v, "") or self.names.of(v) for v in step.inputs]
        # For x[2:] = y, the line before may have computed y straight into x. All that is left to do
        # then is to name the result. `_change_in_place` does so, by letting it keep the name of x.
        is_written = any(operand in self.buffers.destinations for operand in step.inputs)
        if line := self._change_in_place(step, operands):
            return [] if is_written else [self.writer.watched(step, line)]
        expression = operands[0] if is_written else self._expression(step, operands)
        if step.outputs[0] in self.inlined:
            is_infix = isinstance(step.op, Elementwise) and step.op.symbol
            self.pending[step.output] = f"({expression})" if is_infix else expression
            return []
        return [self.writer.assignment(step, expression)]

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
        op = node.op
        if (
            isinstance(op, Length)
            and self.may_inline
            and all(map(_takes_ints, self.uses[node.output]))
        ):
            return f"{operands[0]}.shape[{op.axis}]"  # a Python int, which is quicker than an int64
        if (target := self.buffers.overwritten.get(node)) is not None:
            return traits(op).code_into(self.names.of(target), node, self.names.refer, *operands)
        if write := self.buffers.destinations.get(node.outputs[0]):
            x, _, *bounds = map(self.names.of, write.inputs)
            part = f"{x}[{subscript_text(pattern_of(write), bounds)}]"
            return traits(op).code_into(part, node, self.names.refer, *operands)
        return self.writer.expression(node, operands, self.uses)

    def _as_result(self, result: Variable, copy: bool) -> str:
        """The main function copies what `BufferPlan` says. An inner one copies only constants."""
        if not self.is_main:
            copy = self.buffers.may_be_constant(result)
        if copy or (self.is_main and result.ndim == 0):  # Theano gives a scalar as a 0-d array
            return self.writer.copy(result)
        return self.names.of(result)


def _is_on_arrays(step: Step | None) -> bool:
    """Whether `step` works entry by entry on whole arrays.

    If only such steps read a scalar constant, NumPy is quicker with the constant as a 0-d array.
    """
    return isinstance(step, Apply) and traits(step.op).is_elementwise and step.output.ndim > 0


def _takes_ints(step: Step | None) -> bool:
    return isinstance(step, Apply) and traits(step.op).takes_ints


def _inlined_variables(steps: Sequence[Step], uses: Uses) -> set[Variable]:
    """The "inline" pass: the scalars and views to write into the one line that uses them.

    Inlining delays a computation. So it takes only what is computed just before its use, since no
    step in between can then have overwritten an operand.
    """
    inlined: set[Variable] = set()
    just_before: list[tuple[Variable, int]] = []  # each with the operations in its expression
    for step in steps:
        size = 1
        while isinstance(step, Apply) and just_before:
            variable, its_size = just_before[-1]
            if uses[variable] != [step] or size + its_size > MOST_OPERATIONS:
                break
            inlined.add(variable)
            size += its_size
            just_before.pop()
        if isinstance(step, Apply) and _is_slight(step):
            just_before.append((step.output, size))
        else:
            just_before.clear()
    return inlined


def _is_slight(node: Apply) -> bool:
    """Whether `node` could be inlined: it gives one unnamed scalar or view, and no side effect."""
    if len(node.outputs) > 1 or node.output.name or traits(node.op).has_effects:
        return False
    return node.output.ndim == 0 or _is_view(node)


def _is_view(node: Apply) -> bool:
    """Whether `node` only gives another look at an operand's memory, as x.T and x[1:] do.

    The first test rules out an op that only *may* do so, such as a user's own. The second rules out
    x[rows], which is a copy.
    """
    return bool(traits(node.op).view_of and viewed_inputs(node))
