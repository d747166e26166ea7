"""A short text for a variable, for `repr` and for error messages."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from minitheano.graph.variables import Variable

MOST_ENTRIES = 4  # a constant with more entries is shown by its type


def describe(variable: Variable, depth: int = 3) -> str:
    """The variable's name or, if it has none, the top `depth` levels of its expression."""
    if variable.name:
        return str(variable.name)
    node = variable.owner
    if node is None:
        return literal(variable) or f"<{variable.type}>"
    if depth == 0:
        return "..."
    text = node.op.notation(*(describe(operand, depth - 1) for operand in node.inputs))
    return text if len(node.outputs) == 1 else f"{text}.{variable.index}"


def literal(variable: Variable) -> str | None:
    """A small constant as one would type it, or None for any other variable."""
    data = getattr(variable, "data", None)
    if data is None or data.size > MOST_ENTRIES:
        return None
    return str(data[()]).removesuffix(".0") if data.ndim == 0 else str(data.tolist())
