"""Turn the objects of a Theano pickle into ours, although their attributes arrive late.

Pickle first makes an empty object, then loads its attributes, and only then hands them over. A
variable leads to its owner, and the owner back to the variable. So a node often gets its attributes
while one of its variables is still empty, and nothing can be translated at that moment.

`Loading` therefore counts the variables and nodes that are still empty. Whenever there are none,
the graph so far is whole, and it is translated. The user's objects hold the records by then, so
each record *becomes* its translation: it keeps its identity, and takes on the other's class and
attributes. All this is over before the `__setstate__` of a model that holds the variables runs.
"""

import copy
import operator
import pickle
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np

from minitheano.compiler.build import function
from minitheano.compiler.specs import In
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.legacy.saved import ops
from minitheano.legacy.saved.loops import conformed
from minitheano.messages.purpose import Purpose, building_for, collecting_nodes
from minitheano.ops.elementwise.identities import identity
from minitheano.ops.leaves.container import Container
from minitheano.ops.random.state import GeneratorContainer, RandomStateVariable, packed_state
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.sparse.variables import sparse_shared
from minitheano.pickling.untranslated import Untranslated


def become(record: Any, translation: Any) -> None:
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
    """Any object of Theano's. It takes whatever pickle gives it, even as a list or a dict would."""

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
        """No record goes into a pickle of ours. This reads as `[equivalent][0]`."""
        return operator.getitem, ([ops.equivalent(self)], 0)

    def __repr__(self) -> str:
        return f"<saved {self.saved_as}>"


class SavedType(Record):
    def __setstate__(self, state: Any) -> None:
        super().__setstate__(state)
        dtype = state.get("dtype", "float32")  # the first GPU back end had no other
        if "complex" not in dtype:
            become(self, TensorType(dtype, state["broadcastable"]))


class SavedNode(Record):
    op: Any
    inputs: list[Any]
    results: list[Any] | Exception  # its translation, or why there is none
    unused: set[Variable]  # those results that are new, and that nothing refers to yet

    def __new__(cls) -> "SavedNode":
        cls.loading.empty += 1
        return super().__new__(cls)

    def __setstate__(self, state: Any) -> None:
        self.op, self.inputs = state["op"], state["inputs"]
        self.loading.one_filled()

    def translate(self, wanted: TensorType | None) -> None:
        """Whatever goes wrong with one op must not keep the user from the parameters."""
        with collecting_nodes() as built:
            try:
                self.results = ops.translated(self.op, list(map(_operand, self.inputs)), wanted)
            except Exception as error:
                self.results = error
        read = {v for node in built for v in node.inputs}
        self.unused = {v for node in built for v in node.outputs} - read


class SavedVariable(Record):
    """One that is no tensor, such as a slice, stays a record. Its `data` is what it stands for."""

    stored: dict[str, Any]
    is_done = False

    def __new__(cls) -> "SavedVariable":
        cls.loading.empty += 1
        return super().__new__(cls)

    def __setstate__(self, state: Any) -> None:
        self.stored, loading = state, self.loading
        if state.get("owner") is None:
            self._finish(self._leaf())
        elif "fgraph" not in state:  # which marks the optimised copy inside a compiled function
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
        """For a variable that has an owner, all of whose inputs are done."""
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
            fitted = identity(result)
        node.unused.discard(fitted)
        self._finish(fitted)

    def _finish(self, new: Any) -> None:
        """Take the place of `new`, to which nothing but its own node refers."""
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


_STRUCTURE = {"type", "owner", "index", "data", "container", "tag", "auto_name", "cached"}
_STRUCTURE |= {"fgraph", "clients", "_fn", "_fn_cache"}  # what Theano's compiler left behind
_THEANOS_TAGS = {"trace", "values_eq_approx", "imported_by", "removed_by"}


def _is_our_sparse_type(saved: Any) -> bool:
    return getattr(saved, "format", None) in ("csr", "csc") and "complex" not in saved.dtype


def _constant(data: Any, type: TensorType) -> Constant:
    data = np.asarray(data, type.dtype)
    pairs = zip(data.shape, type.broadcastable, strict=True)
    shape = [None if length == 1 and not stretches else length for length, stretches in pairs]
    return Constant(data, type=TensorType(type.dtype, shape=shape))


def _shared(type: TensorType, saved: Any) -> SharedVariable:
    """Variables that were saved with one container have one of ours in common."""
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
    """Each after those that it is computed from, without recursion."""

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

    Theano's loops hold compiled functions too, which nobody will call. So one that is met inside a
    graph waits for its first call. So does one that cannot be compiled: the call then says why.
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
            no_default_updates=True,  # those that apply are among the updates
            name=getattr(maker, "name", None),
            on_unused_input="ignore",
        )
        become(self, compiled)


_INPUT_OPTIONS = "name", "value", "update", "strict", "allow_downcast", "implicit"
