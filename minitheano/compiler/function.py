"""A compiled function, with Theano's ways of calling it and with updates that are safe."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import chain, repeat, starmap
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, NamedTuple

from minitheano.compiler.allocator import MemoryKeeper
from minitheano.compiler.codegen import Writer
from minitheano.compiler.collector import collector_paused
from minitheano.compiler.evaluate import FAULTS, replay
from minitheano.compiler.locks import lock_for
from minitheano.compiler.mode import Mode
from minitheano.compiler.patches import Patch, calls_that_apply, split_off_patches, with_patches
from minitheano.compiler.program import Program
from minitheano.compiler.replacements import as_replacements
from minitheano.compiler.source import constants, standalone_source
from minitheano.compiler.specs import In, in_order
from minitheano.compiler.speed import with_quick_insides
from minitheano.compiler.watching import NanGuard, Profile
from minitheano.graph import program as plain
from minitheano.graph.quiet import quietly
from minitheano.graph.traverse import substitute
from minitheano.graph.types import Array
from minitheano.graph.variables import SharedVariable
from minitheano.messages.purpose import Purpose, building_for, purpose
from minitheano.ops.leaves.container import storing
from minitheano.ops.leaves.shared import convert
from minitheano.settings import config

observers: list[Callable[["Function"], None]] = []  # each is told of every new function
display_rewrites: Callable[[Any], Sequence[Any]] = list  # or a kind of list that prints formulas
_value_of = attrgetter("value")


class Stored(NamedTuple):
    """An entry of `Function.input_storage`, which is for reading only."""

    name: str | None
    data: Array | None


class Function(plain.Function):
    """What `function` returns. `packing` is the form of its result: "one", "list", or dict keys."""

    program: Program
    compiled: Program
    writer: Writer

    def __init__(
        self,
        program: Program,
        inputs: Sequence[In],
        packing: str | list[Any],
        mode: Mode,
        name: str | None = None,
        profile: bool = False,
    ) -> None:
        self.inputs, self.packing, self.mode, self.name = inputs, packing, mode, name
        self.profile = Profile() if profile else None
        self._patches: list[Patch] = []
        watchers = mode.watchers() + ([self.profile] if self.profile else [])
        writer = Writer(mode, watchers, name or "function")
        with collector_paused(), building_for(Purpose.OWN):
            super().__init__(program, writer, [writer.rewrite, self._patch, writer.speed_up])

        self._downcasts = [spec.allow_downcast for spec in inputs]
        self._stricts = [spec.strict for spec in inputs]
        self._keeper = MemoryKeeper(mode.includes("keep_memory"))
        self._cells_read = [variable.container for variable in program.shared]
        self._cells_updated = [variable.container for variable in self.compiled.updates]
        self._lock = lock_for([variable.container for variable in program.updates])
        if purpose.get() is not Purpose.OWN:
            for observer in observers:
                observer(self)

    def _patch(self, program: Program) -> Program:
        if self.writer.mode.includes("inplace"):
            program, self._patches = split_off_patches(program)
        return program

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        variables = self.program.inputs
        if named or len(arguments) != len(variables):
            arguments = tuple(in_order(self.inputs, arguments, named, self.name or "This function"))
        inputs = list(map(convert, arguments, variables, self._downcasts, self._stricts))
        with self._lock:
            if self.mode.guard:
                self._guard_inputs(self.mode.guard, inputs)
            try:
                outputs = self.run(inputs)
            except FAULTS as error:
                raise self._explained(error, inputs) from None
        if self.packing == "one":
            return outputs[0]
        return outputs if self.packing == "list" else dict(zip(self.packing, outputs, strict=True))

    def _guard_inputs(self, guard: NanGuard, inputs: list[Array]) -> None:
        shared = self.program.shared
        values = [*inputs, *(variable.storage for variable in shared)]
        guard.check_inputs([*self.program.inputs, *shared], values)

    def run(self, inputs: list[Array]) -> list[Array]:
        """As in the small library, but the shared values are all from between two updates."""
        with storing:
            values = [*inputs, *map(_value_of, self._cells_read)]
        count, keeper = len(self.program.outputs), self._keeper
        if keeper.calls_to_skip > 0:
            keeper.calls_to_skip -= 1
            results = self.code(*values)
        else:
            results = keeper.look_at(partial(self.code, *values), count)
        del values  # a patch is written in place only if nobody holds the array
        self.store(results[count:])
        return results[:count]

    def store(self, new_values: list[Array]) -> None:
        """Make all the updates in one call into C. Python handles Ctrl-C only before or after it.

        `new_values` starts with what the patches write, if there are any.
        """
        first_whole = len(new_values) - len(self._cells_updated)
        updates = map(setattr, self._cells_updated, repeat("value"), new_values[first_whole:])
        if self._patches:
            with storing:  # NumPy lets other threads run while it writes
                self._store_with_patches(new_values[:first_whole], updates)
        else:
            list(updates)

    @quietly
    def _store_with_patches(self, operands: list[Array], updates: Iterable[None]) -> None:
        calls = calls_that_apply(self._patches, operands)
        list(chain(*[starmap(write, [arguments]) for write, arguments in calls], updates))
        if self.profile:  # the patches are written in one go, so the last has the time of all
            self.profile(self._patches[-1].writes[-1])

    def _explained(self, error: Exception, inputs: Sequence[Array]) -> Exception:
        """Meet the same fault again in the graph that the user wrote, where it has their names."""
        try:
            replay(self.program.results, dict(zip(self.program.inputs, inputs, strict=True)))
        except FAULTS as explained:
            return explained.with_traceback(None)
        except MemoryError:  # in work that the generated code skips
            pass
        return error

    @cached_property
    def rewritten(self) -> Program:
        """The graph that runs, after every pass. A patch is among the updates."""
        with building_for(Purpose.OWN):
            whole = with_patches(self.compiled, self._patches, self.program)
            return with_quick_insides(whole, self.writer.mode)

    @property
    def source(self) -> str:
        """The NumPy code. Its last function takes the inputs, and then the shared values."""
        return standalone_source(self.writer.source, self.writer.names)

    @property
    def constants(self) -> dict[str, Any]:
        """What `source` needs besides NumPy: run it as `exec(f.source, dict(f.constants))`."""
        return constants(self.writer.names)

    @property
    def rewrites(self) -> Sequence[Any]:
        """Each rule that fired, with the expression before and after."""
        return display_rewrites(self.writer.rewrites)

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
        with building_for(Purpose.OWN):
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
    def input_storage(self) -> list[Stored]:
        """Each input, which holds nothing between calls, and each shared variable as it is now."""
        inputs = [Stored(variable.name, None) for variable in self.program.inputs]
        return inputs + [Stored(v.name, v.get_value()) for v in self.program.shared]

    @property
    def maker(self) -> SimpleNamespace:
        """Theano's way to the rewritten graph: `f.maker.fgraph.toposort()`."""
        return SimpleNamespace(fgraph=self.rewritten, inputs=self.inputs, mode=self.mode)
