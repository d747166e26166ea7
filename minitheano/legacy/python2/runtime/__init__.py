"""The helpers that translated code calls to get Python 2's results. `names.py` lists them all.

    the language    arithmetic, ordering, strings, printing, classes, attributes, functions,
                    dynamic (`exec` and `eval`), hashing (the order of a dict), modules (imports)
    the libraries   library, files, pickles, draws (`random`), patterns (`re`), arrays (NumPy)

Many an old function is today's function with its arguments or its result converted. The tools
below make such functions: `giving(list, zip)` is a `zip` that returns a list.
"""

import sys
from collections.abc import Callable
from typing import Any

Function = Callable[..., Any]


def giving(convert: Function, function: Function) -> Function:
    """`function`, with `convert` applied to its result."""
    return lambda *values, **named: convert(function(*values, **named))


def taking(convert: Function, function: Function) -> Function:
    """`function`, with `convert` applied to each of its arguments."""
    return lambda *values, **named: function(
        *map(convert, values), **{name: convert(value) for name, value in named.items()}
    )


def with_second_try(convert: Function, function: Function, /, *values: Any, **named: Any) -> Any:
    """Call `function`. If it raises TypeError, call it again with `convert` applied to `values`."""
    try:
        return function(*values, **named)
    except TypeError:
        pass  # The second call stands outside, so that its error does not show this one too.
    return function(*map(convert, values), **named)


def is_instance(value: Any, module: str, name: str) -> bool:
    """`isinstance(value, module.name)`, without importing a module that the program has not."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
