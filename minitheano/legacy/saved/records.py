"""Turn the objects in one of Theano's pickles into ours.

Each of Theano's objects is loaded as a `Record`, which only holds the stored attributes. The hard
part is to know when a record can be translated. Pickle first makes an empty object, then loads its
attributes, and only then hands them over. A variable refers to the node that computes it, and the
node refers back to the variable. So a node often gets its attributes while one of its variables is
still empty, and nothing can be translated at that moment.

`Loading` therefore counts the variables and nodes that are still empty. Whenever the count reaches
zero, the graph so far is complete, and we translate it. By then the user's objects already refer to
the records. So each record *becomes* its translation: it stays the same object, but takes on the
class and the attributes of the translation. All this happens before the `__setstate__` of the
user's model runs, so that method already sees working variables.
"""

import copy
import operator
import pickle
from collections import OrderedDict
from contextlib import suppress
from importlib import import_module
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np

from minitheano.compiler.build import function
from minitheano.compiler.specs import In
from minitheano.control.loops.arguments import Updates
from minitheano.graph.types import Array, TensorType
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.legacy.saved import ops
from minitheano.legacy.saved.loops import conformed
from minitheano.messages.purpose import Purpose, building_for, collecting_nodes
from minitheano.ops.elementwise.identities import identity
from minitheano.ops.leaves.container import Container
from minitheano.ops.random.state import GeneratorContainer, RandomStateVariable, packed_state
from minitheano.ops.random.streams import RandomStreams
from minitheano.ops.random.streams_mrg import MRG_RandomStreams
from minitheano.ops.shapes.broadcasting import broadcasting_like
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.sparse.variables import sparse_shared
from minitheano.pickling.untranslated import Untranslated


def become(record: Any, translation: Any) -> None:
    """Turn `record` into `translation` in place, so that all references to it stay valid."""
    record.__class__, record.__dict__ = type(translation), vars(translation)


class Loading:
    """The progress of one pickle."""

    def __init__(self) -> None:
        self.empty = 0
        self.waiting: list[SavedVariable] = []

    def one_filled(self) -> None:
        self.empty -= 1
        if self.empty == 0:
            waiting, self.waiting = self.waiting, []
            with building_for(Purpose.OWN):
                _translate_in_order(waiting)


class Record:
    """Stands for any object of Theano's, and stores the arguments, state and items it is given."""

    is_record = True
    saved_as: ClassVar[str]
    loading: ClassVar[Loading]

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state if isinstance(state, dict) else {"state": state})

    def __setitem__(self, key: Any, value: Any) -> None:
        self.append((key, value))

    def append(self, item: Any) -> None:
        vars(self).setdefault("items", []).append(item)

    def __call__(self, *inputs: Any) -> Any:
        """A model may hold an op, such as its activation `T.tanh`, to build further graphs."""
        return ops.equivalent(self)(*inputs)

    def __reduce__(self) -> tuple[Any, ...]:
        """If the model is saved again, store our equivalent function in place of this op."""
        return operator.getitem, ([ops.equivalent(self)], 0)

    def __repr__(self) -> str:
        return f"<saved {self.saved_as}>"


class SavedType(Record):
    def __setstate__(self, state: Any) -> None:
        super().__setstate__(state)
        dtype = state.get("dtype", "float32")  # types for the first GPU back end stored none
        if "complex" not in dtype:
            become(self, TensorType(dtype, state["broadcastable"]))


class GraphRecord(Record):
    """A node or a variable. It counts as empty from when it is made until its state arrives."""

    def __new__(cls) -> "GraphRecord":
        cls.loading.empty += 1
        return super().__new__(cls)


class SavedNode(GraphRecord):
    op: Any
    inputs: list[Any]
    results: list[Any] | Exception  # the translated outputs, or the error that prevented them
    unused: set[Variable]  # the new results that nothing refers to, which a record may replace

    def __setstate__(self, state: Any) -> None:
        self.op, self.inputs = state["op"], state["inputs"]
        self.loading.one_filled()

    def translate(self, wanted: TensorType | None) -> None:
        """Keep any error for later: the parameters must load even if one op cannot be built."""
        with collecting_nodes() as built:
            try:
                self.results = ops.translated(self.op, list(map(_operand, self.inputs)), wanted)
            except Exception as error:
                self.results = error
        read = {v for node in built for v in node.inputs}
        self.unused = {v for node in built for v in node.outputs} - read


