"""`config`: the float type of new variables, from the program or from THEANO_FLAGS."""

import os
import warnings
from typing import TYPE_CHECKING, Any

from minitheano.errors import missing_name

FLOAT_TYPES = ("float64", "float32", "float16")
SETTINGS = ("floatX", "device")


class Config:
    """Theano's other settings tune its C compiler and its GPU. They can be set, and do nothing."""

    floatX: str = "float64"
    device: str = "cpu"

    def __init__(self, flags: str = "") -> None:
        for flag in flags.split(","):
            name, _, value = flag.partition("=")
            if name.strip():
                setattr(self, name.strip(), value.strip(" '\""))

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "floatX" and value not in FLOAT_TYPES:
            raise ValueError(f"config.floatX must be one of {FLOAT_TYPES}, not {value!r}.")
        if name == "device":
            return  # NumPy runs on the CPU, whatever is asked for
        if name not in SETTINGS and name not in vars(self):
            _warn_if_misspelt(name)
        super().__setattr__(name, value)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            raise missing_name("minitheano.config", name, SETTINGS)


def _warn_if_misspelt(name: str) -> None:
    import difflib  # here, to keep `import minitheano` quick

    for setting in SETTINGS:
        if difflib.SequenceMatcher(None, name.lower(), setting.lower()).ratio() > 0.8:
            warnings.warn(f"The setting {name!r} is ignored. Is it {setting!r}?", stacklevel=3)


config = Config(os.environ.get("THEANO_FLAGS", ""))
