"""An `np.load` that reads old arrays of objects, such as ragged ones, and runs no code.

NumPy stores such an array as a pickle. A pickle may name any function for the reader to call, so
NumPy refuses them all. Our default reads a pickle that names only arrays, containers and numbers.
"""

import functools
import pickle
import re
from collections.abc import Callable
from typing import IO, Any

# Each line is a module, and the names in it that a pickle may use.
ALLOWED = re.compile(
    r"""numpy                     \ (dtype|matrix|(u?int|float|complex|bool_?)\d*)
    | numpy\._?core\.multiarray   \ (_reconstruct|scalar)
    | numpy\._?core\.numeric      \ _frombuffer
    | (builtins|__builtin__)      \ (list|tuple|dict|set|frozenset|x?range|slice)
    | (builtins|__builtin__)      \ (bool|int|long|float|complex|str|unicode|bytes|bytearray)
    | collections                 \ (OrderedDict|defaultdict|Counter|deque)
    | decimal                     \ Decimal
    | fractions                   \ Fraction
    | _codecs                     \ encode  # protocol 2 writes bytes with it
    """,
    re.VERBOSE,
)


def _ndarray(*arguments: Any) -> None:
    """Stands for `np.ndarray`, a call of which could pass any bytes off as an object's address."""
    raise ValueError("This file calls numpy.ndarray. If you trust it, give `allow_pickle=True`.")


class DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("numpy", "ndarray"):
            return _ndarray
        if not ALLOWED.fullmatch(f"{module} {name}"):
            raise ValueError(
                f"This file needs {module}.{name}, which is no array, container or number, and "
                "could run code. If you trust the file, give np.load `allow_pickle=True`."
            )
        found = super().find_class(module, name)
        if name != "_reconstruct":
            return found
        ndarray = super().find_class("numpy", "ndarray")
        return lambda kind, *layout: found(ndarray if kind is _ndarray else kind, *layout)


class DataOnly:
    """A request for `DataUnpickler`, which travels through NumPy as the option `fix_imports`.

    NumPy hands that option to `pickle.load`, perhaps much later, when a member of an .npz file is
    read. The `load` of `unpicklers.py` honours the request. Any other asks `bool` of it, and fails.
    """

    def __init__(self, fix_imports: bool) -> None:
        self.fix_imports = fix_imports

    def __bool__(self) -> bool:
        raise ValueError("Object arrays cannot be loaded without `allow_pickle=True`.")

    def load(self, file: IO[bytes], encoding: str) -> Any:
        return DataUnpickler(file, fix_imports=self.fix_imports, encoding=encoding).load()


def reading_plain_data(numpy_load: Callable[..., Any]) -> Callable[..., Any]:
    """`np.load` with that default. `allow_pickle=True` and `False` keep NumPy's meaning."""

    @functools.wraps(numpy_load)
    def load(
        file: Any,
        mmap_mode: Any = None,
        allow_pickle: Any = None,
        fix_imports: Any = True,
        encoding: str = "latin1",
        **options: Any,
    ) -> Any:
        if allow_pickle is not None:
            return numpy_load(file, mmap_mode, allow_pickle, fix_imports, encoding, **options)
        try:
            return numpy_load(file, mmap_mode, True, DataOnly(fix_imports), encoding, **options)
        except pickle.UnpicklingError as error:  # NumPy's word for any fault of a bare pickle
            raise ValueError(f"{error}: {error.__cause__}") from None

    return load
