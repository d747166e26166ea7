"""Write a graph for TensorBoard's Graphs page.

TensorBoard reads a flat list of nodes, and folds those whose names share a prefix such as
`loss/` into one box. So a node's name here is its name scopes, and then its own name.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from typing import Any

from minitheano.compiler.program import Program
from minitheano.graph.node import Apply
from minitheano.graph.traverse import leaves, topological_order
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.messages.describe import as_typed
from minitheano.study.subject import as_program


def log_graph(outputs: Any, log: Any, *, rewritten: bool = False) -> None:
    """Log variables, or a compiled function with its updates, grouped by `name_scope`.

    `log` is a folder, or an open tensorboardX `SummaryWriter`. The nodes that `grad` built go
    under `gradients/`, in the scope that they differentiate.
    """
    try:
        from tensorboardX import SummaryWriter
        from tensorboardX.proto.event_pb2 import Event
    except ImportError as error:
        raise ImportError("log_graph needs tensorboardX. Run: pip install tensorboardX") from error

    event = Event(graph_def=graph_def(as_program(outputs, rewritten)).SerializeToString())
    if isinstance(log, str | os.PathLike):
        with SummaryWriter(os.fspath(log)) as writer:
            writer._get_file_writer().add_event(event)
    elif hasattr(log, "_get_file_writer"):
        log._get_file_writer().add_event(event)  # its add_graph takes only PyTorch models
    else:
        raise TypeError(f"log must be a folder or a SummaryWriter, not {type(log).__name__}.")


def graph_def(program: Program) -> Any:
    """The program as TensorFlow's GraphDef message."""
    from tensorboardX.proto.graph_pb2 import GraphDef

    graph = GraphDef()
    names = _Names()
    tensors: dict[Variable, str] = {}  # how a node refers to each variable

    def add(name: str, op: str, inputs: list[Variable], outputs: list[Variable]) -> Any:
        node = graph.node.add(name=name, op=op, input=[tensors[v] for v in inputs])
        for index, output in enumerate(outputs):
            tensors[output] = f"{name}:{index}" if index else name
            node.attr["dtype"].s = output.dtype.encode()
            shape = node.attr["_output_shapes"].list.shape.add()
            for length in _shape(output):
                shape.dim.add(size=length)
        return node

    steps = topological_order(program.results)
    user_scope = {operand: _scope(step) for step in steps for operand in step.inputs}
    for leaf in dict.fromkeys([*program.inputs, *leaves(program.results), *program.updates]):
        kind = _kind(leaf)
        scope = user_scope.get(leaf, ()) if kind == "Const" and not leaf.name else leaf.scope
        node = add(names.new(scope, leaf.name or kind), kind, [], [leaf])
        if value := as_typed(leaf):
            node.attr["value"].s = value.encode()
    for step in steps:
        name = names.new(_scope(step), step.outputs[0].name or step.op.name)
        add(name, step.op.name, list(step.inputs), list(step.outputs))
    for target, new_value in program.updates.items():
        scope = new_value.owner.origin.scope if new_value.owner else ()
        add(
            names.new(scope, f"update_{target.name or 'shared'}"), "Assign", [target, new_value], []
        )
    return graph


class _Names:
    """Gives out names that differ, in the characters that TensorBoard gives no meaning."""

    def __init__(self) -> None:
        self.taken: set[str] = set()
        self.repeats: Counter[str] = Counter()

    def new(self, scope: tuple[str, ...], own_name: str) -> str:
        wanted = "/".join(re.sub(r"[^\w.-]", "_", str(part)) or "_" for part in (*scope, own_name))
        name = wanted
        while name in self.taken:
            self.repeats[wanted] += 1
            name = f"{wanted}_{self.repeats[wanted]}"
        self.taken.add(name)
        return name


def _scope(node: Apply) -> tuple[str, ...]:
    return ("gradients", *node.origin.scope) if node.origin.backward else node.origin.scope


def _kind(leaf: Variable) -> str:
    """TensorFlow's word for it, from which TensorBoard picks the symbol."""
    if isinstance(leaf, SharedVariable):
        return "Variable"
    return "Const" if isinstance(leaf, Constant) else "Placeholder"


def _shape(variable: Variable) -> list[int]:
    """-1 stands for a length that is not known before the call."""
    shape = variable.storage.shape if isinstance(variable, SharedVariable) else variable.type.shape
    return [-1 if length is None else length for length in shape]
