"""`Mode`: which of the compiler's passes a function uses."""

from __future__ import annotations

from typing import Any

PASSES = ("stabilize", "simplify", "merge", "inplace")
THEANO_MODES = ("FAST_RUN", "FAST_COMPILE", "DEBUG_MODE", "DebugMode", "Mode")


class Mode:
    """`Mode(optimizer=None)` turns every pass off. `excluding` turns off passes or single rules."""

    def __init__(self, linker: Any = None, optimizer: Any = "default") -> None:
        self.excluded = frozenset(PASSES if optimizer in (None, "None") else ())

    def excluding(self, *names: str) -> Mode:
        mode = Mode()
        mode.excluded = self.excluded | set(names)
        return mode

    def includes(self, *names: str) -> bool:
        return self.excluded.isdisjoint(names)


def get_mode(mode: Mode | str | None) -> Mode:
    """Theano's named modes trade compile time for speed. Here they are all the default mode."""
    if isinstance(mode, Mode):
        return mode
    if mode is None or mode in THEANO_MODES:
        return Mode()
    raise ValueError(f"mode is a Mode or one of {THEANO_MODES}, not {mode!r}.")


def get_default_mode() -> Mode:
    return Mode()
