"""Teach `pickle` and `copy.deepcopy` to store variables, graphs and compiled functions.

Normally a pickle names the module and the class of each object, so it breaks when a file is moved.
Ours name only one function of this package, `minitheano.pickling.restore`, which must keep that
name for good. Each object is stored as a *record*, which is a call of that function:

    restore(2, "type", "float64", (None, 3))        # the version, the kind, and the fields

At the end of this file, `_STORERS` says how to make the record for each class, and `RESTORERS` says
how to rebuild each kind. An op is stored by its `name` and parameters. If you change what is
stored, raise `FORMAT_VERSION`, and keep reading the older formats.

    ancestry.py       the order in which the nodes of a graph are stored
    untranslated.py   a placeholder for an op from one of Theano's own pickles
"""

import copyreg
import dataclasses
import pickle
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from minitheano.autodiff.undefined import UndefinedGrad
from minitheano.compiler.function import Function
from minitheano.compiler.mode import Mode, MonitorMode, NanGuardMode
from minitheano.compiler.program import Program
from minitheano.compiler.specs import In
from minitheano.control.loops.arguments import Updates
from minitheano.graph import seams
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.types import Array, TensorType
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.messages.origin import Origin, node_from
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.leaves.container import Container
from minitheano.ops.random.state import GeneratorContainer, RandomStateVariable
from minitheano.ops.random.streams import RandomStreams
from minitheano.ops.random.streams_format_1 import MersenneStreams
from minitheano.ops.random.streams_mrg import MRG_RandomStreams
from minitheano.ops.shapes.broadcasting import broadcasting_like
from minitheano.ops.sparse.ops import from_parts
from minitheano.ops.sparse.types import SparseType
from minitheano.ops.sparse.variables import SparseContainer, SparseSharedVariable, SparseVariable
from minitheano.pickling.ancestry import DefaultUpdateOf, ancestry, is_bare, note_as_stored
from minitheano.pickling.untranslated import Untranslated

FORMAT_VERSION = 2


def restore(version: int, kind: str, *fields: Any) -> Any:
    """Rebuild one object from its record. Every stored pickle calls this function by name."""
    if version > FORMAT_VERSION:
        raise pickle.UnpicklingError(
            f"This was saved in format {version}, and this minitheano reads up to format "
            f"{FORMAT_VERSION}. Upgrade minitheano to open it."
        )
    return RESTORERS[kind](*fields)


def _record(kind: str, *fields: Any) -> tuple[Any, ...]:
    """A record, in the form that pickle expects: a function, and the arguments to call it with."""
    return restore, (FORMAT_VERSION, kind, *fields)


def protocol_record(kind: str, *fields: Any) -> tuple[Any, ...]:
    """The record of a user's op that was written for Theano. `legacy/protocol/` restores it."""
    return _record("protocol", kind, *fields)


# Variables. Their *notes* are the attributes that do not affect the graph's structure, such as the
# name and `tag`. They are not among the record's fields. A note may refer back to its own variable,
# so pickle must create the variable first, and set the notes afterwards.


def _notes(variable: Variable) -> dict[str, Any]:
    """The name, the tag, the default update, and any attribute that the user has added."""
    structure = (
        "type",
        "owner",
        "index",
        "data",
        "weak",
        "container",
        "allow_downcast",
        "origin",
        "_compiled",
        "auto_name",
        "derivative_of",
    )
    notes = {key: value for key, value in vars(variable).items() if key not in structure}
    notes["scope"] = variable.scope
    return notes | {"default_update": None} if is_bare(variable) else notes


def _store_variable(variable: Variable) -> tuple[Any, ...]:
    if variable.owner is None:
        record = _record("input", variable.type)
    else:
        record = _record("output", ancestry([variable]), [variable.owner], variable.index)
    return *record, _notes(variable)


def _store_default_update(entry: DefaultUpdateOf) -> tuple[Any, ...]:
    return _record("default_update", entry.variable, entry.variable.default_update)


def _store_constant(constant: Constant) -> tuple[Any, ...]:
    return *_record("constant", constant.type, constant.data, constant.weak), _notes(constant)


def _store_shared(shared: SharedVariable) -> tuple[Any, ...]:
    return *_record("shared", shared.type, shared.container, shared.allow_downcast), _notes(shared)


