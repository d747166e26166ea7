"""Make `import theano` give minitheano, on request."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

THEANO_VERSION = "1.0.5"


def install_as_theano() -> None:
    """From now on, `theano` and its submodules are minitheano's, in this process.

    In a notebook, call this before the first `import theano`. It also brings back the names that
    NumPy, SciPy and the standard library have dropped, and `__version__` becomes Theano's.
    """
    ours = importlib.import_module("minitheano")
    if sys.modules.setdefault("theano", ours) is not ours:
        raise RuntimeError(
            "Another theano has been imported already. Restart Python, and call "
            "minitheano.install_as_theano() before anything imports theano."
        )
    vars(ours)["__version__"] = THEANO_VERSION
    importlib.import_module("minitheano.legacy.surroundings").install()
    if not any(isinstance(finder, _Alias) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Alias())


class _Alias:
    """An import hook: `import theano.x` gives the very module `minitheano.x`, not a copy."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("theano."):
            return None
        try:
            importlib.import_module(f"mini{name}")
        except ModuleNotFoundError:
            raise ModuleNotFoundError(
                f"No module named {name!r}: minitheano does not implement it.", name=name
            ) from None
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        """Register the real module under Theano's name, and its loaded submodules too.

        Otherwise `import theano.tensor.var` would count as a first import. Python would then set
        `tensor.var` to the submodule, which would hide the function `T.var`.
        """
        for name, module in list(sys.modules.items()):
            if f"{name}.".startswith(f"mini{placeholder.__name__}."):
                sys.modules[name.removeprefix("mini")] = module
