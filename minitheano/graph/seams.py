"""The places where the full library extends this one. On its own, it needs none of them.

Three seams are plain arguments: `backpropagate` takes the function that steps back through a node,
and `Function` takes a `Writer` and a list of passes. The others are the names below, which
minitheano/extensions.py sets.
"""

from collections.abc import Callable
from typing import Any


def default_float() -> str:
    """The dtype of an input that is declared without one."""
    return "float64"


def origin() -> Any:
    """A note on where a new variable or node comes from, such as the user's line."""


# Functions to show each new node to, and each output of a rebuilt node together with its copy.
on_new_node: list[Callable[[Any], None]] = []
on_copy: list[Callable[[Any, Any], None]] = []

# Other ways to make a variable of a value, and to choose the dtypes for an elementwise op.
make_variable: Callable[[Any], Any] | None = None
apply_elementwise: Callable[[Any, Any], Any] | None = None
