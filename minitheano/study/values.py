"""The numbers that the tools show: which of them to compute, and how an array is printed.

A small array is printed whole, as [1, 2.5]. A large one is printed as its shape and its range, as
"shape (400, 784), -3.2 to 4.1".
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from minitheano.compiler.evaluate import evaluate
from minitheano.control.branches import has_ifelse
from minitheano.graph.traverse import ancestors, leaves
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.messages.errors import MissingInputError
from minitheano.ops.leaves.shared import convert
from minitheano.ops.sparse.types import is_sparse
from minitheano.study.names import role_of

MOST_ENTRIES = 6  # an array of up to this many entries is shown whole
SIDE = 4  # and so is a matrix of up to this many rows and columns


def checked_inputs(
    outputs: Sequence[Variable], given: Mapping[Variable, Any]
) -> dict[Variable, Array]:
    """Check the argument `values` of a tool, which is `given`, and convert each to an array."""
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
    """The variables that only the rejected branch of an ifelse needs.

    The tools must not compute them: that may fail, as v[i] does in ifelse(i < len(v), v[i], 0).
    """
    if not has_ifelse(outputs):
        return set()
    return set(ancestors(outputs)) - set(evaluate(outputs, inputs))


def is_whole(value: Array) -> bool:
    """Whether an array is small enough to be shown with all its entries."""
    is_small = value.size <= MOST_ENTRIES or (value.ndim == 2 and max(value.shape) <= SIDE)
    return bool(is_small and value.size) and not is_sparse(value)


def entries_of(value: Array) -> list[list[str]] | None:
    """The rows of a matrix that is shown whole, and otherwise None."""
    if value.ndim != 2 or not is_whole(value):
        return None
    return [list(map(_entries, row)) for row in value]


def texts_of(value: Array) -> list[str]:
    """What a picture writes of an array: each entry of a small matrix, or else one summary."""
    rows = entries_of(value) or [[summary(value, with_shape=False)]]
    return [entry for row in rows for entry in row]


def lines_of(value: Array) -> list[str]:
    """A small matrix with a row to a line, or the one-line `summary` of any other array."""
    if not (rows := entries_of(value)):
        return [summary(value)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [f"[{'  '.join(map(str.rjust, row, widths))}]" for row in rows]


def summary(value: Array, with_shape: bool = True) -> str:
    """The whole of a small array, and the range of a large one."""
    shape = f"shape {value.shape}"
    if is_sparse(value):
        extent = f"{value.nnz} stored: {summary(value.data, with_shape=False)}"
    elif not value.size:
        return shape if with_shape else "empty"
    elif value.size <= MOST_ENTRIES:
        return _entries(value, digits=4 if value.size == 1 else 3)
    else:
        low = _entries(value.min())
        high = _entries(value.max())
        extent = (
            "holds nan" if low == "nan" else f"all {low}" if low == high else f"{low} to {high}"
        )
    return f"{shape}, {extent}" if with_shape else extent


def latex_of(value: Array) -> str:
    """An array in LaTeX, with 1e-09 written as a power of ten."""
    if rows := entries_of(value):
        body = r" \\ ".join(map(" & ".join, rows))
        text = rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
    elif is_whole(value):
        text = summary(value)
    else:
        return rf"\text{{{summary(value)}}}"
    text = re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", text)
    return re.sub("nan|True|False", r"\\text{\g<0>}", text.replace("inf", r"\infty"))


def _entries(value: Array, digits: int = 3) -> str:
    if value.ndim:
        return f"[{', '.join(_entries(part, digits) for part in value)}]"
    # Adding 0 turns a negative zero into 0.
    return f"{value + 0:.{digits}g}" if value.dtype.kind == "f" else str(value)
