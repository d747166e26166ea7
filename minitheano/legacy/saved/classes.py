"""What stands for each class and function of Theano's that a pickle names.

Only the last part of a name counts, because Theano's versions kept one class in several modules.
"""

from collections import OrderedDict
from importlib import import_module
from typing import Any

from minitheano.control.loops.arguments import Updates
from minitheano.graph.types import Array
from minitheano.legacy.saved.records import (
    Loading,
    Record,
    SavedFunction,
    SavedNode,
    SavedType,
    SavedVariable,
)
from minitheano.ops.random.streams import RandomStreams
from minitheano.ops.random.streams_mrg import MRG_RandomStreams


def _from_gpu(array: Array, context_name: str | None = None) -> Array:
    """An array on a GPU was stored as NumPy's array, and a call that sends it back there."""
    return array


# These take what Theano stored just as it is.
_OURS: dict[str, Any] = {
    "CudaNdarray_unpickler": _from_gpu,
    "GpuArray_unpickler": _from_gpu,
    "RandomStreams": RandomStreams,
    "MRG_RandomStreams": MRG_RandomStreams,
    "OrderedDict": OrderedDict,
    "OrderedUpdates": Updates,
}

_RECORDS: dict[str, type[Record]] = {
    "Apply": SavedNode,
    "_constructor_Function": SavedFunction,
    **dict.fromkeys(["TensorType", "CudaNdarrayType", "GpuArrayType"], SavedType),
}


def stand_in(module: str, name: str, loading: Loading) -> Any:
    """What to use for `module.name` while one pickle is `loading`."""
    if found := _OURS.get(name) or _our_function(module, name):
        return found
    is_variable = name.endswith(("Variable", "Constant"))
    kind = SavedVariable if is_variable else _RECORDS.get(name, Record)
    return type(name, (kind,), {"saved_as": f"{module}.{name}", "loading": loading})


def _our_function(module: str, name: str) -> Any:
    """A model may hold a plain function, such as its activation `T.nnet.relu`."""
    try:
        found = getattr(import_module(f"mini{module}"), name, None) if name.islower() else None
    except ModuleNotFoundError:
        return None
    return None if isinstance(found, type) else found