def _store_sparse_container(container: SparseContainer) -> tuple[Any, ...]:
    """As plain arrays, because SciPy's own pickles name its private modules."""
    x = container.value
    return _record("sparse_container", x.format, x.data, x.indices, x.indptr, *x.shape)


def _restore_constant(type: TensorType, data: Array, weak: bool) -> Constant:
    constant = Constant(data, type=type)
    constant.weak = weak
    return constant


def _restore_shared(type: TensorType, held: Container | Array, downcast: Any) -> SharedVariable:
    """`held` is a container, which variables may share. In format 1 it was the array itself."""
    variable = (SparseSharedVariable if isinstance(type, SparseType) else SharedVariable)(type)
    variable.container = held if isinstance(held, Container) else Container(np.asarray(held))
    variable.allow_downcast = downcast
    return variable


def _restore_random_state(held: GeneratorContainer | Array) -> SharedVariable:
    if not isinstance(held, GeneratorContainer):
        return RandomStateVariable(np.asarray(held))
    variable = RandomStateVariable(held.value)
    variable.container = held
    return variable


# Nodes. The user's file and line are left out: they would tell a reader about the user's machine.


def _place(variable: Variable) -> Variable | tuple[Apply, int]:
    """Refer to a variable by its node and output number, without listing its ancestors again."""
    return (variable.owner, variable.index) if variable.owner else variable


def _at_place(place: Variable | tuple[Apply, int]) -> Variable:
    """The variable that a result of `_place` refers to."""
    return place[0].outputs[place[1]] if isinstance(place, tuple) else place


def _store_node(node: Apply) -> tuple[Any, ...]:
    known_ops()
    note_as_stored(node)
    inputs = list(map(_place, node.inputs))
    outputs = [(output.type, output.name, output.tag) for output in node.outputs]
    return _record("node", node.op, inputs, outputs, node.origin.scope, node.origin.backward)


def _restore_node(
    op: Op,
    inputs: list[Any],
    outputs: list[Any],
    scope: tuple[str, ...],
    backward: bool,
) -> Apply:
    with building_for(Purpose.OWN):
        node = node_from(Origin(scope=scope, backward=backward), op, map(_at_place, inputs))
    for output, (stored_type, name, tag) in zip(node.outputs, outputs, strict=True):
        output.type, output.name, output.tag = (
            broadcasting_like(output.type, stored_type),
            name,
            tag,
        )
    return node


# Ops. Ours are stored by name. An op class that the user defined is pickled like any Python class.


@cache
def known_ops() -> dict[str, Any]:
    """Our ops by name. The first call also tells `pickle` to store them with `_store_op`.

    Listing them imports every module of ops, which would make `import minitheano` half as slow
    again. So that waits until a node is stored or restored, or `minitheano.tensor` is imported.
    """
    from minitheano.compiler.catalog import CATALOG
    from minitheano.control.loops.op import Scan

    ops = CATALOG | {op.name: op for op in (Scan, Untranslated, UndefinedGrad)}
    for op in ops.values():
        copyreg.pickle(type(op) if isinstance(op, Op) else op, _store_op)
    return ops


@cache
def _op_names() -> dict[Any, str]:
    """The reverse of `known_ops()`."""
    return {op: name for name, op in known_ops().items()}


def _store_op(op: Op) -> Any:
    names = _op_names()
    fields: Any = dataclasses.fields(op) if dataclasses.is_dataclass(op) else ()
    parameters = {field.name: getattr(op, field.name) for field in fields}
    if not isinstance(op, Elementwise):
        return _record("op", names[type(op)], parameters)
    return _record("op", names[op], {}) if op in names else _record("elementwise", parameters)


def _restore_elementwise(parameters: dict[str, Any]) -> Elementwise:
    """Rebuild a user's elementwise op. Format 1 had one more field, which is not needed."""
    return Elementwise(*(parameters[field.name] for field in dataclasses.fields(Elementwise)))


def _restore_op(name: str, parameters: dict[str, Any]) -> Op:
    if name not in known_ops():
        raise pickle.UnpicklingError(f"This uses the op {name!r}. Upgrade minitheano to open it.")
    entry = known_ops()[name]
    return entry if isinstance(entry, Elementwise) else entry(**parameters)


# A compiled function is stored as its graph, and compiled again when it is loaded.


def _store_function(f: Function) -> tuple[Any, ...]:
    inputs = [(s.variable, s.name, s.value, s.allow_downcast, s.strict) for s in f.inputs]
    results = f.program.results
    graph = ancestry(results), inputs, list(map(_place, results)), list(f.program.updates)
    return _record("function", *graph, f.packing, f.mode, f.name, f.profile is not None)


