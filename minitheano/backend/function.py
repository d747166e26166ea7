"""A compiled function: check the arguments, run the generated code, commit the updates."""

from collections.abc import Callable, Sequence
from itertools import chain, repeat, starmap
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np

from minitheano.backend.codegen import Writer
from minitheano.backend.evaluate import FAULTS, replay
from minitheano.backend.locks import one_at_a_time
from minitheano.backend.mode import Mode
from minitheano.backend.patches import Patch, calls_that_apply, split_off_patches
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
        with collector_paused():
            self.rewritten = running = writer.rewrite(program)
            self._patches: list[Patch] = []
            if writer.mode.includes("inplace"):
                running, self._patches = split_off_patches(running)
            self._module = writer.module(running, self._parameters, name or "function")
        self._cells_updated = [variable.container for variable in running.updates]
        self._advance = one_at_a_time(Function._run, [v.container for v in program.updates])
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
        outputs = self._advance(self, values)
        if self.packing == "one":
            return outputs[0]
        return outputs if self.packing == "list" else dict(zip(self.packing, outputs, strict=True))

    def _run(self, values: list[Array]) -> list[Array]:
        """The outputs for these values of the inputs. The updates are made last, all at once."""
        values += [cell.value for cell in self._cells_read]
        if self.mode.guard:
            self.mode.guard.check_inputs(self._parameters, values)
        try:
            results = self._code(*values)
        except FAULTS as error:
            raise self._explained(error, values) from None
        values.clear()  # a patch can go into an array only if nothing else holds it

        # Nothing has changed so far. One call into C now makes every update, and Python handles
        # Ctrl-C only before or after such a call.
        count, first_new = len(self.program.outputs), len(results) - len(self._cells_updated)
        updates = map(setattr, self._cells_updated, repeat("value"), results[first_new:])
        if self._patches:
            calls = calls_that_apply(self._patches, results[count:first_new])
            writes = [starmap(write, [arguments]) for write, arguments in calls]
            with np.errstate(all="ignore"):
                list(chain(*writes, updates))
        else:
            list(updates)
        return results[:count]

    def _explained(self, error: Exception, values: Sequence[Array]) -> Exception:
        """Meet the same fault again in the graph that the user wrote, where it has their names."""
        try:
            replay(self.program.results, dict(zip(self._parameters, values, strict=True)))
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
