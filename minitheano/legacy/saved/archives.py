"""Theano's `pkl_utils` format: a zip file that holds a pickle, named "pkl", and the model's arrays.

Each array is a separate member in NumPy's format, named after its shared variable, so `np.load`
can open the archive too. In the pickle, a *persistent id* such as "ndarray.W" takes the array's
place. That is pickle's own mechanism for objects that are stored elsewhere.
"""

import io
import pickle
from collections.abc import Callable
from itertools import count
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from minitheano.graph.types import Array
from minitheano.graph.variables import SharedVariable
from minitheano.legacy.saved.unpicklers import Unpickler


class PersistentNdarrayID:
    """Writes each array that pickle meets into `zip_file`, as "array_0", "array_1" and so on."""

    def __init__(self, zip_file: ZipFile) -> None:
        self.zip_file = zip_file
        self.taken = {"pkl"}
        self.numbers = count()
        # We keep each array, because Python may give the `id` of a freed array to a new one.
        self.written: dict[int, tuple[Array, str]] = {}

    def __call__(self, obj: Any) -> str | None:
        if type(obj) is not np.ndarray or obj.dtype.hasobject:
            return None
        if id(obj) not in self.written:
            name = wanted = self.name_for(obj)
            suffixes = count(2)
            while name in self.taken:
                name = f"{wanted}_{next(suffixes)}"
            self.taken.add(name)
            with self.zip_file.open(name, "w", force_zip64=True) as file:
                np.save(file, obj)
            self.written[id(obj)] = obj, f"ndarray.{name}"
        return self.written[id(obj)][1]

    def name_for(self, array: Array) -> str:
        return f"array_{next(self.numbers)}"


class PersistentSharedVariableID(PersistentNdarrayID):
    """Names an array after its shared variable. A second "W" is "W_2"."""

    def __init__(
        self, zip_file: ZipFile, allow_unnamed: bool = True, allow_duplicates: bool = True
    ) -> None:
        super().__init__(zip_file)
        self.allow_unnamed, self.allow_duplicates = allow_unnamed, allow_duplicates
        self.names: dict[int, str] = {}

    def __call__(self, obj: Any) -> str | None:
        if isinstance(obj, SharedVariable):
            if obj.name:
                obj.storage = np.asarray(obj.storage)  # an update may have left a NumPy scalar
                self.names[id(obj.storage)] = obj.name
            elif not self.allow_unnamed:
                raise ValueError(f"The shared variable {obj} has no name.")
        return super().__call__(obj)

    def name_for(self, array: Array) -> str:
        name = self.names.get(id(array)) or super().name_for(array)
        if name in self.taken and not self.allow_duplicates:
            raise ValueError(f"Several shared variables have the name {name!r}.")
        return name


class PersistentNdarrayLoad:
    """Reads the array that a persistent id names. An array from a GPU becomes a NumPy array."""

    def __init__(self, zip_file: ZipFile) -> None:
        self.zip_file = zip_file
        self.read: dict[str, Array] = {}

    def __call__(self, persid: str) -> Array:
        kind, _, name = persid.partition(".")
        if name not in self.read:
            file = io.BytesIO(self.zip_file.read(name))
            if kind == "gpuarray":
                pickle.load(file)  # the name of its GPU comes first
            self.read[name] = np.lib.format.read_array(file, allow_pickle=True)
        return self.read[name]


def dump(
    obj: Any,
    file_handler: Any,
    protocol: int = pickle.DEFAULT_PROTOCOL,
    persistent_id: Callable[[ZipFile], Any] = PersistentSharedVariableID,
) -> None:
    """Write `obj` as an archive, to a binary file or a path. `persistent_id` names the arrays."""
    with ZipFile(file_handler, "w", ZIP_DEFLATED) as archive:
        pickled, identify = io.BytesIO(), persistent_id(archive)

        class Writer(pickle.Pickler):
            persistent_id = staticmethod(identify)

        Writer(pickled, protocol).dump(obj)
        archive.writestr("pkl", pickled.getvalue())


def load(f: Any, persistent_load: Callable[[ZipFile], Any] = PersistentNdarrayLoad) -> Any:
    """Read an archive that `dump` wrote, ours or Theano's, from a binary file or a path."""
    with ZipFile(f) as archive:
        read_array = persistent_load(archive)

        class Reader(Unpickler):
            persistent_load = staticmethod(read_array)

        return Reader(io.BytesIO(archive.read("pkl"))).load()
