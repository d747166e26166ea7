"""The readers that replace `pickle.load` and `np.load` for an old program.

An old program may open a model that Theano pickled, whose classes do not exist here. So our
`pickle.load` recognises the names of those classes, and hands them to `records.py`.

It imports that file only when it first meets such a name. `minitheano run` may load this file
before the script has set THEANO_FLAGS, so minitheano must not be imported any earlier.
"""

import _pickle
import copyreg
import functools
import io
import pickle
import re
import sys
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace
from typing import IO, Any

_reconstructor = vars(copyreg)["_reconstructor"]


class KnowsTheano:
    """Teaches an unpickler the names of Theano's classes. List it first among the bases."""

    _loading: Any = None

    def __init__(self, file: IO[bytes], *, encoding: str = "latin1", **options: Any) -> None:
        """Python 2 stored an array's contents as a string, which reads back only as Latin-1."""
        super().__init__(file, encoding=encoding, **options)  # type: ignore[call-arg]

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "theano":
            if "minitheano" not in sys.modules:
                import_module("theano")  # alias_path/theano.py, which finds minitheano
            from minitheano.legacy.saved import records

            self._loading = self._loading or records.Loading()
            return records.stand_in(module, name, self._loading)
        found = super().find_class(module, name)  # type: ignore[misc]
        return _reconstruct if found is _reconstructor else found


def _reconstruct(cls: Any, base: type, state: Any) -> Any:
    """Make an object for pickle protocols 0 and 1, which normally skip its class's `__new__`.

    A record must not skip that method, because there `records.py` counts the records of a pickle.
    """
    if getattr(cls, "is_record", False) is True:
        return cls.__new__(cls)
    return _reconstructor(cls, base, state)


class Unpickler(KnowsTheano, pickle.Unpickler):
    pass


class PythonUnpickler(KnowsTheano, pickle._Unpickler):
    """Replaces the unpickler written in Python, which libraries such as joblib subclass."""


def load(file: IO[bytes], **options: Any) -> Any:
    """`pickle.load`, for Theano's pickles too. `np.load` may ask for plain data only."""
    if isinstance(request := options.get("fix_imports"), _DataOnly):
        return DataUnpickler(file, **options | vars(request)).load()
    return Unpickler(file, **options).load()


def loads(data: bytes, /, **options: Any) -> Any:
    """`pickle.loads`, for Theano's pickles too."""
    return load(io.BytesIO(data), **options)


def install() -> None:
    """Put our readers into `pickle`, and into `_pickle`, which some programs import directly."""
    load.__module__ = loads.__module__ = "pickle"  # so that they can themselves be pickled by name
    for module in pickle, _pickle:
        vars(module).update(load=load, loads=loads, Unpickler=Unpickler)
    vars(pickle).update(_Unpickler=PythonUnpickler)


# NumPy stores an array of objects, such as a ragged array, as a pickle. A pickle may name any
# function for its reader to call, so by default `np.load` refuses such arrays. Old programs need
# them. The rest of this file makes an `np.load` that reads them, but runs no code.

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
    """Stands for `np.ndarray`. By calling it, a pickle could make an array of bad pointers."""
    raise ValueError("This file calls numpy.ndarray. If you trust it, give `allow_pickle=True`.")


class DataUnpickler(pickle.Unpickler):
    """Reads a pickle of arrays, containers and numbers, and refuses any other."""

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


class _DataOnly(SimpleNamespace):
    """Tells our `load` to use `DataUnpickler`. `np.load` is given it as the option `fix_imports`.

    NumPy has no option for choosing an unpickler. But it passes `fix_imports` on to `pickle.load`,
    even when a member of an .npz file is read much later, and `install` has made that our `load`.
    If the program has put the standard `load` back, that converts the option to a bool, and fails.
    """

    def __bool__(self) -> bool:
        raise ValueError("Object arrays cannot be loaded without `allow_pickle=True`.")


def reading_plain_data(numpy_load: Callable[..., Any]) -> Callable[..., Any]:
    """`np.load`, using `DataUnpickler` unless the caller gives `allow_pickle`."""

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
            request = _DataOnly(fix_imports=fix_imports)
            return numpy_load(file, mmap_mode, True, request, encoding, **options)
        except pickle.UnpicklingError as error:  # NumPy hides our message behind this error
            raise ValueError(f"{error}: {error.__cause__}") from None

    return load