def _restore_input(
    variable: Variable, name: str | None, value: Any, downcast: bool | None, strict: bool = False
) -> In:
    return In(variable, name, value, strict=strict, allow_downcast=downcast)


def _restore_function(
    ancestors: Any, inputs: Any, places: Any, updated: Any, *options: Any
) -> Function:
    results, count = list(map(_at_place, places)), len(places) - len(updated)
    outputs, updates = results[:count], zip(updated, results[count:], strict=True)
    specs = [_restore_input(*fields) for fields in inputs]
    program = Program([spec.variable for spec in specs], outputs, dict(updates))
    with building_for(Purpose.OWN):
        return Function(program, specs, *options)


def _store_mode(mode: Mode) -> tuple[Any, ...]:
    guard = mode.guard and dataclasses.astuple(mode.guard)
    return _record("mode", sorted(mode.excluded), guard, mode.rules)


def _store_monitor_mode(mode: MonitorMode) -> tuple[Any, ...]:
    hooks = mode.pre_func, mode.post_func
    return _record("monitor_mode", sorted(mode.excluded), *hooks, mode.rules)


def _restore_mode(
    excluded: list[str], guard: tuple[bool, bool, bool] | None, rules: Any = ()
) -> Mode:
    mode = Mode() if guard is None else NanGuardMode(*guard)
    mode.excluded, mode.rules = frozenset(excluded), dict(rules)
    return mode


def _restore_monitor_mode(
    excluded: list[str], pre_func: Any, post_func: Any, rules: Any = ()
) -> Mode:
    mode = MonitorMode(pre_func, post_func)
    mode.excluded, mode.rules = frozenset(excluded), dict(rules)
    return mode


RESTORERS: dict[str, Callable[..., Any]] = {
    "type": lambda dtype, shape: TensorType(dtype, shape=shape),
    "sparse_type": SparseType,
    "input": lambda type: type(),
    "sparse_container": lambda format, *parts: SparseContainer(from_parts(*parts, format=format)),
    "constant": _restore_constant,
    "container": lambda value: Container(np.asarray(value)),
    "generator_container": GeneratorContainer,
    "shared": _restore_shared,
    "random_state": _restore_random_state,
    "default_update": lambda shared, update: setattr(shared, "default_update", update),
    "streams": RandomStreams,
    "mrg_streams": MersenneStreams,
    "mrg31k3p_streams": MRG_RandomStreams,
    "output": lambda ancestors, nodes, index: nodes[-1].outputs[index],
    "node": _restore_node,
    "op": _restore_op,
    "elementwise": _restore_elementwise,
    "updates": Updates,
    "mode": _restore_mode,
    "monitor_mode": _restore_monitor_mode,
    "function": _restore_function,
}

_STORERS: dict[type, Callable[[Any], tuple[Any, ...]]] = {
    TensorType: lambda type: _record("type", type.dtype, type.shape),
    Variable: _store_variable,
    SparseType: lambda type: _record("sparse_type", type.format, type.dtype),
    SparseVariable: _store_variable,
    SparseSharedVariable: _store_shared,
    SparseContainer: _store_sparse_container,
    Constant: _store_constant,
    Container: lambda container: _record("container", container.read()),
    GeneratorContainer: lambda container: _record("generator_container", container.value),
    DefaultUpdateOf: _store_default_update,
    SharedVariable: _store_shared,
    RandomStateVariable: lambda state: (*_record("random_state", state.container), _notes(state)),
    RandomStreams: lambda streams: (*_record("streams"), vars(streams)),
    MersenneStreams: lambda streams: (*_record("mrg_streams"), vars(streams)),
    MRG_RandomStreams: lambda streams: (*_record("mrg31k3p_streams"), vars(streams)),
    Updates: lambda updates: _record("updates", list(updates.items())),
    Apply: _store_node,
    Mode: _store_mode,
    NanGuardMode: _store_mode,
    MonitorMode: _store_monitor_mode,
    Function: _store_function,
    Elementwise: _store_op,
}

# `copyreg` looks up an object's exact class. A `Variable` is really an instance of the subclass
# that `graph/seams.py` lists for it, so register that subclass.
for _class, _store in _STORERS.items():
    copyreg.pickle(seams.subclasses.get(_class, _class), _store)
