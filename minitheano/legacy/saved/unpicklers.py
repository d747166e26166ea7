"""Unpicklers that know Theano's classes. All that they need for it loads when one is first met.

`minitheano run` may load this file before the script has set THEANO_FLAGS, so it must not import
minitheano until then.
"""

import _pickle
import copyreg
import io
import pickle
import sys
from importlib import import_module
from typing import IO, Any

_reconstructor = vars(copyreg)["_reconstructor"]


class KnowsTheano:
    """Goes ahead of an unpickler among a class's bases."""

    _loading: Any = None

    def __init__(self, file: IO[bytes], *, encoding: str = "latin1", **options: Any) -> None:
        """Python 2 stored an array's contents as a string, which reads back only as Latin-1."""
        super().__init__(file, encoding=encoding, **options)  # type: ignore[call-arg]

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "theano":
            if "minitheano" not in sys.modules:
                import_module("theano")  # which knows where minitheano is
            from minitheano.legacy.saved import classes, records

            self._loading = self._loading or records.Loading()
            return classes.stand_in(module, name, self._loading)
        found = super().find_class(module, name)  # type: ignore[misc]
        return _reconstruct if found is _reconstructor else found


def _reconstruct(cls: Any, base: type, state: Any) -> Any:
    """Protocols 0 and 1 make an object without its `__new__`, in which a record is counted."""
    if getattr(cls, "is_record", False) is True:
        return cls.__new__(cls)
    return _reconstructor(cls, base, state)


class Unpickler(KnowsTheano, pickle.Unpickler):
    pass


class PythonUnpickler(KnowsTheano, pickle._Unpickler):
    """The one that is written in Python, from which libraries such as joblib derive theirs."""


def load(file: IO[bytes], **options: Any) -> Any:
    """`pickle.load`, for Theano's pickles too. `np.load` may ask for plain data only."""
    request: Any = options.get("fix_imports")
    if hasattr(request, "load"):  # see plain_data.DataOnly
        return request.load(file, options["encoding"])
    return Unpickler(file, **options).load()


def loads(data: bytes, /, **options: Any) -> Any:
    """`pickle.loads`, for Theano's pickles too."""
    return load(io.BytesIO(data), **options)


def install() -> None:
    """Make these the ones that a program gets. Some import `_pickle` in place of `cPickle`."""
    load.__module__ = loads.__module__ = "pickle"  # where a pickle of them finds them by name
    for module in pickle, _pickle:
        vars(module).update(load=load, loads=loads, Unpickler=Unpickler)
    vars(pickle).update(_Unpickler=PythonUnpickler)