class SavedVariable(GraphRecord):
    """A variable. If it is not a tensor (a slice, say), it stays a record with the value `data`."""

    stored: dict[str, Any]
    is_done = False

    def __setstate__(self, state: Any) -> None:
        self.stored, loading = state, self.loading  # `_finish` changes the class of `self`
        if state.get("owner") is None:
            self._finish(self._leaf())
        elif "fgraph" not in state:  # skip the optimised graph of a compiled function
            loading.waiting.append(self)
        loading.one_filled()

    def get_value(self, borrow: bool = False) -> Any:
        """A shared variable that holds no dense tensor can still be read."""
        value = self.stored["container"].storage[0]
        return value if borrow else copy.deepcopy(value)

    def __reduce__(self) -> tuple[Any, ...]:
        raise pickle.PicklingError(
            f"{self.stored.get('name') or 'A variable'} is a {self.saved_as}, which minitheano "
            "cannot save. Put its get_value() in its place."
        )

    def _tensor_type(self) -> TensorType | None:
        stored = self.stored["type"]
        if type(stored).__name__ == "Scalar" and "complex" not in stored.dtype:
            return TensorType(stored.dtype)
        if type(stored).__name__ == "RandomStateType":
            return TensorType("int64", [False])
        return stored if isinstance(stored, TensorType) else None

    def _leaf(self) -> Any:
        stored, type = self.stored, self._tensor_type()
        if type is None and "container" in stored and _is_our_sparse_type(stored["type"]):
            return sparse_shared(self.get_value(borrow=True), strict=stored["container"].strict)
        if type is None:
            return stored.get("data", self)
        if "container" in stored:
            return _shared(type, stored["container"])
        if "data" in stored:
            return _constant(stored["data"], type)
        return Variable(type)

    def translate(self) -> None:
        """Translate a variable that a node computes. The node's inputs are translated already."""
        node, type = self.stored["owner"], self._tensor_type()
        if not hasattr(node, "results"):
            node.translate(type)
        if isinstance(node.results, Exception):
            saved_as = getattr(node.op, "saved_as", repr(node.op))
            if hasattr(node.op, "scalar_op"):
                saved_as += f" of {node.op.scalar_op!r}"
            op = Untranslated(saved_as, str(node.results).rstrip("."), type or TensorType("int8"))
            self._finish(op(*(v for v in node.inputs if isinstance(v, Variable))))
            return
        result = node.results[self.stored["index"]]
        if type is None:
            self._finish(result)
            return
        fitted = conformed(result, type)
        if isinstance(fitted, Constant):
            fitted = _constant(fitted.data, type)
        elif fitted is result and result not in node.unused:
            fitted = identity(result)  # `result` is in use, so this record cannot replace it
        node.unused.discard(fitted)
        self._finish(fitted)

    def _finish(self, new: Any) -> None:
        """Become the variable `new`, and replace it in its node. Nothing else refers to it."""
        if not isinstance(new, Variable):
            self.is_done, self.data = True, new
            return
        if new.owner:
            new.owner.outputs = tuple(self if v is new else v for v in new.owner.outputs)  # type: ignore[misc]
        notes = {key: value for key, value in self.stored.items() if key not in _STRUCTURE}
        tag = getattr(self.stored.get("tag"), "__dict__", {})
        tag = {key: value for key, value in tag.items() if key not in _THEANOS_TAGS}
        vars(new).update(notes, tag=SimpleNamespace(**tag))
        become(self, new)


# The stored attributes that we do not copy. Any others are the user's own notes on a variable.
_STRUCTURE = {
    "type", "owner", "index", "data", "container", "tag", "auto_name", "cached",
    "fgraph", "clients", "_fn", "_fn_cache",  # what Theano's compiler left behind
}  # fmt: skip
_THEANOS_TAGS = {"trace", "values_eq_approx", "imported_by", "removed_by"}


def _is_our_sparse_type(saved: Any) -> bool:
    return getattr(saved, "format", None) in ("csr", "csc") and "complex" not in saved.dtype


