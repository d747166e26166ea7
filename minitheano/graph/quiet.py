"""Computing without NumPy's warnings: here an overflow or a NaN is a value like any other."""

from collections.abc import Callable
from contextvars import Context, copy_context
from typing import Any

import numpy as np

# NumPy keeps its switch for warnings in a *context variable*. Switching them off in an empty
# context shows which variable that is, and which value means "off".
NO_WARNINGS = Context()
NO_WARNINGS.run(lambda: np.seterr(all="ignore"))
((SWITCH, OFF),) = NO_WARNINGS.items()


def quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, with the warnings switched off while it runs.

    Each call runs in a copy of the caller's context, so there is nothing to switch back on.
    `np.errstate` is slower, and would leave the warnings off if Ctrl-C came just as it ends.
    """

    def quiet(*arguments: Any) -> Any:
        context = copy_context()
        context.run(SWITCH.set, OFF)
        return context.run(function, *arguments)

    return quiet
