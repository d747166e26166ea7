"""The numbers behind a graph, and a short text for each."""

from collections.abc import Mapping, Sequence
from typing import Any

from minitheano.compiler.build import function
from minitheano.compiler.evaluate import evaluate
from minitheano.compiler.mode import get_mode
from minitheano.control.branches import IfElse
from minitheano.graph.traverse import ancestors, leaves, topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.messages.errors import MissingInputError
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.leaves.shared import convert
from minitheano.ops.sparse.types import is_sparse
from minitheano.study.names import role_of

MOST_ENTRIES = 6  # a larger array is shown by its range,
SIDE = 4  # unless it is a matrix with no longer side than this


def checked_inputs(
    outputs: Sequence[Variable], given: Mapping[Variable, Any]
) -> dict[Variable, Array]:
    """The user's `values`, as arrays."""
    if not isinstance(given, Mapping):
        raise TypeError(f"values is a dict from input to array, not {type(given).__name__}.")
    for key in given:
        if not isinstance(key, Variable) or role_of(key) != "input":
            raise TypeError(
                f"The keys of values are the input variables themselves, and {key!r} is not one. "
                "A shared variable is read at its current value."
            )
    if missing := [v for v in leaves(outputs) if role_of(v) == "input" and v not in given]:
        raise MissingInputError(f"values has nothing for the inputs {missing}.")
    return {v: convert(value, v, allow_downcast=True) for v, value in given.items()}


def not_computed(outputs: Sequence[Variable], inputs: Mapping[Variable, Array]) -> set[Variable]:
    """The variables that only the untaken branch of an ifelse needs. Computing them may fail."""
    if not any(isinstance(node.op, IfElse) for node in topological_order(outputs)):
        return set()
    return set(ancestors(outputs)) - set(evaluate(outputs, inputs))


@building_for(Purpose.OWN)
def values_of(
    variables: Sequence[Variable], inputs: Mapping[Variable, Array], stabilize: bool
) -> dict[Variable, Array]:
    """What a compiled function gives for each of `variables`. No shared variable changes."""
    mode = get_mode("FAST_RUN") if stabilize else get_mode("FAST_RUN").excluding("stabilize")
    compiled = function(
        list(inputs), list(variables), mode=mode, on_unused_input="ignore", no_default_updates=True
    )
    return dict(zip(variables, compiled(*inputs.values()), strict=True))


def is_whole(value: Array) -> bool:
    """Whether an array is small enough to be shown with all its entries."""
    is_small = value.size <= MOST_ENTRIES or (value.ndim == 2 and max(value.shape) <= SIDE)
    return bool(is_small and value.size) and not is_sparse(value)


def entries_of(value: Array) -> list[list[str]] | None:
    """The rows of a matrix that is shown whole, and otherwise None."""
    if value.ndim != 2 or not is_whole(value):
        return None
    return [[_entries(entry) for entry in row] for row in value]


def lines_of(value: Array) -> list[str]:
    """As `summary`, but a small matrix is shown whole, with a row to a line."""
    if (rows := entries_of(value)) is None:
        return [summary(value)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [f"[{'  '.join(map(str.rjust, row, widths))}]" for row in rows]


def summary(value: Array, with_shape: bool = True) -> str:
    """The whole of a small array, and the range of a large one."""
    if is_sparse(value):
        stored = f"{value.nnz} stored: {summary(value.data, with_shape=False)}"
        return f"shape {value.shape}, {stored}" if with_shape else stored
    if 0 < value.size <= MOST_ENTRIES:
        return _entries(value, digits=4 if value.size == 1 else 3)
    shape = f"shape {value.shape}"
    if value.size == 0:
        return shape if with_shape else "empty"
    low, high = _entries(value.min()), _entries(value.max())
    extent = "holds nan" if low == "nan" else f"all {low}" if low == high else f"{low} to {high}"
    return f"{shape}, {extent}" if with_shape else extent


def _entries(value: Array, digits: int = 3) -> str:
    if value.ndim:
        return f"[{', '.join(_entries(part, digits) for part in value)}]"
    return (
        f"{value + 0:.{digits}g}" if value.dtype.kind == "f" else str(value)
    )  # adding 0 drops a -0
