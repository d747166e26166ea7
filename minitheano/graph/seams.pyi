# Editors and mypy read this file in place of seams.py, and Python never does. It tells them what
# holds in the full library: every variable, whichever function made it, has the further methods.

from collections.abc import Callable
from typing import Any

from minitheano.extensions.methods import Methods

class Extensible:
    def __getattr__(self, name: str) -> Any: ...
    def __setattr__(self, name: str, value: Any) -> None: ...

class ExtensibleVariable(Extensible, Methods): ...

subclasses: dict[type, type]
default_float: Callable[[], str]
make_variable: Callable[..., Any] | None
apply_elementwise: Callable[..., Any] | None
selected_shape: Callable[..., Any] | None
