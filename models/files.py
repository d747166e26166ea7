"""Save files so that a failure never leaves one half-written, and load saved models."""

import contextlib
import glob
import io
import json
import os
import pickle
import secrets
import shutil
from pathlib import Path
from typing import Any


class InputError(ValueError):
    """A file or a setting cannot be used. The message says what to do about it."""


def replace_file(path: str | Path, content: bytes) -> None:
    """Write `content` to a temporary file, and then rename that file to `path`.

    So if the program is killed or the disk fills up, the old file stays whole. A killed program
    leaves its temporary file behind, which the next save to `path` removes.
    """
    target = Path(path).expanduser().resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        for leftover in target.parent.glob(f".{glob.escape(target.name)}.[0-9]*.partial"):
            with contextlib.suppress(OSError):
                leftover.unlink()
        while not _write_and_swap(target, content):
            pass
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. It is unchanged.") from error


def _write_and_swap(target: Path, content: bytes) -> bool:
    """Try once. False if another save began meanwhile, and removed our temporary file."""
    partial = target.with_name(f".{target.name}.{secrets.randbits(48)}.partial")
    file = partial.open("xb")
    try:
        with file:
            if target.exists():
                shutil.copymode(target, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # some disks say that they are full only now
        partial.replace(target)
    except FileNotFoundError:
        return False
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
    return True


def save_json(content: Any, path: str | Path) -> None:
    """Save indented JSON, whole or not at all."""
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    replace_file(path, f"{text}\n".encode())


def save_model(model: Any, path: str | Path) -> None:
    """Pickle the model, whole or not at all. `load_model` opens it."""
    replace_file(path, pickle.dumps(model))


def load_model(path: str | Path) -> Any:
    """Load a pickled model. That can run any code, so only load a file that you trust."""
    try:
        return _Unpickler(io.BytesIO(Path(path).expanduser().read_bytes())).load()
    except FileNotFoundError:
        raise InputError(
            f"There is no model at {path}. Train one first: minitheano example lr_train"
        ) from None
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(
            f"Cannot open {path} as a model ({error}). If it is damaged, train it again."
        ) from error


class _Unpickler(pickle.Unpickler):
    """Finds the classes that a pickle names under `models`, even if that cannot be imported."""

    def find_class(self, module: str, name: str) -> Any:
        try:
            return super().find_class(module, name)
        except (ImportError, AttributeError):
            package, _, rest = module.partition(".")
            if package != "models":
                raise
            rest = rest.replace("table_", "tables.")  # version 0.1.0 had no folder for tables
            return super().find_class(f"{__package__}.{rest}", name)
