"""Save and load models."""

import os
import pickle
from pathlib import Path
from typing import Any


class InputError(ValueError):
    """A file or a setting cannot be used. The message says what to do about it."""


def save_model(model: Any, path: str | Path) -> None:
    """Write beside the old file and then swap, so that an interruption leaves the old one whole."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(pickle.dumps(model))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def load_model(path: str | Path) -> Any:
    """Loading a pickle can run any code, so it must come from someone that you trust."""
    try:
        return pickle.loads(Path(path).read_bytes())
    except FileNotFoundError:
        raise InputError(
            f"There is no model at {path}. Train one first: minitheano example lr_train"
        ) from None
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(
            f"Cannot open {path} as a model ({error}). If it is damaged, train it again."
        ) from error
