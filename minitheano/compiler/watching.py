"""Watchers: objects that see each operation as a function runs.

    NanGuard    stops at the first NaN, for `NanGuardMode` and `DebugMode`
    Monitor     calls the user's hooks, for `MonitorMode`
    Profile     times the operations, for `profile=True`. `measure` extends it

The function calls a watcher's `start` at the beginning of each call. And `codegen.py` writes a call
of the watcher into each line of code, as in `y = np.exp(x); watch.after(node, [x], [y])`.
"""

import time
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from minitheano.compiler.compound import Compound
from minitheano.graph.node import Apply
from minitheano.graph.program import Program
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.sparse.types import is_sparse
from minitheano.settings import config

Values: TypeAlias = Sequence[Array]

BIG = np.float64(1e10)  # a Python float would overflow beside float16 values

# Each watcher lists the passes that it `excludes`. A guard or a monitor must see every operand, as
# the user wrote it and not overwritten, so they exclude these.
HIDE_OPERANDS = ("speed", "hoist", "inplace", "inline")


@dataclass(eq=False)
class NanGuard:
    """Stops at the first input or result that holds a NaN, an infinity or a huge number.

    It skips a variable whose `tag.nan_guard_mode_check` is False.

    It also lets a *mask* through: the constant -inf in softmax(switch(is_allowed, z, -inf)). If an
    input holds an infinity, or an op makes one, that is caught at once. So an infinity that reaches
    an op must come from a constant. The op may then give -inf too, unless its output is one of the
    function's results.
    """

    nan: bool
    inf: bool
    big: bool

    excludes = HIDE_OPERANDS

    results = frozenset[Variable]()  # those of the function that it watches

    def start(self, program: Program, inputs: Values) -> None:
        self.results = frozenset(program.results)
        values = [*inputs, *(variable.storage for variable in program.shared)]
        for variable, value in zip([*program.inputs, *program.shared], values, strict=True):
            if found := self._fault_in(variable, value):
                _report(f"{variable} holds {found} as the call starts: {_summary(value)}")

    def after(self, node: Apply, operands: Values, results: Values) -> None:
        if self._may_pass_on_a_mask(node, operands):
            results = [np.where(v == -np.inf, 0, v) if _has_minus_inf(v) else v for v in results]
        found = next(filter(None, map(self._fault_in, node.outputs, results)), None)
        if found is None:
            return
        lines = [
            f"{node} gave {found}, in the {'backward' if node.origin.backward else 'forward'} pass."
        ]
        for operand, value in zip(node.inputs, operands, strict=True):
            # A promise (see `branches.py`) and a hollow array (see `schedule.py`) have no entries.
            if hasattr(value, "dtype") and value.dtype.kind != "V":
                lines.append(f"  {operand}: {_summary(value)}")
        if node.origin.file:
            lines.append(f"It comes from {node.origin}")
        _report("\n".join(lines))

    def _may_pass_on_a_mask(self, node: Apply, operands: Values) -> bool:
        """Whether `node` may give -inf. A loop or a branch may: its ops were checked one by one."""
        has_mask = isinstance(node.op, Compound) or any(map(_has_minus_inf, operands))
        return has_mask and self.results.isdisjoint(node.outputs)

    def _fault_in(self, variable: Variable, value: Array) -> str | None:
        if not getattr(variable.tag, "nan_guard_mode_check", True):
            return None
        value = value.data if is_sparse(value) else value
        if not _is_floats(value):
            return None
        if self.nan and np.isnan(value).any():
            return "NaN"
        if self.inf and np.isinf(value).any():
            return "an infinity"
        if self.big and (np.abs(value) > BIG).any():
            return f"a number beyond {BIG:g}"
        return None


def _is_floats(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype.kind == "f"


def _has_minus_inf(value: Any) -> bool:
    return _is_floats(value) and -np.inf in np.asarray(value)


def _report(message: str) -> None:
    if config.NanGuardMode.action != "warn":
        raise AssertionError(message)
    warnings.warn(message, stacklevel=2)


def _summary(value: Array) -> str:
    if value.ndim == 0:
        return str(value)
    parts = [f"shape {value.shape}"]
    value = value.data if is_sparse(value) else value
    numbers = value[~np.isnan(value)]
    if numbers.size:
        parts.append(f"from {numbers.min():.6g} to {numbers.max():.6g}")
    if numbers.size < value.size:
        parts.append(f"{value.size - numbers.size} NaN")
    return ", ".join(parts)


Hook: TypeAlias = Callable[[int, Apply, SimpleNamespace], object]


@dataclass(eq=False)
class Monitor:
    """Calls the user's hooks before and after each operation, with copies of its values."""

    pre_func: Hook | None
    post_func: Hook | None
    done: int = 0  # the operations of this call so far

    excludes = HIDE_OPERANDS

    def start(self, program: Program, inputs: Values) -> None:
        self.done = 0

    def before(self, node: Apply, operands: Values) -> None:
        self._show(self.pre_func, node, operands, [None] * len(node.outputs))

    def after(self, node: Apply, operands: Values, results: Values) -> None:
        self._show(self.post_func, node, operands, results)
        self.done += 1

    def _show(self, hook: Hook | None, node: Apply, operands: Values, results: Values) -> None:
        if hook:
            inputs, outputs = map(_cell, node.inputs, operands), map(_cell, node.outputs, results)
            hook(self.done, node, SimpleNamespace(inputs=list(inputs), outputs=list(outputs)))


def _cell(variable: Variable, value: Array) -> list[Array]:
    """Theano's hooks get each value inside a list. None stands for a value not computed yet."""
    if value is None:
        return [None]
    is_hollow = np.asarray(value).dtype.kind == "V"  # only its shape is needed
    return [np.zeros(value.shape, variable.dtype) if is_hollow else np.array(value)]


class Profile:
    """The time that each operation has taken, over all calls. Print it, or read `seconds`.

    A scalar or a view that has no line of its own counts towards the operation that reads it.
    """

    ROWS = 20
    # A profile reads no values, so every pass may run, and the times are those of the usual code.
    excludes: Sequence[str] = ()

    def __init__(self) -> None:
        self.calls = 0
        self.seconds: Any = Counter()  # by node
        self.runs: Counter[Apply] = Counter()

    def start(self, program: Program, inputs: Values) -> None:
        self.calls += 1
        self._since = time.perf_counter()

    def clock(self, node: Apply) -> None:
        """The line of code for `node` has just run. A profile needs none of the line's values."""
        self.seconds[node] += time.perf_counter() - self._since
        self.runs[node] += 1
        self._since = time.perf_counter()

    def __repr__(self) -> str:
        total, others = self.seconds.total(), len(self.seconds) - self.ROWS
        lines = [
            f"{self.calls} calls, {1e3 * total:.3f} ms",
            "  share        ms    runs  operation",
        ]
        for node, seconds in self.seconds.most_common(self.ROWS):
            figures = f"{seconds / (total or 1):7.1%} {1e3 * seconds:9.3f} {self.runs[node]:7}"
            where = f"line {node.origin.line}{', backward' if node.origin.backward else ''}"
            lines.append(f"{figures}  {str(node)[:70]}  ({where})")
        if others > 0:
            lines.append(f"and {others} quicker operations")
        return "\n".join(lines)

    def summary(self, file: object = None, *more: object, **options: object) -> None:
        """Print the profile, as Theano's method of this name does."""
        print(self, file=file)  # type: ignore[call-overload]


Watcher: TypeAlias = NanGuard | Monitor | Profile
