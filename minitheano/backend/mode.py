"""`Mode`: which of the compiler's passes a function uses."""

from __future__ import annotations

import copy
from typing import Any

from minitheano.backend.watching import NanGuard

PASSES = ("stabilize", "simplify", "merge", "speed", "hoist", "inplace", "inline", "keep_memory")
THEANO_MODES = ("FAST_RUN", "FAST_COMPILE", "DEBUG_MODE", "DebugMode", "Mode")


class Mode:
    """`Mode(optimizer=None)` turns every pass off. `excluding` turns off passes or single rules."""

    def __init__(self, linker: Any = None, optimizer: Any = "default") -> None:
        self.excluded = frozenset(PASSES if optimizer in (None, "None") else ())
        self.guard: NanGuard | None = None

    def excluding(self, *names: str) -> Mode:
        mode = copy.copy(self)
        mode.excluded = self.excluded | set(names)
        return mode

    def including(self, *names: str) -> Mode:
        mode = copy.copy(self)
        mode.excluded = self.excluded - set(names)
        return mode

    def includes(self, *names: str) -> bool:
        return self.excluded.isdisjoint(names)


class NanGuardMode(Mode):
    """Stop at the first NaN or infinity, and say where it came from."""

    def __init__(
        self,
        nan_is_error: bool | None = None,
        inf_is_error: bool | None = None,
        big_is_error: bool | None = None,
        optimizer: Any = "default",
        linker: Any = None,
    ) -> None:
        super().__init__(linker, optimizer)
        self.guard = NanGuard(
            nan_is_error is not False, inf_is_error is not False, bool(big_is_error)
        )


def get_mode(mode: Mode | str | None) -> Mode:
    """Theano's named modes trade compile time for speed. Here they are all the default mode."""
    if isinstance(mode, Mode):
        return mode
    if mode == "NanGuardMode":
        return NanGuardMode()
    if mode is None or mode in THEANO_MODES:
        return Mode()
    raise ValueError(f"mode is a Mode, 'NanGuardMode' or one of {THEANO_MODES}, not {mode!r}.")


def get_default_mode() -> Mode:
    return Mode()
