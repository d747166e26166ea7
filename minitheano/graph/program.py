"""`function`: from a graph to something that can be called.

A graph has no assignment, yet training must change the weights. So `updates` pairs each shared
variable with an expression for its next value, and the compiler treats these as further outputs.
A call computes everything from the old values, and stores the new ones last. That is why the order
of the updates does not matter, and why a call that fails changes nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .codegen import Writer
from .traverse import leaves, substitute
from .types import Array
from .values import convert
from .variables import Constant, SharedVariable, Variable, as_variable, variables_in


@dataclass(frozen=True, eq=False)
class Program:
    """A whole graph: what goes in, what comes out, and which shared variables change."""

    inputs: Sequence[Variable]
    outputs: Sequence[Variable]
    updates: Mapping[SharedVariable, Variable]

    @property
    def results(self) -> list[Variable]:
        """All that a call computes: the outputs, and then the new shared values."""
        return [*self.outputs, *self.updates.values()]

    @cached_property
    def shared(self) -> list[SharedVariable]:
        """The shared variables that a call reads."""
        return [leaf for leaf in leaves(self.results) if isinstance(leaf, SharedVariable)]

    def free_variables(self) -> list[Variable]:
        """The leaves that have no value of their own, and so must be inputs."""
        return [v for v in leaves(self.results) if not isinstance(v, Constant | SharedVariable)]

    def split(self, results: Sequence[Any]) -> tuple[list[Any], dict[SharedVariable, Any]]:
        """A list with an item for each result, as those for the outputs and for the updates."""
        count = len(self.outputs)
        return list(results[:count]), dict(zip(self.updates, results[count:], strict=True))


class Function:
    """A compiled program. Each of the `passes` may swap the program for an equal, better one."""

    def __init__(
        self,
        program: Program,
        writer: Writer,
        passes: Sequence[Callable[[Any], Program]] = (),
        returns_one: bool = False,  # rather than a list
    ) -> None:
        self.program, self.writer, self.returns_one = program, writer, returns_one
        self.compiled = program
        for improve in passes:
            self.compiled = improve(self.compiled)
        self.code = writer.compile(self.compiled, [*program.inputs, *program.shared])

    @property
    def source(self) -> str:
        """The generated code. It takes the inputs, and then the shared values."""
        return self.writer.source

    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) != len(self.program.inputs):
            raise TypeError(f"Expected values for {self.program.inputs}, but got {len(arguments)}.")
        pairs = zip(arguments, self.program.inputs, strict=True)
        outputs = self.run([convert(argument, variable) for argument, variable in pairs])
        return outputs[0] if self.returns_one else outputs

    def run(self, inputs: list[Array]) -> list[Array]:
        """Compute the outputs from the current shared values, and then make the updates."""
        results = self.code(*inputs, *[variable.storage for variable in self.program.shared])
        count = len(self.program.outputs)
        self.store(results[count:])
        return results[:count]

    def store(self, new_values: list[Array]) -> None:
        for variable, value in zip(self.program.updates, new_values, strict=True):
            variable.storage = value


def function(
    inputs: Sequence[Variable], outputs: Any = (), updates: Any = (), givens: Any = ()
) -> Function:
    """Compile the graph that leads from a list of `inputs` to `outputs`: a variable, or a list.

    `updates` gives shared variables their next values. `givens` replaces variables of the graph
    by other expressions, such as x by one minibatch of the data. Each is a dict, or pairs.
    """
    returns_one = isinstance(outputs, Variable)
    inputs = variables_in(inputs, "inputs")
    outputs = [outputs] if returns_one else variables_in(outputs, "outputs")
    program = Program(inputs, outputs, _same_types(updates))
    program = Program(inputs, *program.split(substitute(program.results, _same_types(givens))))
    if not all(isinstance(variable, SharedVariable) for variable in program.updates):
        raise TypeError(f"Only shared variables can be updated, unlike {[*program.updates]}.")
    needed = program.free_variables()
    if set(needed) != set(inputs) or len(needed) != len(inputs):
        raise ValueError(f"The function needs values for {needed}, but its inputs are {inputs}.")
    return Function(program, Writer(), returns_one=returns_one)


def _same_types(pairs: Any) -> dict[Any, Variable]:
    """The pairs as a dict, if each expression can take the place of its variable."""
    checked = {}
    for old, expression in pairs.items() if isinstance(pairs, Mapping) else pairs:
        new = as_variable(expression)
        if not isinstance(old, Variable):
            raise TypeError(f"Each pair starts with a variable itself, and not with {old!r}.")
        if old in checked:
            raise ValueError(f"{old} is given two expressions. Combine them into one.")
        if (new.dtype, new.broadcastable) != (old.dtype, old.broadcastable):
            raise TypeError(f"{old} is {old.type}, so {new} ({new.type}) cannot take its place.")
        checked[old] = new
    return checked
