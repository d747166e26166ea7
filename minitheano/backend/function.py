"""A compiled function: check the arguments, run the generated code, commit the updates."""

from collections.abc import Callable, Sequence
from itertools import repeat
from types import SimpleNamespace
from typing import Any, ClassVar

from minitheano.backend.codegen import Writer
from minitheano.backend.evaluate import FAULTS, evaluate
from minitheano.backend.mode import Mode
from minitheano.backend.program import Program
from minitheano.backend.replacements import as_replacements
from minitheano.backend.specs import In, in_order
from minitheano.backend.watching import Profile
from minitheano.graph.collector import collector_paused
from minitheano.graph.convert import convert
from minitheano.graph.traverse import substitute
from minitheano.graph.types import Array
from minitheano.graph.variables import SharedVariable
from minitheano.settings import config

observers: list[Callable[["Function"], None]] = []  # each is told of every new function


class Function:
    """What `function` returns. `packing` is the form of its result: "one", "list", or dict keys."""

    # The package puts `study`'s display here, which this layer cannot import.
    present_rewrites: ClassVar[Callable[..., Sequence[Any]]] = list

    def __init__(
        self,
        program: Program,
        inputs: Sequence[In],
        packing: str | list[Any],
        mode: Mode,
        name: str | None = None,
        profile: bool = False,
    ) -> None:
        self.program, self.inputs, self.packing = program, inputs, packing
        self.mode, self.name = mode, name
        self.profile = Profile() if profile else None

        writer = Writer(mode, watchers=[w for w in (mode.guard, self.profile) if w is not None])
        self._parameters = [*program.inputs, *program.shared]
        self._cells_read = [variable.container for variable in program.shared]
        self._cells_updated = [variable.container for variable in program.updates]
        with collector_paused():
            self.rewritten = writer.rewrite(program)
            self._module = writer.module(self.rewritten, self._parameters, name or "function")
        self._code = self._module.function
        self._downcasts = [spec.allow_downcast for spec in inputs]
        self._stricts = [spec.strict for spec in inputs]
        self._rewrites = writer.rewrites
        for observer in observers:
            observer(self)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        program = self.program
        if named or len(arguments) != len(program.inputs):
            arguments = tuple(in_order(self.inputs, arguments, named, self.name or "This function"))
        values = list(map(convert, arguments, program.inputs, self._downcasts, self._stricts))
        values += [cell.value for cell in self._cells_read]
        if self.mode.guard:
            self.mode.guard.check_inputs(self._parameters, values)
        try:
            results = self._code(*values)
        except FAULTS as error:
            raise self._explained(error, values) from None

        # Nothing has changed so far. This one call into C makes every update, and Python
        # handles Ctrl-C only before or after such a call.
        count = len(program.outputs)
        list(map(setattr, self._cells_updated, repeat("value"), results[count:]))

        if self.packing == "one":
            return results[0]
        outputs = results[:count]
        return outputs if self.packing == "list" else dict(zip(self.packing, outputs, strict=True))

    def _explained(self, error: Exception, values: Sequence[Array]) -> Exception:
        """Meet the same fault again in the graph that the user wrote, where it has their names."""
        try:
            evaluate(self.program.results, dict(zip(self._parameters, values, strict=True)))
        except FAULTS as explained:
            return explained.with_traceback(None)
        except MemoryError:  # in work that the generated code skips
            pass
        return error

    @property
    def source(self) -> str:
        """The NumPy code. Its last function takes the inputs, and then the shared values."""
        return self._module.standalone_source()

    @property
    def constants(self) -> dict[str, Any]:
        """What `source` needs besides NumPy: run it as `exec(f.source, dict(f.constants))`."""
        return self._module.constants()

    @property
    def rewrites(self) -> Sequence[Any]:
        """Each rule that fired, with the expression before and after."""
        return Function.present_rewrites(self._rewrites)

    def copy(
        self,
        share_memory: bool = False,
        swap: Any = None,
        delete_updates: bool = False,
        name: str | None = None,
        profile: bool | None = None,
    ) -> "Function":
        """The same function, with other shared variables swapped in, or without its updates.

        `share_memory` lets Theano's copies use the same scratch arrays, which no caller sees.
        """
        profile = config.profile if profile is None else profile
        old, swap = self.program, as_replacements(swap, "swap")
        for before, after in swap.items():
            if before not in [*old.shared, *old.updates] or not isinstance(after, SharedVariable):
                raise ValueError(
                    f"Cannot swap {before}: swap maps shared variables of f to others."
                )
        results, count = substitute(old.results, swap), len(old.outputs)
        targets: list[Any] = [] if delete_updates else [swap.get(v, v) for v in old.updates]
        new = Program(
            old.inputs, results[:count], dict(zip(targets, results[count:], strict=False))
        )
        return Function(new, self.inputs, self.packing, self.mode, name or self.name, bool(profile))

    def get_shared(self) -> list[SharedVariable]:
        """The shared variables that a call reads, in the order in which `source` takes them."""
        return list(self.program.shared)

    @property
    def maker(self) -> SimpleNamespace:
        """Theano's way to the rewritten graph: `f.maker.fgraph.toposort()`."""
        return SimpleNamespace(fgraph=self.rewritten, inputs=self.inputs, mode=self.mode)
