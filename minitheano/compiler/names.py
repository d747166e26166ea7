"""Names in generated code, with a record of the helpers whose source `f.source` can print."""

import inspect
from collections.abc import Sequence
from typing import Any

from minitheano.graph import names
from minitheano.graph.variables import Constant, Variable


class Names(names.Names):
    def __init__(self) -> None:
        super().__init__()
        self.taken.add("math")
        self.kernels: set[Any] = set()

    def refer(self, function: Any, hint: str) -> str:
        """A name for a helper of a trusted op. A top-level function keeps its own name."""
        if is_printable(function):
            self.kernels.add(function)
            hint = function.__name__
        return super().refer(function, hint)

    def refer_to_given(self, value: Any, hint: str) -> str:
        """A name for an object that `f.source` does not print, such as a user's own function."""
        return super().refer(value, hint)

    def prefer_arrays(self, operands: Sequence[Variable]) -> None:
        """Beside an array, a 0-d array is quicker than a scalar. Beside a scalar it is slower."""
        self.objects |= {self.of(v): v.data for v in operands if isinstance(v, Constant)}


def is_printable(value: object) -> bool:
    """Whether `value` is a Python function at the top level of its module."""
    return inspect.isfunction(value) and value.__qualname__.isidentifier()
