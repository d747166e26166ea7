"""How graphs and compiled functions are stored. `copy.deepcopy` goes the same way.

A pickle holds plain data and calls of one function, `minitheano.pickling.restore`. That name is
fixed for good. Ops are stored by `name` and parameters, so the rest of the package can be
rearranged freely. Each call carries `FORMAT_VERSION`: change what is stored only together with it.

Pickle recurses, and graphs can be thousands of nodes deep. So a computed variable is stored as a
flat list of its ancestors, in topological order: by the time pickle reaches a node it has
already stored everything that the node refers to.
"""

import copyreg
import dataclasses
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np

from minitheano.backend.function import Function
from minitheano.backend.mode import Mode
from minitheano.backend.program import Program
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.origin import Origin
from minitheano.graph.traverse import leaves, topological_order
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.ops.catalog import CATALOG
from minitheano.ops.elementwise import Elementwise

FORMAT_VERSION = 1


def restore(version: int, kind: str, *fields: Any) -> Any:
    if version > FORMAT_VERSION:
        raise pickle.UnpicklingError(
            f"This was saved in format {version}, and this minitheano reads up to format "
            f"{FORMAT_VERSION}. Upgrade minitheano to open it."
        )
    return _RESTORERS[kind](*fields)


def _record(kind: str, *fields: Any) -> tuple[Any, ...]:
    return restore, (FORMAT_VERSION, kind, *fields)


# Variables. What the user may set is stored as state, because it may lead back to the variable.


def _notes(variable: Variable) -> dict[str, Any]:
    """The name, the tag, the default update, and any attribute that the user has added."""
    structure = ("type", "owner", "index", "data", "weak", "storage", "allow_downcast", "_compiled")
    return {key: value for key, value in vars(variable).items() if key not in structure}


def _store_variable(variable: Variable) -> tuple[Any, ...]:
    if variable.owner is None:
        record = _record("input", variable.type)
    else:
        nodes = topological_order([variable])
        record = _record("output", leaves([variable]), nodes, variable.index)
    return *record, _notes(variable)


def _store_constant(constant: Constant) -> tuple[Any, ...]:
    return *_record("constant", constant.type, constant.data, constant.weak), _notes(constant)


def _store_shared(shared: SharedVariable) -> tuple[Any, ...]:
    return *_record("shared", shared.type, shared.storage, shared.allow_downcast), _notes(shared)


# Nodes. The user's file and line are left out: they would tell a reader about the user's machine.


def _store_node(node: Apply) -> tuple[Any, ...]:
    inputs = [(v.owner, v.index) if v.owner else v for v in node.inputs]
    types = [output.type for output in node.outputs]
    names = [output.name for output in node.outputs]
    return _record("node", node.op, inputs, types, names, node.origin.scope, node.origin.backward)


def _restore_node(
    op: Op,
    inputs: list[Any],
    types: list[TensorType],
    names: list[str | None],
    scope: tuple[str, ...],
    backward: bool,
) -> Apply:
    operands = [v[0].outputs[v[1]] if isinstance(v, tuple) else v for v in inputs]
    node = Apply(op, operands, Origin(scope=scope, backward=backward))
    for output, stored_type, name in zip(node.outputs, types, names, strict=True):
        output.type, output.name = output.type.broadcasting_like(stored_type), name
    return node


# Ops. One that the user defined is stored as any Python object is, by its module and name.


def _store_op(op: Op) -> tuple[Any, ...]:
    parameters = {field.name: getattr(op, field.name) for field in dataclasses.fields(op)}
    if CATALOG.get(op.name) is op:
        return _record("op", op.name, {})
    if CATALOG.get(op.name) is type(op):
        return _record("op", op.name, parameters)
    return _record("elementwise", parameters)


def _restore_op(name: str, parameters: dict[str, Any]) -> Op:
    if name not in CATALOG:
        raise pickle.UnpicklingError(f"This uses the op {name!r}. Upgrade minitheano to open it.")
    entry = CATALOG[name]
    return entry if isinstance(entry, Elementwise) else entry(**parameters)


# A compiled function is stored as its graph, and compiled again when it is loaded.


def _store_function(f: Function) -> tuple[Any, ...]:
    graph = list(f.program.inputs), list(f.program.outputs), list(f.program.updates.items())
    return _record("function", *graph, f.mode, f.name, f.returns_list, f.allow_input_downcast)


def _restore_function(inputs: Any, outputs: Any, updates: Any, *options: Any) -> Function:
    return Function(Program(inputs, outputs, dict(updates)), *options)


_RESTORERS: dict[str, Callable[..., Any]] = {
    "type": lambda dtype, shape: TensorType(dtype, shape=shape),
    "input": Variable,
    "constant": lambda type, data, weak: Constant(data, weak=weak, type=type),
    "shared": lambda type, value, downcast: SharedVariable(type, np.asarray(value), None, downcast),
    "output": lambda leaves, nodes, index: nodes[-1].outputs[index],
    "node": _restore_node,
    "op": _restore_op,
    "elementwise": lambda parameters: Elementwise(**parameters),
    "mode": lambda excluded: Mode().excluding(*excluded),
    "function": _restore_function,
}

_STORERS: dict[type, Callable[[Any], tuple[Any, ...]]] = {
    TensorType: lambda type: _record("type", type.dtype, type.shape),
    Variable: _store_variable,
    Constant: _store_constant,
    SharedVariable: _store_shared,
    Apply: _store_node,
    Mode: lambda mode: _record("mode", sorted(mode.excluded)),
    Function: _store_function,
    **{entry if isinstance(entry, type) else type(entry): _store_op for entry in CATALOG.values()},
}

for _class, _store in _STORERS.items():
    copyreg.pickle(_class, _store)
