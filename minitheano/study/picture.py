"""Lay a program out as a Graphviz graph: a box per operation, and an arrow per operand."""

from __future__ import annotations

import html
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from minitheano.backend.program import Program
from minitheano.graph.describe import literal
from minitheano.graph.node import Apply
from minitheano.graph.traverse import leaves, topological_order
from minitheano.graph.variables import Constant, SharedVariable, Variable

if TYPE_CHECKING:
    from graphviz import Digraph

FONT = "Helvetica,Arial,sans-serif"
GREY, UPDATE_COLOUR = "#5b6470", "#c2410c"
LONGEST_NAME = 40  # characters; a longer name is cut

# Each role has its own outline, so that the picture also works in black and white.
STYLES = {
    "input": {
        "shape": "ellipse",
        "fillcolor": "#dbeafe",
        "color": "#2563eb",
        "margin": "0.06,0.03",
    },
    "shared": {"shape": "cylinder", "fillcolor": "#ffedd5", "color": UPDATE_COLOUR},
    "constant": {"shape": "note", "fillcolor": "#f3f4f6", "color": GREY},
    "operation": {"shape": "box", "fillcolor": "white", "color": GREY, "style": "filled,rounded"},
    "output": {"shape": "box", "fillcolor": "#dcfce7", "color": "#15803d", "peripheries": "2"},
}


def picture(program: Program) -> Digraph:
    from graphviz import Digraph  # here, so that only drawing needs it

    graph = Digraph(
        graph_attr={"fontname": FONT, "nodesep": "0.3", "ranksep": "0.3", "pad": "0.15"},
        node_attr={"fontname": FONT, "fontsize": "14", "style": "filled", "margin": "0.12,0.06"},
        edge_attr={"fontname": FONT, "fontsize": "12", "color": GREY, "arrowsize": "0.7"},
    )
    nodes = topological_order(program.results)
    shown = {*program.results}
    boxed = [
        leaf
        for leaf in dict.fromkeys([*program.inputs, *leaves(program.results), *program.updates])
        if leaf in shown or not _is_inlined(leaf)
    ]
    ids: dict[Any, str] = {item: f"n{number}" for number, item in enumerate([*boxed, *nodes])}
    ids.update({output: ids[node] for node in nodes for output in node.outputs})

    for leaf in boxed:
        role = _role(leaf)
        is_output = {"peripheries": "2"} if leaf in program.outputs else {}
        title = _bold(leaf.name or literal(leaf) or role)
        graph.node(ids[leaf], _label([title], [leaf]), **STYLES[role], **is_output)
    _add_operations(graph, nodes, ids, set(program.outputs))
    for node in nodes:
        for operand, mark in _arrows(node).items():
            graph.edge(ids[operand], ids[node], label=mark and f" {mark} ")
    for target, value in program.updates.items():
        style = {"style": "dashed", "color": UPDATE_COLOUR, "fontcolor": UPDATE_COLOUR}
        graph.edge(ids[value], ids[target], " update ", constraint="false", **style)
    return graph


def _add_operations(
    graph: Digraph, nodes: list[Apply], ids: dict[Any, str], outputs: set[Variable], depth: int = 0
) -> None:
    """Add a box for each node, inside a cluster for each of its name scopes."""
    scopes = defaultdict(list)
    for node in nodes:
        if len(node.origin.scope) > depth:
            scopes[node.origin.scope[depth]].append(node)
            continue
        names = [_bold(output.name) for output in node.outputs if output.name]
        role = "operation" if outputs.isdisjoint(node.outputs) else "output"
        graph.node(ids[node], _label([*names, _formula(node)], node.outputs), **STYLES[role])
    for scope, members in scopes.items():
        with graph.subgraph(name=f"cluster_{ids[members[0]]}_{depth}") as cluster:
            cluster.attr(label=f"<{_bold(scope)}>", labeljust="l", style="rounded", color="#9ca3af")
            _add_operations(cluster, members, ids, outputs, depth + 1)


def _role(leaf: Variable) -> str:
    if isinstance(leaf, SharedVariable):
        return "shared"
    return "constant" if isinstance(leaf, Constant) else "input"


def _is_inlined(variable: Variable) -> bool:
    """A small constant without a name sits inside each box that uses it."""
    return not variable.name and literal(variable) is not None


def _arrows(node: Apply) -> dict[Variable, str | None]:
    """The operands that arrive by arrow. Where names cannot tell them apart, they get numbers."""
    arrows = list(dict.fromkeys(v for v in node.inputs if not _is_inlined(v)))
    names = [operand.name or None for operand in arrows]
    unclear = [v for v in arrows if names.count(v.name or None) > 1 and not node.op.commutes]
    return {v: f"#{unclear.index(v) + 1}" if v in unclear else None for v in arrows}


def _formula(node: Apply) -> str:
    """The operation, with each operand as its value, its number, its name, or else a dot."""
    arrows = _arrows(node)
    operands = [
        arrows[v] or _shortened(v.name or "•") if v in arrows else str(literal(v))
        for v in node.inputs
    ]
    text = node.op.notation(*operands)
    return _escaped(text[1:-1] if text.startswith("(") and text.endswith(")") else text)


def _label(lines: list[str], values: Any) -> str:
    types = [f'<font point-size="11" color="{GREY}">{_type_of(value)}</font>' for value in values]
    rows = "".join(f"<tr><td>{line}</td></tr>" for line in [*lines, *types])
    return f'<<table border="0" cellspacing="0" cellpadding="1">{rows}</table>>'


def _type_of(variable: Variable) -> str:
    """A shared variable is shown with the shape that it has now."""
    if isinstance(variable, SharedVariable) and variable.ndim:
        return f"{variable.dtype} ({', '.join(map(str, variable.storage.shape))})"
    return str(variable.type)


def _bold(name: object) -> str:
    return f"<b>{_escaped(_shortened(name)) or ' '}</b>"


def _shortened(name: object) -> str:
    text = str(name)
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"


def _escaped(text: str) -> str:
    """`text` for an HTML-like label, in which Graphviz also gives backslashes a meaning."""
    printable = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return html.escape(printable).replace("\\", "\\\\")