def _constant(data: Any, type: TensorType) -> Constant:
    data = np.asarray(data, type.dtype)
    return Constant(data, type=broadcasting_like(TensorType(type.dtype, shape=data.shape), type))


def _shared(type: TensorType, saved: Any) -> SharedVariable:
    """A shared variable. Variables that shared their storage when saved still share it."""
    value = saved.storage[0]
    variable: SharedVariable
    if isinstance(value, np.random.RandomState):
        variable = RandomStateVariable(packed_state(value))
        container: Container = GeneratorContainer(variable.storage)
    else:
        variable, container = SharedVariable(type), Container(np.asarray(value, type.dtype))
        variable.strict = bool(saved.strict)
        variable.allow_downcast = getattr(saved, "allow_downcast", None)
    variable.container = vars(saved).setdefault("ours", container)
    return variable


def _operand(variable: Any) -> Any:
    if is_sparse(variable):  # a sparse op may have the name of a dense one, as Dot has
        raise TypeError(f"it reads {variable}, which is sparse")
    if isinstance(variable, Variable):
        return variable
    if variable.data is variable:
        raise TypeError(f"it reads a {variable.stored['type']!r}, which is no dense real tensor")
    return variable.data


def _translate_in_order(variables: list[SavedVariable]) -> None:
    """Translate each variable after its inputs. A deep graph would overflow a recursive walk."""

    def is_waiting(v: Any) -> bool:
        return isinstance(v, SavedVariable) and not v.is_done

    stack = variables[::-1]
    while stack:
        if not is_waiting(stack[-1]):
            stack.pop()
            continue
        node = stack[-1].stored["owner"]
        body = node.op.outputs if type(node.op).__name__ == "Scan" else []
        if earlier := list(filter(is_waiting, [*node.inputs, *body])):
            stack += earlier
        else:
            stack.pop().translate()


class SavedFunction(Record):
    """A compiled function, which is compiled again from the graph that its user wrote.

    Usually that happens during loading. In two cases it waits until the first call. A function
    inside a graph belongs to one of Theano's loops, and nobody will call it. And if compiling
    fails, the rest of the pickle should still load, so it is the call that reports the error.
    """

    def __init__(self, maker: Any, storage: list[Any], *rest: Any) -> None:
        self.maker = maker
        if self.loading.empty == 0:
            with suppress(Exception):
                self._compile()

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        self._compile()
        return self(*arguments, **named)

    def _compile(self) -> None:
        maker = self.maker
        if hasattr(maker, "arguments"):  # before version 1.0, it was stored as its keywords
            maker = SimpleNamespace(**maker.arguments[0])
            maker.unpack_single = not isinstance(maker.outputs, list | tuple | None)
            maker.outputs = [maker.outputs] if maker.unpack_single else maker.outputs or []
        outputs: Any = [spec.variable for spec in maker.outputs]
        if getattr(maker, "output_keys", None):
            outputs = dict(zip(maker.output_keys, outputs, strict=True))
        elif maker.unpack_single:
            (outputs,) = outputs
        inputs, updates = [], []
        for spec in maker.inputs:
            if not isinstance(spec.variable, SharedVariable):
                options = {key: getattr(spec, key, None) for key in _INPUT_OPTIONS}
                inputs.append(In(spec.variable, **options))  # type: ignore[arg-type]
            elif spec.update is not None:
                updates.append((spec.variable, spec.update))
        compiled = function(
            inputs,
            outputs,
            updates=updates,
            no_default_updates=True,  # Theano has already added them to `updates`
            name=getattr(maker, "name", None),
            on_unused_input="ignore",
        )
        become(self, compiled)


_INPUT_OPTIONS = "name", "value", "update", "strict", "allow_downcast", "implicit"


def _from_gpu(array: Array, context_name: str | None = None) -> Array:
    """A GPU array was pickled as a NumPy array and a call to move it back. We skip the move."""
    return array


# Our own classes and functions that accept what Theano stored, without any translation.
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
    """The class or function to use where a pickle names Theano's `module.name`.

    Mostly that is a new subclass of `Record`. Only `name` decides which, because Theano's versions
    kept the same class in different modules.
    """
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
