"""`Function`, the object that `function` returns. It extends the class in `graph/program.py`.

A call converts its arguments, runs the generated code, and stores the updates. It makes all of the
updates or none of them, whether it fails, is interrupted by Ctrl-C, or runs beside other threads.

A *patch* is an update that changes only a few entries of an array, and is written straight into
that array: see `patches.py`. A *cell* is the container in which a shared variable keeps its value.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import repeat, starmap
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, NamedTuple

from minitheano.compiler.codegen import Writer
from minitheano.compiler.evaluate import FAULTS, explained
from minitheano.compiler.mode import Mode
from minitheano.compiler.patches import Patch, calls_that_apply, split_off_patches, with_patches
from minitheano.compiler.process import MemoryKeeper, collector_paused, lock_for
from minitheano.compiler.program import Program
from minitheano.compiler.replacements import as_replacements
from minitheano.compiler.source import constants, standalone_source
from minitheano.compiler.specs import In, in_order
from minitheano.compiler.tables import is_large, with_sparse_updates
from minitheano.compiler.watching import Profile
from minitheano.graph import program as plain
from minitheano.graph.quiet import NO_WARNINGS
from minitheano.graph.traverse import substitute
from minitheano.graph.types import Array
from minitheano.graph.variables import SharedVariable
from minitheano.messages.purpose import Purpose, building_for, purpose
from minitheano.ops.leaves.container import storing
from minitheano.ops.leaves.shared import convert
from minitheano.settings import config

observers: list[Callable[["Function"], None]] = []  # each is told of every new function
# These two make `f.rewrites` and `f.stages`. `minitheano/__init__.py` replaces them with the
# versions in study/, whose list of rewrites prints each rewrite as a pair of formulas.
display_rewrites: Callable[[Any], Sequence[Any]] = list
stages_of: Callable[["Function"], Sequence[Any]] = NotImplemented
_value_of = attrgetter("value")


class Stored(NamedTuple):
    """An entry of `Function.input_storage`, which is for reading only."""

    name: str | None
    data: Array | None


class Function(plain.Function):
    """A compiled function. `packing` is the form of its result: "one", "list", or a dict's keys."""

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
        profile: bool | Profile | None = None,
    ) -> None:
        self.inputs, self.packing, self.mode, self.name = inputs, packing, mode, name
        if not isinstance(profile, Profile):
            profile = Profile() if (config.profile if profile is None else profile) else None
        self.profile = profile
        self._patches: list[Patch] = []
        self._watchers = mode.watchers() + ([self.profile] if self.profile else [])
        writer = Writer(mode, self._watchers, name or "function")
        with collector_paused(), building_for(Purpose.OWN):
            passes = [self._keep_sparse, writer.rewrite, self._patch, writer.speed_up]
            super().__init__(program, writer, passes)

        # A small function's call takes microseconds, so look these up once and not in each call.
        self._downcasts = [spec.allow_downcast for spec in inputs]
        self._stricts = [spec.strict for spec in inputs]
        self._keeper = MemoryKeeper(mode.includes("keep_memory"))
        self._cells_read = [variable.container for variable in program.shared]
        self._cells_updated = [variable.container for variable in self.compiled.updates]
        # run(f, x) is f(x) without NumPy's warnings. A context cannot be entered twice at once, so
        # each function has a copy.
        self._run_quietly = NO_WARNINGS.copy().run
        self._lock = lock_for([variable.container for variable in program.updates])
        if purpose.get() is not Purpose.OWN:
            for observer in observers:
                observer(self)

    def _keep_sparse(self, program: Program) -> Program:
        """Compute the update of a large table only on the rows that change: see `tables.py`."""
        tables = enumerate(program.updates, len(program.outputs))
        large = {position: table for position, table in tables if is_large(table)}
        results = with_sparse_updates(program.results, large, self.writer)
        return Program(program.inputs, *program.split(results))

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
            for watcher in self._watchers:
                watcher.start(self.compiled, inputs)
            try:
                outputs = self.run(inputs)
            except FAULTS as error:
                raise explained(error, self.program, inputs) from None
        if self.packing == "one":
            return outputs[0]
        return outputs if self.packing == "list" else dict(zip(self.packing, outputs, strict=True))

    def run(self, inputs: list[Array]) -> list[Array]:
        """As in the small library, but no other thread can be halfway through an update."""
        with storing:
            values = [*inputs, *map(_value_of, self._cells_read)]
        count, keeper = len(self.program.outputs), self._keeper
        if keeper.calls_to_skip > 0:  # it measures the memory of only some calls: see process.py
            keeper.calls_to_skip -= 1
            results = self.code(*values)
        else:
            results = keeper.look_at(self.code, values, count)
        del values  # a patch is written in place only if nobody holds the array
        self.store(results[count:])
        return results[:count]

    def store(self, new_values: list[Array]) -> None:
        """Make all the updates. `new_values` starts with what the patches write, if there are any.

        Python handles Ctrl-C only between two steps of Python code. `list(map(setattr, ...))` runs
        wholly in C, so unlike a `for` loop, it cannot be stopped halfway. With patches, the calls
        are first only listed, and `list(starmap(...))` then makes them all in the same way.
        """
        if not self._patches:
            list(map(setattr, self._cells_updated, repeat("value"), new_values))
            return
        values = iter(new_values)
        with storing:  # NumPy lets other threads run while it writes
            calls = calls_that_apply(self._patches, values)  # it takes the patches' values
            for cell in self._cells_updated:
                calls.append((setattr, cell, "value", next(values)))
            list(starmap(self._run_quietly, calls))
        if self.profile:  # the patches are written in one go, so the last has the time of all
            self.profile.clock(self._patches[-1].writes[-1])

    @cached_property
    def rewritten(self) -> Program:
        """The graph that runs, with all rewrites done. A patch is shown as an ordinary update."""
        with building_for(Purpose.OWN):
            return with_patches(self.compiled, self._patches, self.program)

    @property
    def source(self) -> str:
        """The NumPy code. Its last function takes the inputs, and then the shared values."""
        return standalone_source(self.writer.source, self.writer.names)

    @property
    def constants(self) -> dict[str, Any]:
        """What `source` needs besides NumPy. To run it: `exec(f.source, dict(f.constants))`."""
        return constants(self.writer.names)

    @property
    def rewrites(self) -> Sequence[Any]:
        """Each rule that fired, with the expression before and after."""
        return display_rewrites(self.writer.rewrites)

    @cached_property
    def stages(self) -> Sequence[Any]:
        """The function as it was written, and then after each pass: see `study/stages.py`."""
        return stages_of(self)

    def copy(
        self,
        share_memory: bool = False,
        swap: Any = None,
        delete_updates: bool = False,
        name: str | None = None,
        profile: bool | Profile | None = None,
    ) -> "Function":
        """The same function, with other shared variables swapped in, or without its updates.

        In Theano, `share_memory` lets the two use the same scratch arrays. We keep no such arrays.
        """
        old, swap = self.program, as_replacements(swap, "swap")
        for before, after in swap.items():
            if before not in [*old.shared, *old.updates] or not isinstance(after, SharedVariable):
                raise ValueError(
                    f"Cannot swap {before}: swap maps shared variables of f to others."
                )
        with building_for(Purpose.OWN):
            outputs, updates = old.split(substitute(old.results, swap))
        kept: Any = {swap.get(v, v): new for v, new in updates.items() if not delete_updates}
        program = Program(old.inputs, outputs, kept)
        return Function(program, self.inputs, self.packing, self.mode, name or self.name, profile)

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
