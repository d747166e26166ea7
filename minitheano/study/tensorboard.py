"""Write a graph for TensorBoard's Graphs page.

TensorBoard reads a flat list of nodes, and folds those whose names share a prefix such as
`loss/` into one box. So a node called `error` that was built inside `with name_scope("loss")` is
logged as `loss/error`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any

from minitheano.compiler.program import Program
from minitheano.graph.node import Apply
from minitheano.graph.traverse import leaves, topological_order
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.messages.describe import as_typed
from minitheano.study.names import Names, role_of
from minitheano.study.subject import as_program

# TensorFlow's word for each kind of leaf, from which TensorBoard picks the symbol.
KINDS = {"shared": "Variable", "constant": "Const", "input": "Placeholder"}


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
        log._get_file_writer().add_event(event)  # the writer's add_graph takes only PyTorch models
    else:
        raise TypeError(f"log must be a folder or a SummaryWriter, not {type(log).__name__}.")


def graph_def(program: Program) -> Any:
    """The program as TensorFlow's GraphDef message."""
    from tensorboardX.proto.graph_pb2 import GraphDef

    graph = GraphDef()
    names = Names([])
    tensors: dict[Variable, str] = {}  # how a node refers to each variable

    def add(
        path: Sequence[str], op: str, inputs: Sequence[Variable], outputs: Sequence[Variable]
    ) -> Any:
        # TensorBoard gives a meaning to characters such as / : and ^, so a name must not have them.
        name = names.fresh("/".join(re.sub(r"[^\w.-]|^$", "_", str(part)) for part in path))
        node = graph.node.add(name=name, op=op, input=[tensors[v] for v in inputs])
        for index, v in enumerate(outputs):
            tensors[v] = f"{name}:{index}" if index else name
            node.attr["dtype"].s = v.dtype.encode()
            shape = v.storage.shape if isinstance(v, SharedVariable) else v.type.shape
            lengths = [{"size": -1 if n is None else n} for n in shape]  # -1 means not known yet
            node.attr["_output_shapes"].list.shape.add(dim=lengths)
        return node

    steps = topological_order(program.results)
    user_scope = {operand: _scope(step) for step in steps for operand in step.inputs}
    for leaf in dict.fromkeys([*program.inputs, *leaves(program.results), *program.updates]):
        kind = KINDS[role_of(leaf)]
        scope = user_scope.get(leaf, ()) if kind == "Const" and not leaf.name else leaf.scope
        node = add([*scope, leaf.name or kind], kind, [], [leaf])
        if value := as_typed(leaf):
            node.attr["value"].s = value.encode()
    for step in steps:
        op = step.op.name
        add([*_scope(step), step.outputs[0].name or op], op, step.inputs, step.outputs)
    for target, new_value in program.updates.items():
        scope = new_value.owner.origin.scope if new_value.owner else ()
        add([*scope, f"update_{target.name or 'shared'}"], "Assign", [target, new_value], [])
    return graph


def _scope(node: Apply) -> tuple[str, ...]:
    return ("gradients", *node.origin.scope) if node.origin.backward else node.origin.scope
