"""Computing without NumPy's warnings: here an overflow or a NaN is a value like any other."""

from collections.abc import Callable
from contextvars import copy_context
from typing import Any

import numpy as np


def quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, with the warnings switched off while it runs.

    `np.errstate` alone would leave them off if Ctrl-C came just as it switches them back on. NumPy
    keeps the switch in a context variable, so each call runs in a copy of the caller's context.
    """
    quiet = np.errstate(all="ignore")(function)
    return lambda *arguments: copy_context().run(quiet, *arguments)
