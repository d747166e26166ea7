"""A compiled function: check the arguments, run the generated code, commit the updates."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

from minitheano.backend.codegen import generate
from minitheano.backend.evaluate import FAULTS, evaluate
from minitheano.backend.mode import Mode
from minitheano.backend.program import Program
from minitheano.graph.convert import convert
from minitheano.graph.types import Array


class Function:
    """What `function` returns. `source` is its NumPy code."""

    def __init__(
        self,
        program: Program,
        mode: Mode,
        name: str | None = None,
        returns_list: bool = True,
        allow_input_downcast: bool | None = None,
    ) -> None:
        self.program = program
        self.mode = mode
        self.name = name
        self.returns_list = returns_list
        self.allow_input_downcast = allow_input_downcast

        self.rewritten = program.rewritten(mode)
        self._parameters = [*program.inputs, *program.shared]
        self.source, self._code = generate(
            self.rewritten, self._parameters, name or "function", mode.includes("inplace")
        )

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        program = self.program
        if named or len(arguments) != len(program.inputs):
            arguments = self._in_order(arguments, named)
        values = list(map(convert, arguments, program.inputs, repeat(self.allow_input_downcast)))
        values += [variable.storage for variable in program.shared]
        try:
            results = self._code(*values)
        except FAULTS as error:
            raise self._explained(error, values) from None

        # Nothing has changed so far. This one call into C makes every update, and Python
        # handles Ctrl-C only before or after such a call.
        count = len(program.outputs)
        list(map(setattr, program.updates, repeat("storage"), results[count:]))
        return results[:count] if self.returns_list else results[0]

    def _explained(self, error: Exception, values: Sequence[Array]) -> Exception:
        """Meet the same fault again in the graph that the user wrote, where it has their names."""
        try:
            evaluate(self.program.results, dict(zip(self._parameters, values, strict=True)))
        except FAULTS as explained:
            return explained.with_traceback(None)
        except MemoryError:  # in work that the generated code skips
            pass
        return error

    def _in_order(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        """The value of each input, when some are given by name, or there are too many or few."""
        inputs = self.program.inputs
        takes = f"{self.name or 'This function'} takes the inputs {list(inputs)}"
        if len(arguments) > len(inputs):
            raise TypeError(f"{takes}, but was given {len(arguments)} values.")
        given = dict(zip(inputs, arguments, strict=False))
        for name, value in named.items():
            matches = [variable for variable in inputs if variable.name == name]
            if len(matches) != 1 or matches[0] in given:
                raise TypeError(f"{takes}. {name!r} is not the name of exactly one that is left.")
            given[matches[0]] = value
        if missing := [variable for variable in inputs if variable not in given]:
            raise TypeError(f"{takes}. Missing required input: {', '.join(map(str, missing))}.")
        return tuple(given[variable] for variable in inputs)
