"""Watchers, which generated code calls after each operation: a guard, a profile, a monitor."""

import time
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Protocol, TypeAlias

import numpy as np

from minitheano.graph.node import Apply
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.sparse.types import is_sparse
from minitheano.settings import config

BIG = np.float64(1e10)  # a Python float would overflow beside float16 values


class Watcher(Protocol):
    def __call__(
        self, node: Apply | None, operands: Sequence[Array], results: Sequence[Array]
    ) -> None:
        """`node` has just turned `operands` into `results`. It is None when a call starts."""


@dataclass(frozen=True)
class NanGuard:
    """Stops at the first input or result that holds a NaN, an infinity or a huge number.

    It passes over a variable whose `tag.nan_guard_mode_check` is False.
    """

    nan: bool
    inf: bool
    big: bool

    def check_inputs(self, variables: Sequence[Variable], values: Sequence[Array]) -> None:
        for variable, value in zip(variables, values, strict=True):
            if found := self._fault_in(variable, value):
                _report(f"{variable} holds {found} as the call starts: {_summary(value)}")

    def __call__(
        self, node: Apply | None, operands: Sequence[Array], results: Sequence[Array]
    ) -> None:
        if node is None:
            return
        found = next(filter(None, map(self._fault_in, node.outputs, results)), None)
        if found is None:
            return
        lines = [
            f"{node} gave {found}, in the {'backward' if node.origin.backward else 'forward'} pass."
        ]
        for operand, value in zip(node.inputs, operands, strict=True):
            if not callable(value) and value.dtype.kind != "V":  # a promise, or a hollow array
                lines.append(f"  {operand}: {_summary(value)}")
        if node.origin.file:
            lines.append(f"It comes from {node.origin}")
        _report("\n".join(lines))

    def _fault_in(self, variable: Variable, value: Array) -> str | None:
        if not getattr(variable.tag, "nan_guard_mode_check", True):
            return None
        value = value.data if is_sparse(value) else value
        if not isinstance(value, np.ndarray | np.generic) or value.dtype.kind != "f":
            return None
        if self.nan and np.isnan(value).any():
            return "NaN"
        if self.inf and np.isinf(value).any():
            return "an infinity"
        if self.big and (np.abs(value) > BIG).any():
            return f"a number beyond {BIG:g}"
        return None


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
    """Shows the user's two hooks a copy of each operation's values, in Theano's form."""

    pre_func: Hook | None
    post_func: Hook | None
    done: int = 0  # the operations of this call so far

    def before(self, node: Apply, operands: Sequence[Array]) -> None:
        if self.pre_func:
            self.pre_func(self.done, node, _cells(node, operands, [None] * len(node.outputs)))

    def __call__(
        self, node: Apply | None, operands: Sequence[Array], results: Sequence[Array]
    ) -> None:
        if node and self.post_func:
            self.post_func(self.done, node, _cells(node, operands, results))
        self.done = self.done + 1 if node else 0


def _cells(node: Apply, operands: Sequence[Array], results: Sequence[Array]) -> SimpleNamespace:
    def cell(variable: Variable, value: Array) -> list[Array]:
        if value is None or callable(value):  # not computed yet
            return [None]
        is_hollow = np.asarray(value).dtype.kind == "V"  # only its shape is needed
        return [np.zeros(value.shape, variable.dtype) if is_hollow else np.array(value)]

    inputs, outputs = map(cell, node.inputs, operands), map(cell, node.outputs, results)
    return SimpleNamespace(inputs=list(inputs), outputs=list(outputs))


class Profile:
    """The time that each operation has taken, over all calls. Print it, or read `seconds`.

    A scalar or a view that has no line of its own counts towards the operation that reads it.
    """

    ROWS = 20

    def __init__(self) -> None:
        self.calls = 0
        self.seconds: dict[Apply, float] = {}
        self.runs: Counter[Apply] = Counter()
        self._since = 0.0

    def __call__(self, node: Apply | None) -> None:
        """The line of code for `node` has just run. It is None when a call starts."""
        elapsed = time.perf_counter() - self._since
        if node is None:
            self.calls += 1
        else:
            self.seconds[node] = self.seconds.get(node, 0.0) + elapsed
            self.runs[node] += 1
        self._since = time.perf_counter()

    def __repr__(self) -> str:
        total = sum(self.seconds.values())
        lines = [
            f"{self.calls} calls, {1e3 * total:.3f} ms",
            "  share        ms    runs  operation",
        ]
        slowest = sorted(self.seconds.items(), key=lambda item: -item[1])
        for node, seconds in slowest[: self.ROWS]:
            figures = f"{seconds / (total or 1):7.1%} {1e3 * seconds:9.3f} {self.runs[node]:7}"
            where = f"line {node.origin.line}{', backward' if node.origin.backward else ''}"
            lines.append(f"{figures}  {str(node)[:70]}  ({where})")
        if len(slowest) > self.ROWS:
            lines.append(f"and {len(slowest) - self.ROWS} quicker operations")
        return "\n".join(lines)

    def summary(self, file: object = None, *more: object, **options: object) -> None:
        print(self, file=file)  # type: ignore[call-overload]
