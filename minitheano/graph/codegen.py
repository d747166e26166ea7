"""Write a program as the source of a Python function, with one line of NumPy for each node.

For `function([x], tanh(dot(x, w)))` that is:

    def function(x, w):
        if x.shape[1] != w.shape[0]: raise ValueError(...)
        dot1 = x.dot(w)
        tanh1 = np.tanh(dot1)
        return [np.array(tanh1)]

Python then runs this text like any other code, so a call does not walk the graph at all.
"""

from __future__ import annotations

import linecache
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .extents import Axis, Extent
from .names import Names
from .node import Apply
from .quiet import quietly
from .traverse import topological_order
from .types import Array
from .variables import Variable

if TYPE_CHECKING:
    from .program import Program


class Writer:
    """Collects the source of one module. A subclass can write a cleverer `body`."""

    def __init__(self, name: str = "function") -> None:
        self.name = name  # of the main function
        self.file = f"<generated code {id(self):x}>"
        self.names = Names()
        self.definitions: list[str] = []

    @property
    def source(self) -> str:
        return "\n".join(self.definitions)

    def compile(self, program: Program, parameters: list[Variable]) -> Callable[..., list[Array]]:
        """The Python function that takes values for `parameters`, and gives the results."""
        arguments = [self.names.of(parameter) for parameter in parameters]
        name = self.define(self.name, arguments, self.body(program))
        namespace: dict[str, Any] = {"np": np, **self.names.objects}
        exec(compile(self.source, self.file, "exec"), namespace)
        linecache.cache[self.file] = (0, None, self.source.splitlines(True), "")  # for tracebacks
        return quietly(namespace.pop(name))

    def define(self, hint: str, arguments: Sequence[str], body: Sequence[str]) -> str:
        """Add a function to the source, and give its name."""
        name = self.names.fresh(hint)
        lines = [f"def {name}({', '.join(arguments)}):", *(f"    {line}" for line in body)]
        self.definitions.append("\n".join(lines) + "\n")
        return name

    def body(self, program: Program) -> list[str]:
        lines = []
        for node in topological_order(program.results):
            lines += [self.check(first, second) for first, second in node.equal_lengths]
            operands = [self.names.of(operand) for operand in node.inputs]
            lines.append(self.assignment(node, self.expression(node, operands)))
        copies = [self.copy(result) for result in program.results]
        return [*lines, f"return [{', '.join(copies)}]"]

    def copy(self, result: Variable) -> str:
        """A result may be a view of an input or of a shared value, so the caller gets a copy."""
        return f"np.array({self.names.of(result)})"

    def expression(self, node: Apply, operands: Sequence[str]) -> str:
        return node.op.code(node, self.names.refer, *operands)

    def assignment(self, node: Apply, expression: str) -> str:
        return f"{', '.join(map(self.names.of, node.outputs))} = {expression}"

    def check(self, first: Extent, second: Extent) -> str:
        """NumPy would stretch any length of 1, and the gradient would not know of it."""
        a, b = self.length(first), self.length(second)
        # In an f-string, {x.shape[0]=} prints as x.shape[0]=3.
        return f"if {a} != {b}: raise ValueError(f'shapes do not match: {{{a}=}}, {{{b}=}}')"

    def length(self, extent: Extent) -> str:
        if isinstance(extent, Axis):
            return f"{self.names.of(extent.variable)}.shape[{extent.number}]"
        return str(extent)
