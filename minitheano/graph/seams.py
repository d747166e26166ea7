"""The *seams*: the places where the full library extends this one. Alone, it needs none of them.

Three seams are plain arguments: `backpropagate` takes the function that steps back through a node,
and `Function` takes a `Writer` and a list of passes. The others are the names below, which
minitheano/extensions/__init__.py sets.
"""

from collections.abc import Callable
from typing import Any

subclasses: dict[type, type] = {}


class Extensible:
    """Calling such a class makes an object of the subclass that `subclasses` lists for it, if any.

    That is how the variables of the full library come to have further methods, such as `x.reshape`.
    """

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return object.__new__(subclasses.get(cls, cls))


ExtensibleVariable = Extensible  # under this name, editors learn of those methods


def default_float() -> str:
    """The dtype of an input that is declared without one."""
    return "float64"


# The full library has richer ways to do three things.
make_variable: Callable[..., Any] | None = None  # turn a value into a variable
apply_elementwise: Callable[..., Any] | None = None  # choose the dtypes of mixed operands
selected_shape: Callable[..., Any] | None = None  # work out the lengths of x[...]
